"""Commands that make a channel's messages sources."""

from typing import cast

from bots.commands.context import (
    CANCEL,
    STALE_BUTTON,
    Caller,
    CommandServices,
    Errand,
    Screen,
    require_admin,
    require_channel,
    said,
)
from bots.commands.destinations import kb_for_additions, made
from bots.replies.buttons import Button
from bots.replies.paragraphs import TextRun, item, line, note
from core import clock
from core.chats import Followable
from core.errors import FootnoteError
from core.jobs import Follow, Job
from core.language.text import shorten
from core.store import followed_chats
from core.store.followed_chats import Followed

ALL = "all"
CHOICES = {
    "pins": "its pinned messages",
    "announcements": "everything that is posted in it, outside threads",
    "answers": "the replies to its answered posts or threads",
    "canvases": "its canvases, in Slack",
}
ERROR_CHARS = 200


def follow(services: CommandServices, caller: Caller, what: str = "", setting: str = "on") -> Screen | Follow:
    require_channel(caller)
    place = caller.place
    with services.database.read() as connection:
        here = followed_chats.in_channel(connection, place.workspace, place.channel_id)
    if not what:
        return _overview(caller, here)
    require_admin(services, caller)
    if caller.is_operator:
        raise FootnoteError(
            "Run /kb follow in the channel, where it is announced; `footnote remove` ends it too."
        )
    if setting == "off":
        if not (ending := [each for each in here if what in (ALL, each.target.what)]):
            raise FootnoteError("I don't follow that here; /kb follow shows what I do.")
        return Follow(kb_id=ending[0].kb_id, what=None if what == ALL else cast(Followable, what), stop=True)
    if what == ALL:
        raise FootnoteError(f"Choose one of {', '.join(CHOICES)}; “all” goes only with “off”.")
    if what == "canvases" and place.platform != "slack":
        raise FootnoteError("Only Slack has canvases.")
    return _request(services, caller, cast(Followable, what))


def add_message(
    services: CommandServices,
    caller: Caller,
    message_id: str,
    thread_id: str,
    *,
    has_thread: bool,
    informs: bool,
) -> Screen | Follow:
    """`thread_id` is that of the thread which it lies in, and `has_thread` says that one hangs from it."""
    _check_may_add(services, caller)
    if not (thread_id or has_thread):
        if not informs:
            raise FootnoteError("That message has nothing to add: questions and my own words are no sources.")
        return _request(services, caller, "message", message_id)
    buttons = [Button("This message", f"keep:message:{message_id}:{thread_id}")] * informs
    buttons += [Button("The whole thread", f"keep:thread::{thread_id or message_id}"), CANCEL]
    return Screen([line("What shall I add? I'll say so here, for everyone to see.")], buttons)


def keep(services: CommandServices, caller: Caller, argument: str) -> Errand:
    what, *ids = argument.split(":")
    if what not in ("message", "thread") or len(ids) != 2 or not "".join(ids).replace(".", "").isdecimal():
        raise FootnoteError(STALE_BUTTON)
    job = Job(
        place=caller.place,
        asked_at=clock.now(),
        request=_request(services, caller, cast(Followable, what), *ids),
    )
    # In Discord a thread's first message may lie in the channel, where the button then is too.
    in_thread = {"thread_id": ids[1] or ids[0]} if caller.place.platform == "slack" else {}
    return Errand([job.moved(route="command", token=None, status_id=None, **in_thread)], said("Adding it."))


def _request(
    services: CommandServices, caller: Caller, what: Followable, message_id: str = "", thread_id: str = ""
) -> Follow:
    _check_may_add(services, caller)
    kb = made(services, caller, kb_for_additions(services, caller))
    return Follow(kb_id=kb.id, what=what, message_id=message_id, thread_id=thread_id)


def _check_may_add(services: CommandServices, caller: Caller) -> None:
    require_admin(services, caller)
    if caller.place.direct or caller.place.private_thread:
        raise FootnoteError(
            "I take messages only from a channel that I am in, and never from a direct message or a private"
            " thread, since I can't keep them to it."
        )


def _overview(caller: Caller, here: list[Followed]) -> Screen:
    followed = {each.target.what: each for each in here}
    paragraphs = [line("What I can answer from in this channel:")]
    for what, meaning in CHOICES.items():
        if what != "canvases" or caller.place.platform == "slack":
            each = followed.get(cast(Followable, what))
            problem = f" ⚠️ {shorten(each.error, ERROR_CHARS)}" if each and each.error else ""
            state = "on" if each else "off"
            paragraphs.append(
                item(TextRun(f"/kb follow {what}", code=True), f": {meaning} ({state}).{problem}")
            )
    if picked := sum(each.target.is_picked for each in here):
        paragraphs.append(item(f"Messages and threads that were added from their menu: {picked:,}."))
    return Screen([*paragraphs, note("To stop, end with “off”. /kb follow all off erases all of them.")])
