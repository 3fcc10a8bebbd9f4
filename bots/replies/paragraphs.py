"""Formatted text, in a form that belongs to neither platform. All text in it is literal."""

import re
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import quote

# Brackets count only in pairs, and punctuation at the end belongs to the sentence.
_ADDRESS = re.compile(r"(https?://(?:[^\s<>|()\[\]]|\([^\s<>|()]*\))+(?<![.,;:!?\"”'…]))")
# A link can't be split between messages.
LONGEST_ADDRESS = 600
_MENTION = re.compile(
    r"@(?=everyone|here|channel)|<(?=!(?:everyone|here|channel|group|subteam)|@[!&]?[A-Z\d]+[|>])"
)


@dataclass(frozen=True, slots=True)
class TextRun:
    text: str
    bold: bool = False
    italic: bool = False
    strike: bool = False
    code: bool = False
    url: str | None = None
    # Set by our own code alone, to show a channel or an admin by name; `text` is then the id.
    names: Literal["channel", "user", "group"] | None = None


@dataclass(frozen=True, slots=True)
class Paragraph:
    spans: tuple[TextRun, ...]
    kind: Literal["text", "item", "code", "note"] = "text"  # a note is a quiet line
    quoted: bool = False
    in_same_quote: bool = False  # as the paragraph before it, if that is quoted
    depth: int = 0  # of a list item
    number: int | None = None  # of an item in a numbered list
    language: str = ""  # of code
    attached: bool = False  # it belongs right under the paragraph before it

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def defused(text: str) -> str:
    """With a zero-width space in whatever looks like a mention, on top of each platform's own switch."""
    return _MENTION.sub("\\g<0>\u200b", text)


def with_links(span: TextRun) -> list[TextRun]:
    """Bare addresses as links of their own, which escaping then leaves whole."""
    if span.url or span.code or span.names:
        return [span]
    spans = []
    for position, text in enumerate(_ADDRESS.split(span.text)):
        url = web_address(text) if position % 2 else None
        spans.append(replace(span, text=text, url=url, code=bool(position % 2 and not url)))
    return [piece for piece in spans if piece.text]


def web_address(url: str | None) -> str | None:
    """The address as a reply may link to it, if it may."""
    if not (url and url.startswith(("https://", "http://"))):
        return None
    url = re.sub(r"[\s<>()|\\]", lambda match: quote(match[0]), url)
    return url if len(url) <= LONGEST_ADDRESS else None


def note(text: str, *, attached: bool = False) -> Paragraph:
    return Paragraph((TextRun(text),), "note", attached=attached)


def line(*parts: str | TextRun, attached: bool = False) -> Paragraph:
    return Paragraph(
        tuple(TextRun(part) if isinstance(part, str) else part for part in parts), attached=attached
    )


def item(*parts: str | TextRun) -> Paragraph:
    return replace(line(*parts), kind="item", attached=True)


def bold(text: str) -> TextRun:
    return TextRun(text, bold=True)
