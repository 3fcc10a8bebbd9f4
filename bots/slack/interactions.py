"""Slack's slash commands, shortcuts, dialogs and buttons."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from slack_bolt import Ack, App
from slack_sdk import WebClient

from bots import phrases
from bots.commands import defining, registry
from bots.commands.calls import AskForFiles, Caller, Desk, Screen, check_askable, current_kb
from bots.commands.documents import upload_request
from bots.commands.failures import failure_screen
from bots.listening import typed_request
from bots.replies.plain import plain_text
from bots.replies.splitting import split
from bots.slack import blocks, modals
from bots.slack.api import explained, respond
from bots.slack.directory import Channel, Directory
from bots.slack.replier import NOT_A_MEMBER, SlackReplier
from bots.slack.text import attachments_of, typed_text
from core import clock
from core.errors import FootnoteError
from core.jobs import Job, Notice, Question, Request, Task
from core.protocols import JobQueue

Body = dict[str, Any]

ASK_SHORTCUT = "ask_about"
ADD_SHORTCUT = "add_to_kb"

# Slack's commands have no options. A phone may turn the two hyphens into a dash.
_PRIVATELY = re.compile(r"^(?P<dashes>--|—|–)?private(?P<mark>ly\b[:,]?|[:,]|\b)\s*", re.IGNORECASE)

# An acknowledgement's text can't be replaced or deleted, so it says something that stays true.
ASKED_PRIVATELY = "Got it. Only you will see the answer."
TASK_STARTED = "Got it. I'll tell you here how it went."


class Interactions:
    def __init__(self, client: WebClient, directory: Directory, desk: Desk, queue: JobQueue) -> None:
        self._client = client
        self._directory = directory
        self._desk = desk
        self._queue = queue

    def register(self, app: App) -> None:
        # Another app may own /ask, so an admin can rename these as long as the ending stays.
        app.command(re.compile("ask$"))(_listener(self._ask))
        app.command(re.compile("kb$"))(_listener(self._kb))
        app.command(re.compile("define$"))(_listener(self._define))
        app.shortcut(ASK_SHORTCUT)(_listener(self._open_ask_about))
        app.shortcut(ADD_SHORTCUT)(_listener(self._add_message_files))
        app.action(re.compile(f"^{blocks.ACTION_PREFIX}"))(_listener(self._press))
        app.view(modals.UPLOAD)(self._submit_files)
        app.view(modals.ASK_ABOUT)(self._submit_question)

    def _ask(self, body: Body) -> str | None:
        text, private = _without_private(typed_text(body["text"], self._directory.bot_user_id))
        request = typed_request(text)
        channel = self._directory.channel(body["channel_id"])
        if body["channel_id"].startswith("D") and channel.known and not private:
            self._submit(self._commander(body, channel, "direct"), request)
            return None
        # Nobody else needs to see the help, and a channel that Slack won't describe may be a shared one.
        if private or not isinstance(request, Question) or not channel.known:
            self._submit(self._commander(body, channel, "private"), request)
            return None if not isinstance(request, Question) else ASKED_PRIVATELY if private else NOT_A_MEMBER
        caller = self._commander(body, channel, "command")
        check_askable(self._desk, caller, request)
        job = Job(place=caller.place, asked_at=clock.now(), request=request)
        self._queue.submit(job, lambda: SlackReplier(self._client).begin(job, Notice(), None))
        return None

    def _kb(self, body: Body) -> str | None:
        caller = self._commander(body, self._directory.channel(body["channel_id"]), "private")
        words = body["text"].split()
        # Only /kb admins wants Slack's tags as they are.
        words = (
            words if words[:1] == ["admins"] else typed_text(body["text"], "", keep_addresses=True).split()
        )
        match registry.run_words(self._desk, caller, words):
            case AskForFiles(kb):
                opened = modals.Opened(body["channel_id"], body["response_url"], kb_id=str(kb.id))
                self._open(body, modals.upload(opened, kb.name))
            case Task() as task:
                self._submit(caller, task)
                return TASK_STARTED
            case Screen() as screen:
                _show(body, screen)
        return None

    def _define(self, body: Body) -> None:
        term = typed_text(body["text"], self._directory.bot_user_id)
        caller = self._commander(body, self._directory.channel(body["channel_id"]), "private")
        _show(body, defining.define(self._desk, caller, term))

    def _press(self, body: Body) -> None:
        caller = self._caller(body, body["channel"]["id"], route="private")
        _show(body, registry.press(self._desk, caller, body["actions"][0]["value"]))

    def _open_ask_about(self, body: Body) -> None:
        message, channel_id = body["message"], body["channel"]["id"]
        current_kb(self._desk, self._caller(body, channel_id, route="private"))
        if not (text := typed_text(message.get("text", ""), self._directory.bot_user_id)):
            raise FootnoteError("That message has no text to ask about.")
        opened = modals.Opened(channel_id, body["response_url"], message.get("thread_ts"))
        self._open(body, modals.ask_about(opened, text, self._desk.settings.limits))

    def _add_message_files(self, body: Body) -> None:
        message = body["message"]
        thread_id = message.get("thread_ts") or message["ts"]
        caller = self._caller(body, body["channel"]["id"], thread_id=thread_id, token=body["response_url"])
        self._submit(caller, upload_request(self._desk, caller, attachments_of(message.get("files", []))))

    def _submit_files(self, ack: Ack, body: Body, view: Body) -> None:
        opened = modals.Opened.of(view)
        with _errors_in_dialog(ack, "files"):
            fields = {"route": "command", "token": opened.response_url, "message_id": view["id"]}
            caller = self._caller(body, opened.channel_id, **fields)
            request = upload_request(self._desk, caller, attachments_of(modals.entered(view, "files")))
            if str(request.kb_id) != opened.kb_id:
                raise FootnoteError("This channel now uses another knowledge base; run /kb upload again.")
            self._submit(caller, request)
            ack()

    def _submit_question(self, ack: Ack, body: Body, view: Body) -> None:
        opened = modals.Opened.of(view)
        with _errors_in_dialog(ack, "question"):
            fields = {"token": opened.response_url, "thread_id": opened.thread_id, "message_id": view["id"]}
            caller = self._caller(body, opened.channel_id, route="private", **fields)
            question = phrases.question_from(
                modals.entered(view, "question") or "", modals.entered(view, "about")
            )
            self._submit(caller, question)
            working = "Looking it up… The answer will appear in the conversation, for you alone."
            ack(response_action="update", view=modals.saying("Ask about this", working))

    def _commander(self, body: Body, channel: Channel, route: str) -> Caller:
        return self._directory.caller(
            channel,
            channel_id=body["channel_id"],
            user_id=body["user_id"],
            user_name=body.get("user_name", ""),
            message_id=body["trigger_id"],
            token=body["response_url"],
            route=route,
        )

    def _caller(self, body: Body, channel_id: str, **fields: str | None) -> Caller:
        known = {"channel_id": channel_id, "user_id": body["user"]["id"], "message_id": body["trigger_id"]}
        return self._directory.caller(self._directory.channel(channel_id), **known | fields)

    def _submit(self, caller: Caller, request: Request) -> None:
        self._queue.submit(Job(place=caller.place, asked_at=clock.now(), request=request))

    def _open(self, body: Body, view: Body) -> None:
        with explained():
            self._client.views_open(trigger_id=body["trigger_id"], view=view)


def _without_private(text: str) -> tuple[str, bool]:
    """In "private repos allowed?" the word may be meant either way, so it is kept, and obeyed too."""
    if not (match := _PRIVATELY.match(text)):
        return text, False
    rest = text[match.end() :]
    is_option = (
        match["dashes"] or match["mark"] or phrases.starts_like_question(rest) or phrases.is_reset(rest)
    )
    return rest if is_option or not rest else text, True


def _listener(handle: Callable[[Body], str | None]) -> Callable[..., None]:
    """The acknowledgement is sent when this returns, by when a job is recorded."""

    def listener(ack: Ack, body: Body) -> None:
        text = None
        try:
            text = handle(body)
        except Exception as error:
            if "command" in body:
                ack(text=blocks.message(failure_screen(error).paragraphs)["text"])
                return
            _show(body, failure_screen(error))
        ack(text=text or "")

    return listener


def _show(body: Body, screen: Screen) -> None:
    parts = split(screen.paragraphs, blocks.fits)
    for number, part in enumerate(parts, 1):
        message = blocks.message(part, screen.buttons if number == len(parts) else ())
        respond(body["response_url"], message, replace=number == 1 and body.get("type") == "block_actions")


@contextmanager
def _errors_in_dialog(ack: Ack, field: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        ack(response_action="errors", errors={field: plain_text(failure_screen(error).paragraphs)})
