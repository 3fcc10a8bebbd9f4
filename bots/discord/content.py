"""Paragraphs as Discord's Markdown."""

import re
from collections.abc import Sequence
from itertools import groupby

from bots.replies.paragraphs import Paragraph, TextRun, defused, web_address, with_links
from bots.replies.plain import joined

MESSAGE_CHARS = 2000

_NAME_MARKS = {"channel": "#", "user": "@", "group": "@&"}
_MARKUP = re.compile(r"[\\*_~`<]|\|(?=\|)|(?<=\|)\||(?<=\])\(|^[ \t]*+(?=[-#>+])", re.MULTILINE)


def content(paragraphs: Sequence[Paragraph]) -> str:
    return joined(paragraphs, _paragraph)


def fits(paragraphs: Sequence[Paragraph]) -> bool:
    # In UTF-16 units, the larger of the ways to count an emoji.
    return len(content(paragraphs).encode("utf-16-le")) // 2 <= MESSAGE_CHARS


def _paragraph(paragraph: Paragraph) -> str:
    if paragraph.kind == "code":
        # Discord knows no longer fence, so backticks in the code must not make one.
        code = re.sub("`(?=``)", "`\u200b", paragraph.text)
        return f"```{paragraph.language}\n{code}\n```"
    text = ""
    pieces = (piece for span in paragraph.spans for piece in with_links(span))
    # One pair of marks for a run, since Discord misreads "**a****b**".
    for marks, run in groupby(pieces, _marks):
        marked = ""
        for piece in run:
            marked += _span(piece, starts_line=(text + marked)[-1:] in ("", "\n"))
        # Marks don't work next to a space, so the spaces stay outside them.
        core = marked.strip()
        text += marked.replace(core, f"{marks}{core}{marks[::-1]}", 1) if core else marked
    return f"-# {text}" if paragraph.kind == "note" else text


def _marks(span: TextRun) -> str:
    return "**" * span.bold + "*" * span.italic + "~~" * span.strike


def _span(span: TextRun, *, starts_line: bool) -> str:
    if span.names:
        return f"<{_NAME_MARKS[span.names]}{span.text}>"
    core = span.text.strip()
    if not core:
        return span.text
    if span.code:
        text = f"`` {re.sub('`(?=`)', '`' + chr(0x200B), core)} ``" if "`" in core else f"`{core}`"
    else:
        # The stand-in first letter keeps a "-" in the middle of a line from counting as its start.
        text = _escape(core) if starts_line else _escape(f"x{core}")[1:]
    if span.url:
        # Angle brackets keep Discord from showing a preview.
        address = f"<{span.url}>"
        text = (
            address
            if span.url == web_address(core)
            else f"[{text.replace('[', '［').replace(']', '］')}]({address})"
        )
    return span.text.replace(core, text, 1)


def _escape(text: str) -> str:
    return _MARKUP.sub(lambda match: f"\\{match[0]}" if match[0].strip() else f"{match[0]}\\", defused(text))
