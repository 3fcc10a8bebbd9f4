"""Paragraphs as Slack blocks.

Rich text, not mrkdwn: its text is never parsed, so nothing in it can ping or turn into formatting.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from bots.replies.buttons import Button
from bots.replies.paragraphs import Paragraph, TextRun, defused
from bots.replies.plain import plain_text
from bots.slack.text import escape

Json = dict[str, Any]

# chat.update rejects a text of over 4,000 characters, and a text object holds 3,000.
MESSAGE_CHARS = 3000
MESSAGE_BLOCKS = 45  # of 50: the rest is left for buttons
DEEPEST_INDENT = 6
ACTION_PREFIX = "footnote:"


def message(paragraphs: Sequence[Paragraph], buttons: Sequence[Button] = ()) -> Json:
    """The arguments that posting, updating and responding share."""
    # Notifications and screen readers get `text` in place of the blocks.
    text = escape(defused(plain_text(paragraphs)))
    rows = groupby(buttons, key=lambda button: button.row)
    actions = [{"type": "actions", "elements": [*map(_button, row)]} for _, row in rows]
    return {
        "text": text,
        "blocks": _blocks(paragraphs) + actions,
        "unfurl_links": False,
        "unfurl_media": False,
    }


def fits(paragraphs: Sequence[Paragraph]) -> bool:
    rendered = message(paragraphs)
    return len(rendered["text"]) <= MESSAGE_CHARS and len(rendered["blocks"]) <= MESSAGE_BLOCKS


def _blocks(paragraphs: Sequence[Paragraph]) -> list[Json]:
    blocks: list[Json] = []
    for is_note, run in groupby(paragraphs, key=lambda paragraph: paragraph.kind == "note"):
        if is_note:
            text = defused("\n".join(paragraph.text for paragraph in run))
            blocks.append({"type": "context", "elements": [plain(text)]})
        else:
            blocks.append({"type": "rich_text", "elements": _elements(list(run))})
    return blocks


def _button(button: Button) -> Json:
    element = {"type": "button", "text": plain(button.label), "value": button.action}
    return (
        element
        | {"action_id": ACTION_PREFIX + button.action}
        | ({"style": "danger"} if button.confirms else {})
    )


def plain(text: str) -> Json:
    return {"type": "plain_text", "text": text, "emoji": False}


def _elements(paragraphs: Sequence[Paragraph]) -> list[Json]:
    elements: list[Json] = []
    for paragraph in paragraphs:
        spans = [_span(span) for span in paragraph.spans if span.text]
        section = {"type": "rich_text_section", "elements": spans}
        border = {"border": 1} if paragraph.quoted else {}
        last: Json = elements[-1] if elements else {"type": None}
        if paragraph.kind == "code":
            code = {"type": "text", "text": paragraph.text}
            elements.append({"type": "rich_text_preformatted", "elements": [code], **border})
        elif paragraph.kind == "item":
            style = "bullet" if paragraph.number is None else "ordered"
            shape = {"type": "rich_text_list", "style": style, "indent": min(paragraph.depth, DEEPEST_INDENT)}
            if shape.items() <= last.items() and _goes_on(last, paragraph):
                last["elements"].append(section)
            else:
                offset = {"offset": paragraph.number - 1} if paragraph.number and paragraph.number > 1 else {}
                elements.append({**shape, **offset, **border, "elements": [section]})
        elif paragraph.in_same_quote and last["type"] == "rich_text_quote":
            last["elements"] += [{"type": "text", "text": "\n" if paragraph.attached else "\n\n"}, *spans]
        elif paragraph.quoted:
            elements.append({"type": "rich_text_quote", "elements": spans})
        elif last["type"] == "rich_text_section":
            last["elements"] += [{"type": "text", "text": "\n" if paragraph.attached else "\n\n"}, *spans]
        else:
            elements.append(section)
    return elements


def _goes_on(listed: Json, item: Paragraph) -> bool:
    """Slack numbers a list itself, so an item that skips a number has to start another."""
    following = listed.get("offset", 0) + len(listed["elements"]) + 1
    return item.number in (None, following) and ("border" in listed) == item.quoted


def _span(span: TextRun) -> Json:
    if span.names:
        kind = "usergroup" if span.names == "group" else span.names
        return {"type": kind, f"{kind}_id": span.text}
    element: Json = {"type": "link", "url": span.url} if span.url else {"type": "text"}
    element["text"] = span.text if span.code else defused(span.text)
    if style := {name: True for name in ("bold", "italic", "strike", "code") if getattr(span, name)}:
        element["style"] = style
    return element
