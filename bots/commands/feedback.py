"""Who may press the buttons under an answer, and the votes."""

from bots.commands.context import Caller, CommandServices, Screen, current_kb, id_from, said
from bots.replies.buttons import Button, ask_a_human, tell_the_admins
from bots.replies.hand_offs import passed_on
from bots.replies.paragraphs import line
from core.errors import FootnoteError
from core.store import exchanges, privacy, votes
from core.store.exchanges import Exchange

# The same for one that is gone and one that is another's, so that a press tells nothing about either.
NOT_HERE = "That answer has been erased, or doesn't belong here; ask the question again."


def exchange_for(services: CommandServices, caller: Caller, typed_id: str) -> tuple[Exchange, Caller]:
    """What a button stands under, if the caller may see it, and the caller as if where it was asked."""
    with services.database.read() as connection:
        exchange = exchanges.get(connection, id_from(typed_id))
    if exchange is None:
        raise FootnoteError(NOT_HERE)
    is_asker = exchange.asker == caller.place.user
    if (
        is_asker
        and caller.place.direct
        and caller.place.channel_id != exchange.channel_id
        and caller.as_if_in
    ):
        # The reply could not be posted where it was asked for, and came as a direct message.
        caller = caller.as_if_in(exchange.workspace.partition(":")[2], exchange.channel_id)
    is_here = (caller.place.workspace, caller.place.channel_id) == (exchange.workspace, exchange.channel_id)
    if not is_here or (exchange.is_for_asker_alone and not is_asker):
        raise FootnoteError(NOT_HERE)
    if current_kb(services, caller).id != exchange.kb_id:
        raise FootnoteError("This channel now uses another knowledge base; ask the question again.")
    return exchange, caller


def vote(services: CommandServices, caller: Caller, typed_id: str, *, helpful: bool) -> Screen:
    exchange, _ = exchange_for(services, caller, typed_id)
    with services.database.write() as connection:
        if not votes.cast(connection, exchange.kb_id, exchange.id, caller.place.user, helpful):
            raise FootnoteError(NOT_HERE)
    if helpful:
        return said("Thanks! You marked this as helpful.")
    is_theirs = exchange.asker == caller.place.user and (exchange.private or exchange.in_private_channel)
    buttons = [ask_a_human(exchange.id), *([tell_the_admins(exchange.id)] if is_theirs else [])]
    return Screen([line("Thanks. You marked this as not helpful.")], buttons)


def release(services: CommandServices, caller: Caller, typed_id: str, *, released: bool) -> Screen:
    """Let the admins read a private question, or take that back."""
    exchange, _ = exchange_for(services, caller, typed_id)
    if exchange.asker != caller.place.user:
        raise FootnoteError("Only its asker can show this question to the admins.")
    with services.database.write() as connection:
        privacy.set_released(connection, exchange.id, released=released)
    if not released:
        return said("The admins can no longer read it.")
    told = line("The admins can now read this question, without your name, so that they can add its answer:")
    return Screen(
        [told, *passed_on(exchange.question, None)], [Button("Take it back", f"withhold:{exchange.id}")]
    )
