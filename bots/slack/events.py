"""Slack's messages in, jobs out."""

import re
from collections import deque
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from bots.commands.context import Caller
from bots.listening import Earlier, IncomingMessage, request_in, withdrawal
from bots.slack.api import SlackRefusalError, explained, messages_in
from bots.slack.callers import SlackServices
from bots.slack.limits import Meter
from bots.slack.text import attachments_of, time_of, typed_text
from bots.slack.watching import Watching
from bots.slack.working import REACTIONS_PER_MINUTE, show_working
from core.errors import FootnoteError, UnavailableError
from core.jobs import Job, Question, Say
from core.places import Place

# Enough to spare a mention's second event the trip to SQL, which would find the same job.
REMEMBERED_MESSAGES = 256
_TYPED_BY_PEOPLE = (None, "file_share", "thread_broadcast")
_MENTION = re.compile(r"<(?:@(\w+)|!(?:here|channel|everyone|subteam))")


class Events:
    def __init__(self, slack: SlackServices, watching: Watching) -> None:
        self._watching = watching
        self._client = slack.client
        self._directory = slack.directory
        self._services = slack.services
        self._queue = slack.queue
        self._reactions = Meter(REACTIONS_PER_MINUTE)
        self._lately_recorded: deque[tuple[str, str, str]] = deque(maxlen=REMEMBERED_MESSAGES)

    def on_message(self, body: dict[str, Any], event: dict[str, Any]) -> None:
        self._listen(body, event)
        self._watching.on_message(event)

    def _listen(self, body: dict[str, Any], event: dict[str, Any]) -> None:
        """A mention comes twice, as app_mention and as message. Both make the same job."""
        bot = self._directory.bot_user_id
        if "channel_type" in event:
            self._directory.kind_of(event)
        if event.get("subtype") in ("message_changed", "message_deleted"):
            self._follow(event)
        if (
            event.get("bot_id")
            or event.get("subtype") not in _TYPED_BY_PEOPLE
            or event.get("user") in (None, bot)
        ):
            return
        # An edit that adds the mention is asked now, however old its message.
        written = event.get("edited", event)["ts"]
        if (version := (event["channel"], event["ts"], written)) in self._lately_recorded:
            return
        mentioned = set(_MENTION.findall(event.get("text", "")))
        in_dm = event.get("channel_type") == "im"
        addressed = in_dm or bot in mentioned or event["type"] == "app_mention"
        fields = {
            "channel_id": event["channel"],
            "user_id": event["user"],
            "message_id": event["ts"],
            "thread_id": event.get("thread_ts"),
            "route": "direct" if in_dm or event["channel"].startswith("D") else "thread",
        }
        at = time_of(written)
        try:
            channel = replace(self._directory.kind_of(event), shared=bool(body.get("is_ext_shared_channel")))
            caller = self._directory.caller(channel, **fields)
        except UnavailableError:
            raise
        except FootnoteError as error:
            if addressed:
                place = Place(platform="slack", workspace_id=self._directory.team_id, **fields)
                self._queue.submit(Job(place=place, asked_at=at, request=Say(text=str(error))))
            return
        incoming = IncomingMessage(
            caller=caller,
            at=at,
            text=typed_text(event.get("text", ""), bot),
            addressed=addressed,
            to_someone_else=bool(mentioned - {bot}),
            in_thread="thread_ts" in event,
            attachments=attachments_of(event.get("files", [])),
            earlier=lambda: self._earlier(caller),
        )
        if request := request_in(self._services, incoming):
            is_asked = isinstance(request, Question) and not request.unprompted
            if marked := is_asked and self._reactions.share_used < 1:
                self._reactions.count()
            job = Job(place=caller.place.model_copy(update={"marked": marked}), asked_at=at, request=request)
            self._queue.submit(
                job, (lambda: show_working(self._client, job.place)) if marked else None, wait=False
            )
            if addressed:
                self._lately_recorded.append(version)

    def _follow(self, event: dict[str, Any]) -> None:
        message = event.get("message", {})
        # A link's preview or a new reply changes a message too. One with replies leaves a tombstone.
        if message.get("text") == event.get("previous_message", {}).get("text") and message:
            return
        is_gone = not message or message.get("subtype") == "tombstone"
        text = "" if is_gone else typed_text(message.get("text", ""), self._directory.bot_user_id)
        workspace, ts = f"slack:{self._directory.team_id}", event.get("deleted_ts") or message["ts"]
        place = Place.in_channel(workspace, event["channel"], message_id=ts)
        if job := withdrawal(self._services, place, text, time_of(event["ts"])):
            self._queue.submit(job)

    def _earlier(self, caller: Caller) -> list[Earlier]:
        place, bot = caller.place, self._directory.bot_user_id
        found: list[dict[str, Any]] = []
        with suppress(SlackRefusalError), explained():
            if place.thread_id:
                found = messages_in(self._client, place.channel_id, place.thread_id, latest=place.message_id)[
                    ::-1
                ]
            else:
                found = self._client.conversations_history(
                    channel=place.channel_id, latest=place.message_id, limit=1
                )["messages"]
        above = [message for message in found if message["ts"] < place.message_id]
        # What mentions the bot has had its reply, or will have.
        since_bot = takewhile(lambda m: m.get("user") != bot and f"<@{bot}" not in m.get("text", ""), above)
        return [
            Earlier(
                message["ts"],
                typed_text(message.get("text", ""), bot),
                time_of(message["ts"]),
                message["ts"] == place.thread_id,
                attachments_of(message.get("files", [])),
            )
            for message in since_bot
        ]
