"""/kb admins, /kb helpers and /kb log."""

import re

from bots.commands.context import (
    Caller,
    CommandServices,
    Screen,
    current_kb,
    log_change,
    require_admin,
    require_channel,
    said,
)
from bots.replies.paragraphs import Paragraph, TextRun, bold, item, line, note
from core.errors import FootnoteError
from core.language.text import shorten
from core.places import Appointee
from core.store import admins, helpers
from kb.actions import OPERATOR_ID

CHANGES_SHOWN = 10
MOST_HELPERS = 20

# How Slack and Discord write a person, a user group and a role.
_TAG = re.compile(r"<(?:@!?(?P<user>\w+)|(?:@&|!subteam\^)(?P<group>\w+))(?:\|[^>]*)?>")
_EVERYONE = re.compile(r"(?:<!|(?<![\w|])@)(?:everyone|here|channel)\b")


def manage_admins(services: CommandServices, caller: Caller, action: str = "list", who: str = "") -> Screen:
    require_channel(caller)
    if action == "list" and not who:
        require_admin(services, caller)
        return _listing(services, caller)
    # Otherwise an appointment would outlast the trust in whoever was appointed first.
    if not caller.is_platform_admin():
        raise FootnoteError(f"Only {_own_admins(caller)} can appoint or dismiss admins.")
    named = _mentioned(caller, who, "admins", action)
    with services.database.write() as connection:
        for appointee in named:
            if action == "add":
                admins.appoint(connection, caller.place.workspace, appointee)
            elif not admins.dismiss(connection, caller.place.workspace, appointee):
                raise FootnoteError(f"They were not appointed; {caller.prefix} admins shows who was.")
            verb = "appointed" if action == "add" else "dismissed"
            log_change(connection, caller, f"{verb} the {appointee.kind} {appointee.platform_id}")
    return _listing(services, caller)


def manage_helpers(services: CommandServices, caller: Caller, action: str = "list", who: str = "") -> Screen:
    """Helpers are the workspace's own, so its admins set them even for a read-only knowledge base."""
    require_channel(caller)
    require_admin(services, caller)
    kb, workspace = current_kb(services, caller), caller.place.workspace
    # Discord's role for everyone has the server's id.
    if _EVERYONE.search(who) or f"<@&{caller.place.workspace_id}>" in who:
        raise FootnoteError("I never ping everyone; name people, a user group or a role.")
    named = [] if action == "list" and not who else _mentioned(caller, who, "helpers", action)
    with services.database.write() as connection:
        for helper in named:
            if action == "add":
                helpers.add(connection, kb.id, workspace, helper)
            elif not helpers.remove(connection, kb.id, workspace, helper):
                raise FootnoteError(f"They are not among the helpers; {caller.prefix} helpers shows who is.")
            change = "added a helper to" if action == "add" else "removed a helper from"
            log_change(connection, caller, f"{change} {kb.name}: the {helper.kind} {helper.platform_id}")
        current = helpers.of(connection, kb.id, workspace)
        if len(current) > MOST_HELPERS:
            raise FootnoteError(f"There can be {MOST_HELPERS} helpers; for more, add a user group or a role.")
    if not current:
        return said(bold(kb.name), f" has no helpers; {caller.prefix} helpers add names some.")
    shown = [line("For ", bold(kb.name), ", “Ask a human” pings:"), *map(_listed, current)]
    if caller.place.platform == "discord" and any(helper.kind == "group" for helper in current):
        shown.append(note("Discord notifies a role only if its settings allow anyone to @mention it."))
    return Screen(shown)


def show_log(services: CommandServices, caller: Caller) -> Screen:
    require_admin(services, caller)
    with services.database.read() as connection:
        changes = admins.recent_changes(
            connection, caller.place.workspace, CHANGES_SHOWN, caller.place.channel_id
        )
    if not changes:
        return said("Nothing has been changed here yet.")
    operator = "the operator" if caller.is_operator else "this bot's owner"
    entries = [
        item(
            f"{change.created_at:%Y-%m-%d %H:%M} UTC: ",
            operator if change.user_id == OPERATOR_ID else TextRun(change.user_id, names="user"),
            f" {shorten(change.action, 100)}",
        )
        for change in changes
    ]
    return Screen([line("The latest changes:"), *entries])


def _listing(services: CommandServices, caller: Caller) -> Screen:
    with services.database.read() as connection:
        appointed = admins.appointed(connection, caller.place.workspace)
    if not appointed:
        return said(f"Only {_own_admins(caller)} can change knowledge bases.")
    heading = line(f"Besides {_own_admins(caller)}, these can change knowledge bases:")
    return Screen([heading, *map(_listed, appointed)])


def _own_admins(caller: Caller) -> str:
    return "people with Manage Server" if caller.place.platform == "discord" else "the workspace's own admins"


def _listed(who: Appointee) -> Paragraph:
    return item(TextRun(who.platform_id, names=who.kind))


def _mentioned(caller: Caller, who: str, command: str, action: str) -> list[Appointee]:
    if action == "list":
        raise FootnoteError(f"Choose the action too: {caller.prefix} {command} add, or remove.")
    named = [
        Appointee("user", m["user"]) if m["user"] else Appointee("group", m["group"])
        for m in _TAG.finditer(who)
    ]
    if not named:
        example = "'<@U0123>'" if caller.is_operator else "@someone"
        raise FootnoteError(
            f"Mention a person, user group or role, as in {caller.prefix} {command} {action} {example}."
        )
    return named
