"""Answers and passages, cut into the pieces that the templates show. No text is ever taken as HTML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from bots.replies.markdown import paragraphs, spans
from bots.replies.paragraphs import Paragraph, TextRun
from core.language.display import shown, whole_marks

_MARKER_RUN = re.compile(r"((?<!\S)(?:\[\d{1,3}\])+)")
_FENCE = re.compile(r"^`{3,}[^`\n]*$")


@dataclass(frozen=True, slots=True)
class Node:
    """A paragraph; if it is a list item, with the items under it."""

    paragraph: Paragraph
    children: list["Node"] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Excerpted:
    """A paragraph or a block of code, with the part of it that a citation quotes."""

    before: str
    quoted: str
    after: str
    is_code: bool


def outline(markdown: str) -> list[Node]:
    top: list[Node] = []
    for paragraph in paragraphs(markdown):
        siblings = top
        for _ in range(paragraph.depth):
            if siblings and siblings[-1].paragraph.kind == "item":
                siblings = siblings[-1].children
        siblings.append(Node(paragraph))
    return top


def runs(nodes: list[Node]) -> Iterator[tuple[str, list[Node]]]:
    """Neighbours that share an element: "ul", "ol", or "" for those that need none."""

    def element(node: Node) -> str:
        return "" if node.paragraph.kind != "item" else "ul" if node.paragraph.number is None else "ol"

    return ((name, list(run)) for name, run in groupby(nodes, element))


def quotes(nodes: list[Node]) -> list[list[Node]]:
    """In runs, each of which is one block quote or stands between two."""
    found: list[list[Node]] = []
    for node in nodes:
        this = node.paragraph
        if found and (this.in_same_quote if found[-1][-1].paragraph.quoted else not this.quoted):
            found[-1].append(node)
        else:
            found.append([node])
    return found


def readable(text: str) -> list[TextRun]:
    """A part of a passage's line, without table pipes, TeX or long addresses."""
    return spans(shown(text))


def with_markers(span: TextRun, citation_count: int) -> Iterator[TextRun | int]:
    """The span, with each marker such as "[2]" in it as the number of its citation."""
    if span.code or span.url:
        yield span
        return
    for position, text in enumerate(_MARKER_RUN.split(span.text)):
        numbers = [int(number) for number in re.findall(r"\d+", text)] if position % 2 else []
        if numbers and all(1 <= number <= citation_count for number in numbers):
            yield from numbers
        elif text:
            yield replace(span, text=text)


def excerpted(content: str, excerpt: str) -> list[Excerpted]:
    start = max(content.find(excerpt), 0)
    end = start + len(excerpt) if excerpt in content else 0
    start, end = _outside_marks(content, start, end)
    return [
        Excerpted(
            content[first : min(start, last)],
            content[max(start, first) : min(end, last)],
            content[max(end, first) : last],
            is_code,
        )
        for first, last, is_code in _blocks(content)
    ]


def _outside_marks(content: str, start: int, end: int) -> tuple[int, int]:
    """A formula or an address can be shown only whole. A block of code can be marked in part."""
    for first, last, is_code in _blocks(content):
        if not is_code:
            grown = whole_marks(content[first:last], start - first, end - first)
            start, end = first + grown[0], first + grown[1]
    return start, end


def _blocks(content: str) -> Iterator[tuple[int, int, bool]]:
    """Where each line of text, and each fenced block without its fences, starts and ends."""
    fence, code_start = "", 0
    for line in re.finditer(r"[^\n]+", content):
        if not fence and _FENCE.match(line[0]):
            fence, code_start = "`" * line[0].count("`"), line.end() + 1
        elif not fence:
            yield line.start(), line.end(), False
        elif line[0] == fence:
            fence = ""
            yield code_start, line.start() - 1, True
    if fence:
        yield code_start, len(content), True
