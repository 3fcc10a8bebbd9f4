"""/kb timezone and /kb weekly."""

from bots.commands.context import (
    Caller,
    CommandServices,
    Screen,
    current_kb,
    kb_to_change,
    require_channel,
    said,
)
from bots.replies.paragraphs import bold
from core.calendar.wording import zone_label
from core.calendar.zones import zone_named, zone_set_for
from core.errors import FootnoteError
from kb import actions

_WHEN = "Monday morning"
_FIRST = "This week's comes within the hour."


def time_zone(services: CommandServices, caller: Caller, zone: str = "") -> Screen:
    if not zone:
        kb = current_kb(services, caller)
        now = zone_set_for(kb)
        state = f" keeps the time of {zone_label(now.key)}." if now else " has no time zone."
        return said(bold(kb.name), state, f" An admin sets it like this: {caller.prefix} timezone Berlin")
    kb, name = kb_to_change(services, caller), zone_named(zone)
    with services.database.write() as connection:
        actions.set_time_zone(connection, caller.actor, kb, name)
    return said(bold(kb.name), f" now keeps the time of {zone_label(name)}.")


def switch_weekly(services: CommandServices, caller: Caller, what: str, setting: str) -> Screen:
    kb_to_change(services, caller)
    require_channel(caller)
    place, is_digest = caller.place, what == "digest"
    if place.direct or (is_digest and caller.is_operator):
        raise FootnoteError("Type this in the channel whose knowledge base it is to be about.")
    with services.database.write() as connection:
        actions.switch_weekly(
            connection, caller.actor, place.channel_id, on=setting == "on", digest=is_digest
        )
    if setting == "off":
        return said(
            "You will get no more digests of this channel."
            if is_digest
            else "I'll no longer post here unasked."
        )
    if is_digest:
        return said(
            f"Each {_WHEN} I'll send you the gaps, the top questions and the unused documents. {_FIRST}"
        )
    return said(f"Each {_WHEN} I'll post here what is coming up, if anything is. {_FIRST}")
