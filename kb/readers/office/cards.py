"""Finds the headings in a column or a card of a slide."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from kb.readers.office.flow import Item, Paragraph, Table
from kb.readers.office.shapes import Shape
from kb.readers.office.symbols import BULLET


class Part(NamedTuple):
    """A column or a card, or what stands between them."""

    items: list[Item]
    heading: Paragraph | None = None


def headed(shapes: list[Shape]) -> Iterator[Part]:
    """The text of shapes that are read one after the other, each piece under the heading before it."""
    entries = [
        (item, shape) for shape in shapes for item in shape.items if isinstance(item, Table) or item.text
    ]
    # A large number or an icon beside a card's heading is that heading's label.
    match entries:
        case [(Paragraph() as badge, one), (Paragraph(bold=True, label="") as line, other), *rest] if (
            rest and len(badge.text) <= 2 and one is not other
        ):
            entries = [(replace(line, text=f"{badge.text} {line.text}"), other), *rest]
    part = Part([])
    for index, (item, shape) in enumerate(entries):
        if isinstance(item, Table) or (part.heading and not _is_next_heading(item, part)):
            part.items.append(item)
        elif index + 1 < len(entries) and _heads(item, shape, *entries[index + 1], is_pair=len(entries) == 2):
            yield part
            part = Part([], item)
        elif part.heading:
            yield part
            part = Part([item])
        else:
            part.items.append(item)
    yield part


def _type(item: Item | None) -> tuple[object, ...]:
    return (item.bold, item.size, item.depth, bool(item.label)) if isinstance(item, Paragraph) else ()


def _is_next_heading(line: Paragraph, part: Part) -> bool:
    """It looks like the heading before it, and unlike that one's text. A price in large type does not."""
    return bool(part.items) and _type(part.items[-1]) != _type(line) == _type(part.heading)


def _heads(line: Paragraph, shape: Shape, following: Item, its_shape: Shape, *, is_pair: bool) -> bool:
    is_alone = len(shape.lines) == 1
    if isinstance(following, Table):
        return is_alone and line.could_be_heading
    if line.label == BULLET and (following.depth > line.depth or (is_alone and line.bold)):
        return replace(line, label="").could_be_heading
    if not line.could_be_heading:
        return False
    if (
        (line.bold and not following.bold)
        or line.size > following.size
        or (following.label and not line.label)
    ):
        return True
    return is_alone and (is_pair or line.bold or len(its_shape.lines) > 1)
