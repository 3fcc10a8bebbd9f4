"""Looking back at a question's message in Slack, and at the bot's repeats of it."""

import html
from datetime import datetime

from slack_sdk import WebClient

from bots.replies.paragraphs import note
from bots.replies.repeats import WITHDRAWN, is_repeat
from bots.slack import blocks
from bots.slack.api import messages_in
from bots.slack.text import time_of
from core.jobs import Repeat


def unsay(client: WebClient, repeat: Repeat, metadata_type: str) -> None:
    for message in messages_in(client, repeat.channel_id, repeat.thread_id):
        is_ours = message.get("metadata", {}).get("event_type") == metadata_type
        if is_ours and is_repeat(html.unescape(message.get("text", "")), repeat):
            instead = blocks.message([note(WITHDRAWN)])
            client.chat_update(
                channel=repeat.channel_id, ts=message["ts"], text=instead["text"], blocks=instead["blocks"]
            )


def has_changed(client: WebClient, channel_id: str, thread_id: str, ts: str, since: datetime) -> bool:
    found = [message for message in messages_in(client, channel_id, thread_id) if message["ts"] == ts]
    # The message above a bare mention is in the channel.
    found = found or [
        message
        for message in client.conversations_history(channel=channel_id, latest=ts, inclusive=True, limit=1)[
            "messages"
        ]
        if message["ts"] == ts
    ]
    if not found or found[0].get("subtype") == "tombstone":
        return True
    return "edited" in found[0] and time_of(found[0]["edited"]["ts"]) > since
