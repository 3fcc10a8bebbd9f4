"""The "Ask a human" button."""

from hashlib import sha256

from bots.commands.context import CANCEL, Caller, CommandServices, Errand, Screen, said
from bots.commands.feedback import exchange_for
from bots.replies.buttons import Button
from bots.replies.hand_offs import named, passed_on
from bots.replies.paragraphs import TextRun, line, note
from core import clock
from core.errors import FootnoteError
from core.jobs import HandOff, Job
from core.places import Place
from core.store import exchanges, helpers, knowledge_bases
from core.store.exchanges import Exchange

NO_HELPERS = "Nobody has been named to help here yet; an admin can do that with /kb helpers add."
ASKED_ALREADY = "The helpers have already been asked about this question."


def ask_a_human(services: CommandServices, caller: Caller, argument: str) -> Screen | Errand:
    """After the question's id comes, once its asker has agreed, a digest of what they agreed to."""
    typed_id, _, agreed = argument.partition(":")
    exchange, there = exchange_for(services, caller, typed_id)
    if exchange.handed_off_at:
        return said(ASKED_ALREADY)
    if not exchange.fell_short:
        raise FootnoteError("Helpers are asked only about what I don't know or what was marked not helpful.")
    with services.database.read() as connection:
        layers = knowledge_bases.with_wider(connection, exchange.kb_id)
        appointed = next(
            filter(None, (helpers.of(connection, id_, exchange.workspace) for id_ in layers)), []
        )
    if not appointed:
        return said(NO_HELPERS)
    if there.place.as_in_channel:
        raise FootnoteError(
            "Helpers can't see into a direct message; use /ask with its private option in the server."
        )
    hand_off = HandOff(
        interaction_id=exchange.id,
        helpers=tuple(appointed),
        # Helpers can't see into a direct message.
        channel_id=None if there.place.direct else exchange.channel_id,
        thread_id=_thread_for(exchange, there),
    )
    if exchange.private or there.place.direct:
        if exchange.asker != caller.place.user:
            raise FootnoteError("This was asked in private, so only its asker can pass it on.")
        if agreed != _digest(hand_off):
            return _consent(exchange, hand_off, there.place, has_changed=bool(agreed))
    # A press in one of Discord's direct messages comes from no workspace.
    place = caller.place.model_copy(update={"workspace_id": there.place.workspace_id})
    job = Job(place=place, asked_at=clock.now(), request=hand_off)
    with services.database.write() as connection:
        exchanges.make_way_for(connection, job)
    return Errand([job], said("I'm asking the helpers now."))


def _thread_for(exchange: Exchange, caller: Caller) -> str | None:
    if caller.place.direct:
        return None
    if exchange.private:
        # Discord's threads are channels of their own: they may be private, and a forum has nothing else.
        return caller.place.thread_id if caller.place.platform == "discord" else None
    return exchange.thread_id


def _consent(exchange: Exchange, hand_off: HandOff, place: Place, *, has_changed: bool) -> Screen:
    if hand_off.channel_id:
        channel = TextRun(hand_off.thread_id or hand_off.channel_id, names="channel")
        readers = "everyone, other companies included," if place.shared else "everyone"
        where = line("I will post it in ", channel, f", where {readers} can read it, without your name.")
    else:
        where = line(
            "I will post it in a group message of you and the helpers (seven at most),"
            " who will see that you asked."
        )
    return Screen(
        [
            line("The helpers have changed meanwhile. " * has_changed, "Pass this question on to a person?"),
            *passed_on(exchange.question, exchange.selected_text),
            where,
            line("I will notify ", *named(hand_off.helpers), ".", attached=True),
            note("Nothing else of this conversation is shown. Any reply will appear there."),
        ],
        [Button("Pass it on", f"consent:{exchange.id}:{_digest(hand_off)}"), CANCEL],
    )


def _digest(hand_off: HandOff) -> str:
    return sha256(hand_off.model_dump_json().encode()).hexdigest()[:12]
