"""/kb admins and /kb log."""

import re

from bots.commands.calls import Caller, Desk, Screen, log_change, require_admin, require_channel, said
from bots.replies.paragraphs import Span, item, line
from core.errors import FootnoteError
from core.store import admins
from core.store.admins import Appointee
from core.text import shorten

CHANGES_SHOWN = 10
OPERATOR_ID = "operator"

# How Slack and Discord write a person, a user group and a role.
_TAG = re.compile(r"<(?:@!?(?P<user>\w+)|(?:@&|!subteam\^)(?P<group>\w+))(?:\|[^>]*)?>")


def manage_admins(desk: Desk, caller: Caller, action: str = "list", who: str = "") -> Screen:
    require_channel(caller)
    if action == "list":
        require_admin(desk, caller)
        return _listing(desk, caller)
    # Otherwise an appointment would outlast the trust in whoever was appointed first.
    if not caller.is_platform_admin():
        raise FootnoteError("Only the workspace's own admins can appoint or dismiss admins.")
    named = [
        Appointee("user", m["user"]) if m["user"] else Appointee("group", m["group"])
        for m in _TAG.finditer(who)
    ]
    if not named:
        example = "'<@U0123>'" if caller.is_operator else "@someone"
        raise FootnoteError(
            f"Mention a person, user group or role, as in {caller.prefix} admins {action} {example}."
        )
    with desk.database.write() as connection:
        for appointee in named:
            if action == "add":
                admins.appoint(connection, caller.place.workspace, appointee)
            elif not admins.dismiss(connection, caller.place.workspace, appointee):
                raise FootnoteError(f"They were not appointed; {caller.prefix} admins shows who was.")
            verb = "appointed" if action == "add" else "dismissed"
            log_change(connection, caller, f"{verb} the {appointee.kind} {appointee.platform_id}")
    return _listing(desk, caller)


def show_log(desk: Desk, caller: Caller) -> Screen:
    require_admin(desk, caller)
    with desk.database.read() as connection:
        changes = admins.recent_changes(connection, caller.place.workspace, CHANGES_SHOWN)
    if not changes:
        return said("Nothing has been changed here yet.")
    entries = [
        item(
            f"{change.created_at:%Y-%m-%d %H:%M} UTC: ",
            "the operator" if change.user_id == OPERATOR_ID else Span(change.user_id, names="user"),
            f" {shorten(change.action, 100)}",
        )
        for change in changes
    ]
    return Screen([line("The latest changes:"), *entries])


def _listing(desk: Desk, caller: Caller) -> Screen:
    with desk.database.read() as connection:
        appointed = admins.appointed(connection, caller.place.workspace)
    if not appointed:
        return said("Only the workspace's own admins can change knowledge bases.")
    heading = line("Besides the workspace's own admins, these can change knowledge bases:")
    return Screen([heading, *(item(Span(who.platform_id, names=who.kind)) for who in appointed)])
