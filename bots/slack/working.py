"""Showing that a reply is on its way."""

import warnings
from contextlib import suppress

from slack_sdk import WebClient

from bots.slack.api import explained
from core.errors import FootnoteError
from core.jobs import Place

REACTION = "eyes"

# Its successor works only for apps that are declared as agents, which guests can't use.
warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")


def show_working(client: WebClient, place: Place) -> None:
    with explained():
        if _is_outside_threads(place):
            client.reactions_add(channel=place.channel_id, timestamp=place.message_id, name=REACTION)
            return
        # Slack clears it when the reply is posted.
        client.assistant_threads_setStatus(
            channel_id=place.channel_id,
            thread_ts=place.thread_id or place.message_id,
            status="is looking it up…",
        )


def clear_working(client: WebClient, place: Place) -> None:
    if _is_outside_threads(place):
        with suppress(FootnoteError), explained():
            client.reactions_remove(channel=place.channel_id, timestamp=place.message_id, name=REACTION)


def _is_outside_threads(place: Place) -> bool:
    return place.route == "direct" and not place.thread_id
