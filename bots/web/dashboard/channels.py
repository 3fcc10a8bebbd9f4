"""The chat channels that use a knowledge base. Only the operator can hand one out."""

import re
from dataclasses import replace

from starlette.responses import Response

from bots.web.audit import actor_of
from bots.web.dashboard.visits import Visit, page
from bots.web.errors import explained
from core.errors import FootnoteError
from core.store import channels, weekly
from core.store.weekly import Subscription
from kb import actions

# As `footnote kb --channel` takes it, or as a browser shows the channel's address.
_CHANNELS = {
    "slack": re.compile(
        r"(?:slack:|https://app\.slack\.com/client/)(T[A-Z\d]{1,30})[:/]([A-Z\d]{2,30})(?:[/?].*)?"
    ),
    "discord": re.compile(
        r"(?:discord:|https://(?:\w+\.)?discord\.com/channels/)([0-9]{1,30})[:/]([0-9]{1,30})(?:/.*)?"
    ),
}


def _list(visit: Visit, status: int = 200, error: str = "") -> Response:
    visit.access.check_operator()
    with visit.services.database.read() as connection:
        posts = weekly.list_all(connection)
        listed = [
            {
                "name": f"{workspace}:{channel_id}",
                "shared": for_outsiders,
                "auto": channels.is_auto(connection, workspace, channel_id),
                "weekly": Subscription(workspace, channel_id, "") in posts,
            }
            for workspace, channel_id, for_outsiders in channels.bindings_of(connection, visit.kb.id)
        ]
    return visit.show("channels.html", status, channels=listed, error=error)


def _save(visit: Visit) -> Response:
    visit.access.check_operator()
    actor = actor_of(visit.access, visit.kb)
    try:
        workspace, channel_id = _channel(visit.field("channel").strip())
        with visit.services.database.write() as connection:
            if visit.field("unbind"):
                actions.unbind_channel(connection, actor, visit.kb, workspace, channel_id)
            elif visit.field("switch"):
                there = replace(actor, workspace=workspace)
                actions.switch_auto(connection, there, channel_id, on=bool(visit.field("auto")))
                actions.switch_weekly(connection, there, channel_id, on=bool(visit.field("weekly")))
            else:
                shared = bool(visit.field("shared"))
                actions.bind_channel(connection, actor, visit.kb, workspace, channel_id, shared=shared)
    except FootnoteError as error:
        return _list(visit, *explained(visit.request, error))
    return visit.go_to("/channels", saved=1)


def _channel(typed: str) -> tuple[str, str]:
    for platform, pattern in _CHANNELS.items():
        if match := pattern.fullmatch(typed):
            return f"{platform}:{match[1]}", match[2]
    raise FootnoteError(
        "Paste the channel's address from a browser, or give its ids, as in slack:T0123:C0456 or"
        " discord:SERVER_ID:CHANNEL_ID."
    )


ROUTES = [page("GET", "/channels", _list), page("POST", "/channels", _save)]
