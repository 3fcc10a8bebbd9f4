"""Slack's message shortcuts, and the submissions of its dialogs."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from slack_bolt import Ack, App

from bots import phrases
from bots.commands import following, teaching
from bots.commands.context import Caller, Screen, current_kb
from bots.commands.documents import upload_request
from bots.commands.forms import CREDIT_FIELDS, Form, Ticket
from bots.listening import from_message
from bots.replies.plain import plain_text
from bots.slack import modals
from bots.slack.api import SlackRefusalError, explained, permalink
from bots.slack.callers import Body, SlackServices, listener, screen_for, show, thread_of
from bots.slack.reading import informs
from bots.slack.text import as_markdown, attachments_of, time_of, typed_text
from core.errors import FootnoteError
from core.questions import checked_question

ASK_SHORTCUT = "ask_about"
ADD_SHORTCUT = "add_to_kb"
SAVE_SHORTCUT = "save_answer"


class Dialogs:
    def __init__(self, slack: SlackServices) -> None:
        self._slack = slack
        self._services = slack.services
        self._directory = slack.directory

    def register(self, app: App) -> None:
        app.shortcut(ASK_SHORTCUT)(listener(self._open_ask_about))
        app.shortcut(ADD_SHORTCUT)(listener(self._add_message))
        app.shortcut(SAVE_SHORTCUT)(listener(self._open_save_answer))
        app.view(modals.UPLOAD)(self._submit_files)
        app.view(modals.ASK_ABOUT)(self._submit_question)
        app.view(modals.HUMAN_ANSWER)(self._submit_answer)

    def _open_ask_about(self, body: Body) -> None:
        message, channel_id = body["message"], body["channel"]["id"]
        current_kb(self._services, self._slack.caller(body, channel_id, {"route": "private"}))
        text = typed_text(message.get("text", ""), self._directory.bot_user_id)
        if files := attachments_of(message.get("files", [])):  # A dialog could not carry them.
            fields = {"token": body["response_url"], "thread_id": message.get("thread_ts")}
            caller = self._slack.caller(body, channel_id, {"route": "private", **fields})
            self._slack.submit(caller, from_message(text, files))
            return
        if not text:
            raise FootnoteError("That message has no text to ask about.")
        opened = modals.Opened(channel_id, body["response_url"], message.get("thread_ts"))
        self._slack.open(body, modals.ask_about(opened, text, self._services.settings.limits))

    def _add_message(self, body: Body) -> None:
        message = body["message"]
        fields = {"thread_id": message.get("thread_ts") or message["ts"], "token": body["response_url"]}
        caller = self._slack.caller(body, body["channel"]["id"], fields, anew=True)
        if files := attachments_of(message.get("files", [])):
            self._slack.submit(caller, upload_request(self._services, caller, files))
            return
        result = following.add_message(
            self._services,
            caller,
            message["ts"],
            thread_of(body) or "",
            has_thread=bool(message.get("reply_count")),
            informs=informs(message, self._directory.bot_user_id),
        )
        if isinstance(result, Screen):
            show(body, result)
        else:
            self._slack.submit(caller, result)

    def _open_save_answer(self, body: Body) -> None:
        message, channel_id, thread_id = body["message"], body["channel"]["id"], thread_of(body)
        user_id = message.get("user", "")
        picked = teaching.Picked(
            id=message["ts"],
            at=time_of(message["ts"]),
            is_ours=user_id == self._directory.bot_user_id,
            is_callers=user_id == body["user"]["id"],
            thread_id=thread_id,
            text=lambda: as_markdown(
                message.get("text", ""), self._directory.name_of, self._directory.public_name
            ),
            # Another app's message may have no user. Slack won't describe some people of other companies.
            author=lambda: (
                (user_id and self._directory.name_of(user_id)) or message.get("username") or "someone"
            ),
            first_in_thread=lambda: self._first_in(channel_id, thread_id) if thread_id else "",
        )
        form = teaching.open_for_message(
            self._services, self._slack.caller(body, channel_id, {"route": "private"}), picked
        )
        opened = modals.Opened(channel_id, body["response_url"], thread_id)
        self._slack.open(body, modals.human_answer(opened, form, self._services.settings.limits))

    def _first_in(self, channel_id: str, thread_id: str) -> str:
        with suppress(SlackRefusalError), explained():
            first = self._slack.client.conversations_replies(channel=channel_id, ts=thread_id, limit=1)[
                "messages"
            ][0]
            return (
                "" if first.get("bot_id") else typed_text(first.get("text", ""), self._directory.bot_user_id)
            )
        return ""

    def _submit_files(self, ack: Ack, body: Body, view: Body) -> None:
        opened = modals.Opened.of(view)
        with _errors_in_dialog(ack, "files"):
            fields = {"route": "command", "token": opened.response_url, "message_id": view["id"]}
            caller = self._slack.caller(body, opened.channel_id, fields, anew=True)
            files = attachments_of(modals.entered(view, "files"))
            request = upload_request(self._services, caller, files, for_everyone=opened.for_everyone)
            stays_here = opened.kb_id is None and caller.place.private_channel
            if not stays_here and str(request.kb_id) != opened.kb_id:
                raise FootnoteError("This channel now uses another knowledge base; run /kb upload again.")
            self._slack.submit(caller, request)
            ack()

    def _submit_question(self, ack: Ack, body: Body, view: Body) -> None:
        with _errors_in_dialog(ack, "question"):
            question = phrases.question_from(
                modals.entered(view, "question") or "", modals.entered(view, "about")
            )
            self._slack.submit(self._private_caller(body, view), question)
            working = "Looking it up… The answer will appear in the conversation, for you alone."
            ack(response_action="update", view=modals.saying("Ask about this", working))

    def _submit_answer(self, ack: Ack, body: Body, view: Body) -> None:
        """An error is shown in the dialog, which stays open with all that was typed."""
        opened = modals.Opened.of(view)
        question, answer = (modals.entered(view, name) or "" for name in ("question", "answer"))
        with _errors_in_dialog(ack, "question"):
            checked_question(question, self._services.settings.limits)
            with _errors_in_dialog(ack, "answer"):
                caller = self._private_caller(body, view, anew=True)
                shown = [name for name in CREDIT_FIELDS if name in view["state"]["values"]]
                credit = {name: modals.entered(view, name) or "" for name in shown}
                form = Form(Ticket.unpacked(opened.ticket), question, answer, credit=credit)
                link_to = partial(permalink, self._slack.client, opened.channel_id)
                if isinstance(result := teaching.submit(self._services, caller, form, link_to), Screen):
                    told = modals.saying("Offer as answer", plain_text(result.paragraphs))
                    ack(response_action="update", view=told)
                    return
                self._slack.submit(caller, result)
                ack()

    def _private_caller(self, body: Body, view: Body, *, anew: bool = False) -> Caller:
        opened = modals.Opened.of(view)
        fields = {"token": opened.response_url, "thread_id": opened.thread_id, "message_id": view["id"]}
        return self._slack.caller(body, opened.channel_id, {"route": "private", **fields}, anew=anew)


@contextmanager
def _errors_in_dialog(ack: Ack, field: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        ack(response_action="errors", errors={field: plain_text(screen_for(error).paragraphs)})
