"""PowerPoint: a slide is a page, its title a heading, and the speaker's notes follow its text."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape
from pptx.slide import Slide

from core.language.text import one_line
from kb.readers.blocks import Block, Reading
from kb.readers.limits import check_page_count
from kb.readers.page_ranges import page_ranges
from kb.readers.tables import table_blocks

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_ON_EVERY_SLIDE = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)


def read_pptx(data: bytes) -> Reading:
    slides = Presentation(BytesIO(data)).slides
    check_page_count(len(slides))
    blocks: list[Block] = []
    hidden, without_text = [], []
    for number, slide in enumerate(slides, start=1):
        if slide.element.get("show") in ("0", "false"):
            hidden.append(number)
        elif found := _slide_blocks(slide, number):
            blocks += found
        elif slide.element.xpath(".//p:pic"):
            without_text.append(number)
    warnings = []
    if hidden:
        warnings.append(f"Hidden slides were left out ({page_ranges(hidden)}); unhide them to include them.")
    if without_text:
        warnings.append(
            f"Some slides have only pictures ({page_ranges(without_text)}); "
            "add the file as a PDF to have them read by OCR."
        )
    return Reading(blocks, page_count=len(slides), warnings=tuple(warnings))


def _slide_blocks(slide: Slide, number: int) -> list[Block]:
    title_shape: Any = slide.shapes.title
    title = one_line(title_shape.text_frame.text) if title_shape and title_shape.has_text_frame else ""
    shapes = (shape for shape in _in_reading_order(slide.shapes) if not title or shape != title_shape)
    body = [block for shape in shapes for block in _shape_blocks(shape, number)]
    body += [Block("text", text, number) for text in _other_text(slide)]
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
        body += _paragraphs(notes, number, bulleted=False)
    if not title and not body:
        return []
    is_cover = number == 1 and title and _role(title_shape) == PP_PLACEHOLDER.CENTER_TITLE
    # Without a heading of its own, a slide would be cited under the title of the one before.
    return [Block("heading", title or f"Slide {number}", number, 1 if is_cover else 2), *body]


def _in_reading_order(shapes: Iterable[Any]) -> Iterator[Any]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        yield from _in_reading_order(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _role(shape: Any) -> PP_PLACEHOLDER | None:
    return shape.placeholder_format.type if shape.is_placeholder else None


def _shape_blocks(shape: Any, number: int) -> Iterable[Block]:
    if _role(shape) in _ON_EVERY_SLIDE:
        return []
    if shape.has_text_frame:
        return _paragraphs(shape.text_frame, number, bulleted=_role(shape) in _BULLETED)
    if getattr(shape, "has_table", False):
        return table_blocks(_grid(shape.table), number, 1 if shape.table.first_row else None)
    if getattr(shape, "has_chart", False):
        return _chart_blocks(shape.chart, number)
    # Programs fill in a picture's file name where nobody has described it.
    descriptions = shape.element.xpath(".//p:cNvPr/@descr")
    return [Block("text", one_line(text), number) for text in descriptions if " " in text.strip()]


def _paragraphs(frame: Any, number: int, *, bulleted: bool) -> Iterator[Block]:
    counted = 0
    for paragraph in frame.paragraphs:
        # A vertical tab is a line break inside a paragraph.
        text = "\n".join(filter(None, map(one_line, paragraph.text.split("\v"))))
        if not text:
            continue
        for link in dict.fromkeys(run.hyperlink.address or "" for run in paragraph.runs):
            if link.startswith(("http://", "https://")) and link.rstrip("/") not in text:
                text += f" ({link})"
        marks = {mark.tag.removeprefix(_DRAWING) for mark in paragraph._p.iterfind(f"{_DRAWING}pPr/*")}
        if "buAutoNum" in marks:
            counted += 1
            text = f"{counted}. {text}"
        elif "buChar" in marks or (bulleted and "buNone" not in marks):
            text = f"- {text}"
        yield Block("text", text, number)


def _grid(table: Any) -> list[list[str]]:
    rows = [list(row.cells) for row in table.rows]
    grid = [[cell.text for cell in row] for row in rows]
    for top, row in enumerate(rows):
        for left, cell in enumerate(row):
            if cell.is_merge_origin:
                for covered in grid[top : top + cell.span_height]:
                    across = len(covered[left : left + cell.span_width])
                    covered[left : left + across] = [cell.text] * across
    return grid


def _chart_blocks(chart: Any, number: int) -> Iterator[Block]:
    if chart.has_title:
        yield Block("text", one_line(chart.chart_title.text_frame.text), number)
    try:
        plots = [(list(plot.categories), [(s.name, s.values) for s in plot.series]) for plot in chart.plots]
    except (NotImplementedError, ValueError):
        return  # python-pptx does not know every type of chart
    for categories, series in plots:
        columns = [["", *categories]]
        columns += [[name, *("" if v is None else f"{v:.15g}" for v in values)] for name, values in series]
        yield from table_blocks(list(zip(*columns, strict=False)), number, header_rows=1)


def _other_text(slide: Slide) -> Iterator[str]:
    """python-pptx has no shape for SmartArt, nor for a text box that holds an equation."""
    roots = slide.element.xpath(".//*[local-name()='AlternateContent']/*[local-name()='Choice']")
    for relation in slide.part.rels.values():
        if relation.reltype.endswith("/diagramData"):
            roots.append(ElementTree.fromstring(relation.target_part.blob))
    for paragraph in (paragraph for root in roots for paragraph in root.iter(f"{_DRAWING}p")):
        if text := one_line("".join(run.text or "" for run in paragraph.iterfind(".//{*}t"))):
            yield text
