"""The dialogs: choosing files, asking about a message, and writing an answer."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

from bots.commands.forms import CREDIT_FIELDS, Form
from bots.phrases import ABOUT_SELECTION
from bots.slack.blocks import Json, plain
from core.human_answers import ANSWER_CHARS
from core.language.text import shorten
from core.settings import Limits

UPLOAD = "upload"
ASK_ABOUT = "ask_about"
HUMAN_ANSWER = "lesson"
MOST_FILES = 10
INPUT_CHARS = 3000


@dataclass(frozen=True, slots=True)
class Opened:
    """Where a dialog was opened. Slack hands it back with the submission, which has no channel of its own."""

    channel_id: str
    response_url: str
    thread_id: str | None = None
    kb_id: str | None = None
    ticket: str = ""
    for_everyone: bool = False

    @classmethod
    def of(cls, view: Json) -> "Opened":
        return cls(**json.loads(view["private_metadata"]))


def upload(opened: Opened, kb_name: str | None) -> Json:
    """With no name, they are for a private channel alone."""
    chooser = {"type": "file_input", "max_files": MOST_FILES}
    label, hint = f"Files for “{kb_name}”", "Everyone who can ask that knowledge base can ask about them."
    if kb_name is None:
        label, hint = "Files for this channel only", "To share them more widely, use /kb upload everyone."
    field = _input("files", label, chooser, hint=hint)
    return _modal(UPLOAD, "Add documents", "Upload", opened, [field])


def ask_about(opened: Opened, message_text: str, limits: Limits) -> Json:
    question = {
        "type": "plain_text_input",
        "max_length": min(limits.question_chars, INPUT_CHARS),
        "placeholder": plain(ABOUT_SELECTION),
    }
    text = shorten(message_text, min(limits.selected_text_chars, INPUT_CHARS))
    about = {"type": "plain_text_input", "multiline": True, "initial_value": text}
    fields = [
        _input("question", "Your question", question, hint="Only you will see the answer.")
        | {"optional": True},
        _input("about", "About", about),
    ]
    return _modal(ASK_ABOUT, "Ask about this", "Ask", opened, fields)


def human_answer(opened: Opened, form: Form, limits: Limits) -> Json:
    def text_input(text: str, most: int) -> Json:
        field = {"type": "plain_text_input", "max_length": min(max(most, len(text)), INPUT_CHARS)}
        return field | {"initial_value": text} if text else field

    fields = [
        _input("question", "Question", text_input(form.question, limits.question_chars)),
        _input("answer", "Answer", text_input(form.answer, ANSWER_CHARS) | {"multiline": True}, form.hint),
        *(
            _input(name, label, text_input(form.credit[name], most)) | {"optional": True}
            for name, (label, most) in CREDIT_FIELDS.items()
            if name in form.credit
        ),
    ]
    return _modal(HUMAN_ANSWER, form.title, "Save", replace(opened, ticket=form.ticket.packed()), fields)


def saying(title: str, text: str) -> Json:
    """What a dialog turns into once it is submitted."""
    blocks = [{"type": "section", "text": plain(text)}]
    return {"type": "modal", "title": plain(title), "close": plain("Close"), "blocks": blocks}


def entered(view: Json, name: str) -> Any:
    field = view["state"]["values"][name][name]
    return field.get("files") if field["type"] == "file_input" else field.get("value")


def _input(name: str, label: str, element: Json, hint: str | None = None) -> Json:
    block = {
        "type": "input",
        "block_id": name,
        "label": plain(label),
        "element": element | {"action_id": name},
    }
    return block | {"hint": plain(hint)} if hint else block


def _modal(callback_id: str, title: str, submit: str, opened: Opened, blocks: list[Json]) -> Json:
    return {
        "type": "modal",
        "callback_id": callback_id,
        "private_metadata": json.dumps(asdict(opened)),
        "title": plain(title),
        "submit": plain(submit),
        "close": plain("Cancel"),
        "blocks": blocks,
    }
