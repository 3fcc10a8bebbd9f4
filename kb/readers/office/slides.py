"""PowerPoint (PPTX): finds each slide's shapes, where they stand and what they show."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from io import BytesIO
from itertools import pairwise
from typing import Any

from pptx import Presentation

from kb.readers.blocks import Reading
from kb.readers.colours import blends
from kb.readers.limits import check_page_count
from kb.readers.office.deck import (
    HIDDEN_SHAPE,
    OFF_SLIDE_SHAPE,
    Slide,
    deck_reading,
    is_clear,
    is_off_slide,
    picture,
)
from kb.readers.office.drawing_text import ON, UNITS_PER_POINT, A, R, body_paragraphs, diagram_cards
from kb.readers.office.flow import PAGE_NUMBER, Cell, Item, Paragraph, Table
from kb.readers.office.package import Element, attributes, children, local_name, parse, whole_number
from kb.readers.office.shapes import Box, Shape
from kb.readers.office.slide_colours import Palette
from kb.readers.omissions import Omissions

_P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_PLACEHOLDER = f"*/{_P}nvPr/{_P}ph"
_UNITS_PER_DEGREE = 60_000
_SHAPES = ("sp", "pic", "grpSp", "graphicFrame")
_TITLES = ("title", "ctrTitle")
_ON_EVERY_SLIDE = ("ftr", "sldNum", "dt", "hdr")
# Most decks have one theme for all their slides.
_theme = lru_cache(maxsize=1)(parse)


def read_pptx(data: bytes) -> Reading:
    deck = Presentation(BytesIO(data))
    slides = deck.slides
    check_page_count(len(slides))
    width, height = (
        (length or float("inf")) / UNITS_PER_POINT for length in (deck.slide_width, deck.slide_height)
    )
    omissions = Omissions()
    return deck_reading(
        (_SlideReader(s, Box(0, 0, width, height), omissions).read() for s in slides), omissions
    )


class _SlideReader:
    def __init__(self, source: Any, area: Box, omissions: Omissions) -> None:
        self._source = source
        self._area = area
        self._omissions = omissions
        self._links = _links(source.part)
        self._slide = Slide()

    def read(self) -> Slide:
        source = self._source
        if source.element.get("show") in ("0", "false"):
            return Slide(is_hidden=True)
        self._slide.shapes = list(self._shapes(source.element.find(f"{_P}cSld/{_P}spTree"), lambda box: box))
        self._slide.margins = [line for body in self._margins() for line in self._margin_text(body)]
        if source.has_notes_slide and (notes := source.notes_slide.notes_placeholder) is not None:
            for body in notes.element.iterfind(f"{_P}txBody"):
                self._slide.notes += body_paragraphs(body, (), _links(notes.part), self._omissions)
        for relation in source.part.rels.values():
            if relation.reltype.endswith("/comments") and not relation.is_external:
                self._omissions.add("comment", len(parse(relation.target_part.blob)))
        return self._slide

    def _margins(self) -> Iterator[Element]:
        """The footer, and what the layout and the master show besides their placeholders."""
        for shape, own in _placeholders(self._source):
            if own.get("type") == "ftr":
                yield from shape.iterfind(f"{_P}txBody")
        for page, behind in pairwise(self._pages):
            if page.get("showMasterSp") in ("0", "false"):
                return
            for shape in behind.iterfind(f"{_P}cSld/{_P}spTree/{_P}sp"):
                is_hidden = attributes(shape.find(f"*/{_P}cNvPr")).get("hidden") in ON
                is_shown = not is_hidden and not is_off_slide(_box(_frame(shape)), self._area)
                if is_shown and shape.find(_PLACEHOLDER) is None:
                    yield from shape.iterfind(f"{_P}txBody")

    def _margin_text(self, body: Element) -> list[Paragraph]:
        lines = body_paragraphs(body, (), {}, Omissions())
        return [replace(line, text=line.text.replace("‹#›", PAGE_NUMBER)) for line in lines]

    @cached_property
    def _pages(self) -> list[Element]:
        try:
            layout = self._source.slide_layout
            return [self._source.element, layout.element, layout.slide_master.element]
        except KeyError:  # Some programs write slides that have no layout.
            return [self._source.element]

    @cached_property
    def _palette(self) -> Palette:
        relations = self._source.slide_layout.slide_master.part.rels.values() if self._pages[1:] else ()
        themes = (each.target_part.blob for each in relations if each.reltype.endswith("/theme"))
        return Palette(self._pages, _theme(next(themes, b"<missing/>")))

    @cached_property
    def _painted(self) -> list[Box]:
        """Where a shape or a picture may give text another background than the slide's."""
        boxes = []
        for page in self._pages:
            for shape in children(page.find(f"{_P}cSld/{_P}spTree")):
                shapes = [shape, *self._models(shape)] if page is self._pages[0] else [shape]
                if local_name(shape) in _SHAPES and self._palette.of_shape(shapes) is not None:
                    boxes.append(_box(_first_frame(shapes)))
        return boxes

    def _blends_in(self, shapes: list[Element], box: Box, fill: Element) -> bool:
        ink, paper = self._palette.colour(fill), self._palette.of_shape(shapes)
        if paper is not None:
            return blends(ink, paper)
        return blends(ink, self._palette.background()) and is_clear(box, self._painted)

    def _shapes(self, parent: Element, placed: Callable[[Box], Box]) -> Iterator[Shape]:
        for element in children(parent):
            kind = local_name(element)
            role = attributes(element.find(_PLACEHOLDER)).get("type")
            if kind not in _SHAPES or role in _ON_EVERY_SLIDE:
                continue
            models = self._models(element)
            frame = _first_frame([element, *models])
            box = placed(_box(frame))
            names = attributes(element.find(f"*/{_P}cNvPr"))
            if names.get("hidden") in ON:
                self._omit(element, HIDDEN_SHAPE)
            elif kind == "grpSp":
                yield Shape(box, members=list(self._shapes(element, _inside_group(frame, placed))))
            elif is_off_slide(box, self._area):
                self._omit(element, OFF_SLIDE_SHAPE)
            elif kind == "graphicFrame":
                yield self._graphic(element, box, names.get("descr", ""))
            elif kind == "pic":
                self._slide.has_picture = True
                yield picture(box, names.get("descr", ""))
            else:
                blends_in = partial(self._blends_in, [element, *models], box)
                lines = self._text(element.find(f"{_P}txBody"), self._list_styles(role, models), blends_in)
                if role in _TITLES and not self._slide.title:
                    self._slide.title = " ".join(line.text for line in lines).strip()
                    self._slide.is_cover = role == "ctrTitle"
                else:
                    yield Shape(box, [*lines])

    def _omit(self, element: Element, noun: str) -> None:
        has_text = any((text.text or "").strip() for text in element.iter("{*}t"))
        if has_text or next(element.iter(f"{_P}graphicFrame"), None) is not None:
            self._omissions.add(noun)

    def _models(self, element: Element) -> list[Element]:
        """The shapes of the layout and of the master that a placeholder takes its place and its look from."""
        own = element.find(_PLACEHOLDER)
        if own is None:
            return []
        layout = self._source.slide_layout
        in_layout = [s for s, found in _placeholders(layout) if found.get("idx", "0") == own.get("idx", "0")]
        role = own.get("type")
        general = "title" if role in _TITLES else "body"
        in_master = [s for s, found in _placeholders(layout.slide_master) if found.get("type") == general]
        return in_layout[:1] + in_master[:1]

    def _list_styles(self, role: str | None, models: list[Element]) -> list[Element]:
        if not models:
            return []
        general = f"{_P}txStyles/{_P}{'titleStyle' if role in _TITLES else 'bodyStyle'}"
        master = self._source.slide_layout.slide_master.element
        return [*(model.find(f"{_P}txBody/{A}lstStyle") for model in models), master.find(general)]

    def _text(
        self, body: Element, inherited: list[Element], blends_in: Callable[[Element], bool] | None = None
    ) -> list[Paragraph]:
        return (
            [] if body is None else body_paragraphs(body, inherited, self._links, self._omissions, blends_in)
        )

    def _graphic(self, frame: Element, box: Box, description: str) -> Shape:
        for content in frame.iterfind(f"{A}graphic/{A}graphicData/*"):
            match local_name(content):
                case "tbl":
                    return Shape(box, [self._table(content)])
                case "relIds":
                    model = parse(self._source.part.related_part(content.get(f"{R}dm")).blob)
                    return Shape(box, cards=diagram_cards(model, self._omissions))
                case "chart":
                    return Shape(box, self._chart(self._source.part.related_part(content.get(f"{R}id"))))
        self._omissions.add("embedded object")
        return picture(box, description)

    def _table(self, table: Element) -> Table:
        rows = [
            [
                Cell(
                    column,
                    [*self._text(cell.find(f"{A}txBody"), [])],
                    max(whole_number(cell.get("gridSpan")), 1),
                    max(whole_number(cell.get("rowSpan")), 1),
                )
                for column, cell in enumerate(row.iterfind(f"{A}tc"))
                if cell.get("hMerge") not in ON and cell.get("vMerge") not in ON
            ]
            for row in table.iterfind(f"{A}tr")
        ]
        # Every new table has this switched on, so it is a hint and no more.
        return Table(rows, has_styled_top=attributes(table.find(f"{A}tblPr")).get("firstRow") in ON)

    def _chart(self, part: Any) -> list[Item]:
        try:
            chart = part.chart
            plots = [([*plot.categories], [(s.name, s.values) for s in plot.series]) for plot in chart.plots]
        except (AttributeError, NotImplementedError, ValueError):
            self._omissions.add("chart")  # python-pptx does not know every type
            return []
        items: list[Item] = [Paragraph(chart.chart_title.text_frame.text)] if chart.has_title else []
        for categories, series in plots:
            columns = [["", *categories]]
            columns += [
                [name, *("" if v is None else f"{v:.15g}" for v in values)] for name, values in series
            ]
            rows = zip(*columns, strict=False)
            items.append(Table([[Cell(i, [Paragraph(t)]) for i, t in enumerate(row)] for row in rows], 1))
        return items


def _links(part: Any) -> dict[str, str]:
    return {name: relation.target_ref for name, relation in part.rels.items() if relation.is_external}


def _placeholders(page: Any) -> Iterator[tuple[Element, Element]]:
    return ((found.getparent().getparent().getparent(), found) for found in page.element.iter(f"{_P}ph"))


def _frame(shape: Element) -> Element:
    own = shape.find(f"{_P}xfrm")
    return shape.find(f"*/{A}xfrm") if own is None else own


def _first_frame(shapes: list[Element]) -> Element:
    return next((frame for shape in shapes if (frame := _frame(shape)) is not None), None)


def _box(frame: Element, corner: str = "off", size: str = "ext") -> Box:
    if frame is None:
        return Box()
    stated = attributes(frame.find(A + corner)) | attributes(frame.find(A + size))
    x, y, width, height = (whole_number(stated.get(n)) / UNITS_PER_POINT for n in ("x", "y", "cx", "cy"))
    if corner == "off" and 45 < whole_number(frame.get("rot")) / _UNITS_PER_DEGREE % 180 < 135:
        x, y, width, height = x + (width - height) / 2, y + (height - width) / 2, height, width
    return Box(x, y, x + width, y + height)


def _inside_group(frame: Element, placed: Callable[[Box], Box]) -> Callable[[Box], Box]:
    """A group's members keep their old coordinates when the group is moved or stretched."""
    outer, inner = _box(frame), _box(frame, "chOff", "chExt")
    across = outer.width / inner.width if inner.width else 1
    down = outer.height / inner.height if inner.height else 1

    def moved(box: Box) -> Box:
        left, top = outer.left + (box.left - inner.left) * across, outer.top + (box.top - inner.top) * down
        return placed(Box(left, top, left + box.width * across, top + box.height * down))

    return moved
