"""Spreading paragraphs over as few messages as a platform's limits allow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from bots.replies.buttons import Button
from bots.replies.paragraphs import Paragraph, TextRun
from core.language.text import cut_point

Fits = Callable[[Sequence[Paragraph]], bool]


def split(paragraphs: Sequence[Paragraph], fits: Fits) -> list[list[Paragraph]]:
    """A list, or the sources, stay in one message if they can. Code that is cut is a block in each."""
    messages: list[list[Paragraph]] = [[]]
    for group in _groups(paragraphs):
        pieces = [group] if fits(group) else [[piece] for whole in group for piece in _cut(whole, fits)]
        for piece in pieces:
            if messages[-1] and not fits(messages[-1] + piece):
                messages.append([])
            messages[-1] += piece
    return messages


def with_buttons(
    paragraphs: Sequence[Paragraph], buttons: Sequence[Button], fits: Fits
) -> list[tuple[list[Paragraph], Sequence[Button]]]:
    """The messages, of which the last has the buttons."""
    *first, last = split(paragraphs, fits)
    return [*((part, ()) for part in first), (last, buttons)]


def _groups(paragraphs: Sequence[Paragraph]) -> list[list[Paragraph]]:
    groups: list[list[Paragraph]] = []
    for paragraph in paragraphs:
        if groups and paragraph.attached:
            groups[-1].append(paragraph)
        else:
            groups.append([paragraph])
    return groups


def _cut(paragraph: Paragraph, fits: Fits) -> Iterator[Paragraph]:
    while not fits([paragraph]):
        text = paragraph.text
        length = len(text)
        # Escaping makes the rendered size unpredictable, so shrink until it fits.
        while length > 1:
            limit = max(1, length * 9 // 10)
            line_end = text.rfind("\n", 0, limit + 1)
            at_line = line_end > (0 if paragraph.kind == "code" else limit // 2)
            length = line_end if at_line else cut_point(text, limit)
            if fits([_slice(paragraph, 0, length)]):
                break
        yield _slice(paragraph, 0, length)
        paragraph = _slice(paragraph, length + text[length : length + 1].isspace(), len(text))
        if paragraph.kind == "item":
            paragraph = replace(paragraph, kind="text")
    if paragraph.text.strip():
        yield paragraph


def _slice(paragraph: Paragraph, start: int, end: int) -> Paragraph:
    spans: list[TextRun] = []
    position = 0
    for span in paragraph.spans:
        if text := span.text[max(0, start - position) : max(0, end - position)]:
            spans.append(replace(span, text=text))
        position += len(span.text)
    return replace(paragraph, spans=tuple(spans))
