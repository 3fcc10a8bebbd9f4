"""Reading a Slack channel as a source."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from time import sleep
from typing import Any, TypeVar

from slack_sdk import WebClient

from bots import phrases
from bots.slack.api import PAGE_SIZE, SlackRefusalError, explained
from bots.slack.directory import Directory
from bots.slack.text import as_markdown, time_of, typed_text
from core.chats import Post, Thread
from core.errors import FootnoteError, UnavailableError

T = TypeVar("T")
Json = dict[str, Any]

# Slack counts calls by the minute, so a long history has to wait for its turn more than once.
MOST_WAITS = 5
LONGEST_WAIT_SECONDS = 120
_WRITTEN = (None, "file_share", "thread_broadcast", "bot_message", "me_message")


def informs(message: Json, bot_user_id: str) -> bool:
    text = message.get("text", "")
    is_ours = message.get("user") == bot_user_id or f"<@{bot_user_id}" in text
    return message.get("subtype") in _WRITTEN and not is_ours and phrases.informs(typed_text(text, ""))


class SlackChannel:
    is_deleted = False  # Slack answers alike for a deleted channel and for one that it hides.

    def __init__(self, client: WebClient, team_id: str, channel_id: str) -> None:
        self._client = client
        self._id = channel_id
        directory = Directory(client, team_id)
        self._name_of = cache(lambda user_id: _patiently(lambda: directory.name_of(user_id)))
        self._channel_name = cache(lambda other: _patiently(lambda: directory.public_name(other)))
        self._info = self._described()
        self.name: str = self._info.get("name", "")
        self.is_private = bool(self._info.get("is_private", True))

    def check_readable(self) -> None:
        if not self._described().get("is_member"):
            raise FootnoteError("I am not in the channel, so I can't read it; /invite me.")

    def messages(self) -> list[Post]:
        return [self._post(message) for message in self._paged("conversations_history")]

    def message(self, message_id: str, thread_id: str = "") -> Post | None:
        just_it = {"oldest": message_id, "latest": message_id, "inclusive": True}
        found = (
            self._in_thread(thread_id, **just_it)
            if thread_id
            else self._paged("conversations_history", **just_it)
        )
        return next((self._post(message) for message in found if message["ts"] == message_id), None)

    def pins(self) -> list[Post]:
        items = self._call("pins_list", channel=self._id)["items"]
        return [self._post(item["message"]) for item in items if "message" in item]

    def threads(self) -> list[Thread]:
        firsts = [message for message in self._paged("conversations_history") if message.get("reply_count")]
        return [thread for first in firsts if (thread := self.thread(first["ts"]))]

    def thread(self, thread_id: str) -> Thread | None:
        # Each page may start with the first message again.
        found = {message["ts"]: message for message in self._in_thread(thread_id)}
        if not (first := found.pop(thread_id, None)):
            return None
        is_gone = first.get("subtype") == "tombstone"
        return Thread(thread_id, None if is_gone else self._post(first), [*map(self._post, found.values())])

    def canvases(self) -> list[Post]:
        files: dict[str, Json] = {}
        page, pages = 0, 1
        while (page := page + 1) <= pages:
            listed = self._call("files_list", channel=self._id, types="canvas", page=page)
            files |= {file["id"]: file for file in listed["files"]}
            pages = listed.get("paging", {}).get("pages", 1)
        own = self._info.get("properties", {}).get("canvas", {})
        if own.get("file_id") and not own.get("is_empty") and own["file_id"] not in files:
            files[own["file_id"]] = self._call("files_info", file=own["file_id"])["file"]
        return [self._canvas(file) for file in files.values()]

    def _canvas(self, file: Json) -> Post:
        text = self._call("canvases_getContent", canvas_id=file["id"]).get("content")
        if not isinstance(text, str):
            raise FootnoteError("Slack gave no text for a canvas.")
        author_id = file.get("user", "")
        return Post(
            id=file["id"],
            url=file["permalink"],
            author_id=author_id,
            author=(author_id and self._name_of(author_id)) or "someone",
            at=time_of(file.get("updated") or file["created"]),
            text=text,
            informs=bool(text.strip()),
            canvas_title=file.get("title") or "Canvas",
        )

    def _post(self, message: Json) -> Post:
        ts, thread_ts, user_id = message["ts"], message.get("thread_ts"), message.get("user", "")
        link = f"{self._identity['url'].rstrip('/')}/archives/{self._id}/p{ts.replace('.', '')}"
        is_source = informs(message, self._identity["user_id"])
        name = message.get("username") or (is_source and user_id and self._name_of(user_id))
        return Post(
            id=ts,
            url=link if thread_ts in (None, ts) else f"{link}?thread_ts={thread_ts}&cid={self._id}",
            author_id=user_id or message.get("bot_id", ""),
            author=name or "someone",
            at=time_of(ts),
            text=as_markdown(
                message.get("text", "").replace(f"<@{self._identity['user_id']}>", ""),
                self._name_of,
                self._channel_name,
            ),
            informs=is_source,
            by_bot="bot_id" in message,
        )

    @cached_property
    def _identity(self) -> Json:
        return self._call("auth_test")

    def _described(self) -> Json:
        try:
            return dict(self._call("conversations_info", channel=self._id)["channel"])
        except SlackRefusalError as error:
            if error.code == "channel_not_found":
                return {}
            raise

    def _in_thread(self, thread_id: str, **bounds: object) -> list[Json]:
        try:
            return list(self._paged("conversations_replies", ts=thread_id, **bounds))
        except SlackRefusalError as error:
            if error.code == "thread_not_found":
                return []
            raise

    def _paged(self, method: str, **arguments: object) -> Iterator[Json]:
        cursor = None
        while True:
            page = self._call(method, channel=self._id, limit=PAGE_SIZE, cursor=cursor, **arguments)
            yield from page["messages"]
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return

    def _call(self, method: str, **arguments: object) -> Json:
        return dict(_patiently(lambda: getattr(self._client, method)(**arguments).data))


def _patiently(call: Callable[[], T]) -> T:
    waits = 0
    while True:
        try:
            with explained():
                return call()
        except UnavailableError as error:
            if (waits := waits + 1) > MOST_WAITS or not 0 < error.retry_after <= LONGEST_WAIT_SECONDS:
                raise
            sleep(error.retry_after)
