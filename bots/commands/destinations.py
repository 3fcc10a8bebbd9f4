"""Which knowledge base takes what is added in a channel. What is added in private stays there."""

from itertools import count

from sqlalchemy import Connection

from bots.commands.context import Caller, CommandServices, current_kb, kb_to_change, require_admin
from core import scope
from core.errors import FootnoteError, UnavailableError
from core.places import Place
from core.store import channels, knowledge_bases
from core.store.knowledge_bases import DEFAULT_NAME, StoredKb
from kb import actions

EVERYONE = "everyone"
_NOT_A_CHANNEL = (
    "I can't keep files for this conversation alone, so everyone could ask about them."
    " If that is what you want, say “upload for everyone” with the files, or end the command with “everyone”,"
    " as in /kb upload everyone."
    " To keep them to a private channel, add them there once I am in it."
)


def kb_for_files(services: CommandServices, caller: Caller, *, for_everyone: bool) -> StoredKb | None:
    """None if the channel is to get a knowledge base of its own for them."""
    require_admin(services, caller)
    if (caller.place.direct or caller.place.private_thread) and not for_everyone:
        raise FootnoteError(_NOT_A_CHANNEL)
    return kb_for_additions(services, caller, for_everyone=for_everyone)


def kb_for_additions(
    services: CommandServices, caller: Caller, *, for_everyone: bool = False
) -> StoredKb | None:
    """None if the channel is to get a knowledge base of its own for them."""
    require_admin(services, caller)
    place = caller.place
    if not place.private_channel:
        return kb_to_change(services, caller)
    kb = current_kb(services, caller)
    with services.database.read() as connection:
        is_own = _is_own(connection, kb, place)
    if not for_everyone:
        return kb if is_own else None
    if is_own and (caller.is_guest() or not (kb.wider or not place.shared)):
        raise FootnoteError("From here, you can add only to this channel's own knowledge base.")
    kb = kb.wider or scope.default_for(services.database, place, services.settings) if is_own else kb
    scope.check_writable(kb, place, services.settings)
    return kb


def made(services: CommandServices, caller: Caller, kb: StoredKb | None) -> StoredKb:
    """That knowledge base or, for None, a new one that is searched beside the channel's present one."""
    if kb:
        if caller.place.private_channel and not kb.private_channel:  # An earlier release may have bound it.
            with services.database.write() as connection:
                claim(connection, kb, caller.place)
        return kb
    place, wider = caller.place, current_kb(services, caller)
    with services.database.write() as connection:
        knowledge_bases.lock(connection, wider.id)
        # Another upload may have made it meanwhile.
        bound = channels.bound_kb(connection, place.workspace, place.channel_id, shared=place.shared)
        if bound and bound.id != wider.id:
            return bound
        # Not after the channel, whose name is private too.
        names = (f"channel-{place.channel_id}" + f"-{n}" * (n > 1) for n in count(1))
        tries = (
            knowledge_bases.create(connection, place.workspace, name, services.settings) for name in names
        )
        own = next(filter(None, tries))
        knowledge_bases.set_private_channel(connection, own.id, place.channel_id)
        knowledge_bases.set_refusal(connection, own.id, wider.refusal)
        knowledge_bases.set_wider(connection, own.id, wider.id)
        channels.bind(connection, place.workspace, place.channel_id, own.id, for_outsiders=place.shared)
        channels.move_history(connection, place, wider.id, own.id)
        actions.audit(connection, caller.actor, None, f"created {own.name} for a private channel")
        return knowledge_bases.lock(connection, own.id)


def kbs_to_change(services: CommandServices, caller: Caller) -> list[StoredKb]:
    """For the buttons under an upload's status: the channel's, then the one that takes what it shares."""
    found = [kb_to_change(services, caller)]
    if caller.place.private_channel:
        try:
            found += filter(None, [kb_for_additions(services, caller, for_everyone=True)])
        except UnavailableError:
            raise
        except FootnoteError:
            pass
    return found


def claim(connection: Connection, kb: StoredKb, place: Place) -> None:
    """A knowledge base that only a private channel uses stays its members', even once it is unbound."""
    if place.private_channel and _is_own(connection, kb, place):
        knowledge_bases.set_private_channel(connection, kb.id, place.channel_id)


def _is_own(connection: Connection, kb: StoredKb, place: Place) -> bool:
    return (
        kb.owner == place.workspace
        and kb.name != DEFAULT_NAME
        and channels.bound_to(connection, place.workspace, kb.id) == [place.channel_id]
        and knowledge_bases.with_narrower(connection, kb.id) == [kb.id]
    )
