"""What Slack's commands, buttons and dialogs share: who is acting, and how they are answered."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from slack_bolt import Ack
from slack_sdk import WebClient

from bots.commands import registry
from bots.commands.context import Caller, CommandServices, Screen, said
from bots.commands.failures import failure_screen
from bots.replies.splitting import with_buttons
from bots.slack import blocks
from bots.slack.api import SlackRefusalError, explained, respond
from bots.slack.directory import Channel, Directory
from bots.slack.limits import NotCheckedError
from core import clock
from core.errors import FootnoteError
from core.jobs import Job, Request
from core.protocols import JobQueue

Body = dict[str, Any]
Fields = Mapping[str, str | None]  # of a Place


@dataclass(frozen=True, slots=True)
class SlackServices:
    """All that a listener works with."""

    client: WebClient
    directory: Directory
    services: CommandServices
    queue: JobQueue

    def caller(self, body: Body, channel_id: str, fields: Fields, *, anew: bool = False) -> Caller:
        return self.caller_in(
            self.directory.channel(channel_id, anew=anew), body, channel_id=channel_id, **fields
        )

    def caller_in(self, channel: Channel, body: Body, **fields: str | None) -> Caller:
        user = body.get("user") or {
            "id": body["user_id"],
            "username": body.get("user_name"),
        }  # or a command's
        known = {
            "user_id": user["id"],
            "user_name": user.get("username") or "",
            "message_id": body["trigger_id"],
        }
        return self.directory.caller(channel, **known | fields)

    def submit(self, caller: Caller, request: Request) -> None:
        self.queue.submit(Job(place=caller.place, asked_at=clock.now(), request=request))

    def open(self, body: Body, view: Body) -> None:
        try:
            with explained():
                self.client.views_open(trigger_id=body["trigger_id"], view=view)
        except SlackRefusalError as error:
            if error.code == "expired_trigger_id":
                raise FootnoteError("I was too slow to open the dialog; please try again.") from error
            raise


def listener(handle: Callable[[Body], str | None]) -> Callable[..., None]:
    """The acknowledgement is sent when this returns, by when a job is recorded."""

    def listen(ack: Ack, body: Body) -> None:
        text = None
        try:
            text = handle(body)
        except Exception as error:
            if "command" in body:
                ack(text=blocks.message(screen_for(error).paragraphs)["text"])
                return
            show(body, screen_for(error))
        ack(text=text or "")

    return listen


def screen_for(error: Exception) -> Screen:
    screen = failure_screen(error)
    return said(f"⚠️ {error}") if isinstance(error, NotCheckedError) else screen


def show(body: Body, screen: Screen) -> None:
    container = body.get("container", {})
    replaces = bool(container.get("is_ephemeral")) and registry.replaces_its_screen(
        body["actions"][0]["value"]
    )
    in_thread = {"thread_ts": thread} if (thread := thread_of(body)) else {}
    for number, part in enumerate(with_buttons(screen.paragraphs, screen.buttons, blocks.fits)):
        respond(body["response_url"], blocks.message(*part) | in_thread, replace=replaces and number == 0)


def thread_of(body: Body) -> str | None:
    """The thread that the user is looking at. A thread's first message is seen in the channel."""
    message = body.get("message", {})
    thread: str | None = body.get("container", {}).get("thread_ts") or message.get("thread_ts")
    return None if thread == message.get("ts") else thread
