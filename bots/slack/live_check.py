"""Trying a Slack channel with the clients that the bot works with."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from time import sleep
from typing import Any

from bots.live_check import FILE_CONTENT, FILE_NAME, ClosedChannelError, LiveCheck, Made, compared
from bots.slack import files
from bots.slack.api import BAD_TOKEN, SlackRefusalError, channel_info, explained, messages_in, web_client
from bots.slack.replier import CLOCK_MARGIN_SECONDS, SlackReplier
from core.errors import FootnoteError
from core.jobs import Attachment
from core.settings import SlackSettings

# Slack posts an upload's message a moment after it has taken the file.
SHARE_WAITS = (0.5, 1, 2, 4, 8)

_ID = r"(?=[A-Z]*\d)[CGD][A-Z0-9]{8,}"
_NAMED = re.compile(rf"(?:^|<#|slack(?:-gov)?\.com/\S*?[/=]|slack://\S*?=)({_ID})(?:$|[/?&|>#])")
_INVITE = "type /invite @Footnote in the channel"
_FIXES = {
    "not_in_channel": f"The bot is not in the channel; {_INVITE}.",
    "channel_not_found": f"The bot's workspace has no such channel, or it is private; if so, {_INVITE}.",
    "is_archived": "The channel is archived; name another.",
    **dict.fromkeys(BAD_TOKEN, "Slack refused SLACK_BOT_TOKEN; copy it again from OAuth & Permissions."),
}


def id_in(named: str) -> str | None:
    """Of an id, a pasted link or a channel's tag."""
    return found[1] if (found := _NAMED.search(named)) else None


def ids_named(settings: SlackSettings, name: str) -> list[str]:
    with _with_fixes():
        pages = web_client(settings).conversations_list(types="public_channel,private_channel", limit=1000)
        found = (each["id"] for page in pages for each in page["channels"] if each["name"] == name)
        # A name is unique, and a large workspace has more pages than the rate limit allows.
        return [first] if (first := next(found, None)) else []


class SlackCheck(LiveCheck):
    def __init__(self, settings: SlackSettings, channel_id: str) -> None:
        super().__init__("Slack")
        self._client = web_client(settings)
        self._channel = channel_id
        self._keys: dict[str, str] = {}  # ts → the key in that message's metadata
        self._first = self._file_id = ""

    def enter(self) -> str:
        with _with_fixes():
            channel = channel_info(self._client, self._channel)
        if channel.get("is_archived"):
            raise ClosedChannelError(_FIXES["is_archived"])
        if not channel.get("is_member", True):
            raise ClosedChannelError(_FIXES["not_in_channel"])
        return f"the bot is in #{channel['name']}" if "name" in channel else "a direct message"

    def post(self) -> str:
        self._first = self._say("post", None)
        return "posted a message"

    def reply_in_thread(self) -> str:
        self._say("reply in threads", self._first)
        return "replied in its thread"

    def read_back(self) -> str:
        read = {
            message["ts"]: message.get("metadata", {}).get("event_payload", {}).get("key")
            for message in self._marked()
        }
        if not self._keys.items() <= read.items():
            raise FootnoteError(
                "Slack did not give the messages back with their metadata, so a reply may be posted twice"
                " after a failure; check SLACK_API_URL and any proxy."
            )
        return "found what it posted"

    def upload(self) -> str:
        with _with_fixes():
            self._file_id = files.upload(
                self._client, self._channel, FILE_NAME, FILE_CONTENT, self._words("upload")
            )
        self._note_file(self._file_id)
        self.made["share"] = Made(f"the message with {FILE_NAME}", self._delete_share)
        return f"uploaded {FILE_NAME}"

    def download(self) -> str:
        stub = Attachment(id=self._file_id, name=FILE_NAME, url=None, size=None)
        with _with_fixes():
            return compared(files.download(self._client, stub)[1])

    def find_strays(self) -> None:
        for message in self._marked():
            shared = [file["id"] for file in message.get("files", [])]
            if self._file_id not in shared:
                self._note_message(message["ts"])
                for file_id in shared:
                    self._note_file(file_id)

    def _say(self, what: str, thread_ts: str | None) -> str:
        job, notice = self._saying("slack:", self._channel, thread_ts, what)
        with _with_fixes():
            ts = SlackReplier(self._client).announce(job, notice)
        self._keys[ts] = job.part_key("note")
        self._note_message(ts)
        return ts

    def _marked(self) -> list[dict[str, Any]]:
        oldest = f"{self.started_at.timestamp() - CLOCK_MARGIN_SECONDS:.6f}"
        with _with_fixes():
            found = messages_in(self._client, self._channel, None, oldest=oldest)
            found += messages_in(self._client, self._channel, self._first) if self._first else []
        return [message for message in found if self.mark in message.get("text", "")]

    def _note_message(self, ts: str) -> None:
        self.made.setdefault(ts, Made(f"the message {ts}", partial(self._delete_message, ts)))

    def _note_file(self, file_id: str) -> None:
        self.made.setdefault(file_id, Made(f"the file {FILE_NAME}", partial(self._delete_file, file_id)))

    def _delete_message(self, ts: str) -> None:
        with _with_fixes("message_not_found"):
            self._client.chat_delete(channel=self._channel, ts=ts)

    def _delete_file(self, file_id: str) -> None:
        with _with_fixes("file_not_found", "file_deleted"):
            self._client.files_delete(file=file_id)

    def _delete_share(self) -> None:
        """It would outlast the file, and the upload's answer doesn't name it."""
        for seconds in (0, *SHARE_WAITS):
            sleep(seconds)
            if share := next((message for message in self._marked() if message.get("files")), None):
                return self._delete_message(share["ts"])
        raise FootnoteError("Slack has not shown it yet.")


@contextmanager
def _with_fixes(*harmless_codes: str) -> Iterator[None]:
    try:
        with explained():
            yield
    except FootnoteError as error:
        refusal = error if isinstance(error, SlackRefusalError) else error.__cause__
        code = refusal.code if isinstance(refusal, SlackRefusalError) else ""
        if code in _FIXES:
            raise ClosedChannelError(_FIXES[code]) from error
        if code == "missing_scope":
            raise FootnoteError(
                f"{refusal} Add it under OAuth & Permissions, then reinstall the app."
            ) from error
        if code.startswith("restricted_action"):
            raise FootnoteError(
                f"{refusal} Let the app post, in the channel's posting permissions."
            ) from error
        if code not in harmless_codes:
            raise
