"""Slides of any format as blocks: a slide is a page, its title a heading, and its notes follow its text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from core.language.text import one_line
from kb.readers.blocks import Block, Reading
from kb.readers.office.cards import Part
from kb.readers.office.flow import Item, Paragraph, item_blocks, margin_lines, paragraphs
from kb.readers.office.shapes import Box, Shape
from kb.readers.office.slide_layout import arranged, evident_title
from kb.readers.office.symbols import BULLET, MARKS, SQUARE, with_crosses_as_ticks
from kb.readers.omissions import Omissions
from kb.readers.page_ranges import page_ranges

HIDDEN_SHAPE, OFF_SLIDE_SHAPE = "hidden shape", "off-slide shape"
# Comparing more shapes than this with each other would be slow.
_MAX_PAINTED = 200


@dataclass
class Slide:
    title: str = ""
    shapes: list[Shape] = field(default_factory=list)
    notes: list[Item] = field(default_factory=list)
    margins: list[Item] = field(default_factory=list)  # its footer, and the text of its layout and master
    is_cover: bool = False
    is_hidden: bool = False
    has_picture: bool = False


def deck_reading(slides: Iterable[Slide], omissions: Omissions) -> Reading:
    blocks: list[Block] = []
    hidden, without_text = [], []
    said: set[str] = set()
    number = 0
    for number, slide in enumerate(slides, start=1):
        if slide.is_hidden:
            hidden.append(number)
        elif found := _slide_blocks(slide, number):
            # What every slide says is kept for the first.
            said.update(block.text for block in found)
            margins = [line for line in margin_lines(slide.margins) if line not in said]
            said.update(margins)
            blocks += found + [Block("text", line, number) for line in margins]
        elif slide.has_picture:
            without_text.append(number)
    warnings = [*omissions.warnings()]
    if hidden:
        warnings.append(f"Hidden slides were left out ({page_ranges(hidden)}); unhide them to include them.")
    if without_text:
        warnings.append(
            f"Some slides have only pictures ({page_ranges(without_text)}); "
            "add the file as a PDF to have them read by OCR."
        )
    return Reading(with_crosses_as_ticks(blocks), page_count=number, warnings=tuple(warnings))


def is_off_slide(box: Box, slide: Box) -> bool:
    """Authors park drafts beside the slide, where no audience sees them."""
    is_beside = box.left >= slide.right or (box.left < 0 and box.right <= 0)
    return is_beside or box.top >= slide.bottom or (box.top < 0 and box.bottom <= 0)


def is_clear(box: Box, painted: Sequence[Box]) -> bool:
    """Whether only the slide's background is behind a shape. `painted` are where others have a colour."""
    return len(painted) < _MAX_PAINTED and not any(box.meets(other) for other in painted)


def picture(box: Box, description: str) -> Shape:
    # Programs fill in a picture's file name where nobody has described it.
    text = one_line(description)
    return Shape(box, [Paragraph(text)] if " " in text else [], is_picture=True)


def _slide_blocks(slide: Slide, number: int) -> list[Block]:
    if not slide.title and (shape := evident_title(slide.shapes)):
        slide = replace(slide, title=shape.lines[0].text, shapes=[s for s in slide.shapes if s is not shape])
    # Without a heading of its own, a slide would be cited under the title of the one before.
    level = 1 if number == 1 and slide.title and slide.is_cover else 2
    title = Block("heading", one_line(slide.title) or f"Slide {number}", number, level)
    parts = [*arranged(slide.shapes), Part(slide.notes)]
    _settle_squares(list(paragraphs(item for part in parts for item in part.items)))
    body = list(_body(parts, title))
    return [title, *body] if slide.title or body else []


def _settle_squares(lines: list[Paragraph]) -> None:
    """PowerPoint offers a shadowed square as an ordinary bullet, so it is a box only beside a marked item."""
    if not any(line.label in MARKS for line in lines):
        for line in lines:
            line.label = line.label.replace(SQUARE, BULLET)


def _body(parts: list[Part], title: Block) -> Iterator[Block]:
    is_under_card = False
    for part in parts:
        blocks = list(item_blocks(part.items, title.page))
        heading = one_line(part.heading.shown).removeprefix("- ") if part.heading else ""
        if heading and len(blocks) == 1 and blocks[0].kind == "text":
            # In one piece, either half can answer a question about the other: "9 March: Kick-off".
            text = blocks[0].text.removeprefix("- ")
            joint = " " if heading[-1] in ":?" else ": "
            blocks, heading = [replace(blocks[0], text=heading + joint + text)], ""
        if heading:
            yield Block("heading", heading, title.page, 3)
            is_under_card = True
        elif blocks and is_under_card:
            yield title  # or what follows the cards would belong to the last of them
            is_under_card = False
        yield from blocks
