"""OpenDocument slides (ODP): finds each slide's shapes, where they stand and what they show."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kb.readers.blocks import Reading
from kb.readers.colours import WHITE
from kb.readers.errors import corrupt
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
from kb.readers.office.flow import Item, Paragraph, paragraphs
from kb.readers.office.lines import Look
from kb.readers.office.open_content import DRAWING, Content, Context
from kb.readers.office.open_styles import Counter, Style, points
from kb.readers.office.package import Element, attributes, local_name
from kb.readers.office.shapes import Box, Shape
from kb.readers.omissions import Omissions

_PRESENTATION_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}style-name"
_ON_EVERY_SLIDE = ("footer", "header", "page-number", "date-time")
_UNSEEN = ("none", "printer")
_ROTATION = re.compile(r"rotate ?\((-?\d*\.?\d+)\)")
_TRANSLATION = re.compile(r"translate ?\(([^\s,)]+)[ ,]+([^\s,)]+)\)")
_USUAL_SIZE = 18


def read_odp(data: bytes) -> Reading:
    content = Content(data)
    body = content.root.find("{*}body/{*}presentation")
    if body is None:
        raise corrupt("ODP")
    pages = body.findall("{*}page")
    check_page_count(len(pages))
    return deck_reading(map(_Deck(content).slide, pages), content.omissions)


class _Deck:
    def __init__(self, content: Content) -> None:
        self._content = content
        self._layouts = {
            attributes(layout).get("name"): attributes(layout.find("{*}page-layout-properties"))
            for layout in content.shared.iter("{*}page-layout")
        }
        self._masters = {attributes(m).get("name"): m for m in content.shared.iter("{*}master-page")}
        self._footers = {attributes(f).get("name"): f.text or "" for f in content.root.iter("{*}footer-decl")}
        self._master_lines: dict[Element, list[Item]] = {}
        self._background = ""
        self._painted: list[Box] = []
        layers = map(attributes, content.shared.iter("{*}layer"))
        self._hidden_layers = {layer.get("name") for layer in layers if layer.get("display") in _UNSEEN}

    def slide(self, page: Element) -> Slide:
        stated = attributes(page)
        style = self._content.styles.style("drawing-page", stated.get("style-name"))
        if style.settings.get("visibility") == "hidden":
            return Slide(is_hidden=True)
        master = self._masters.get(stated.get("master-page-name", ""))
        size = self._layouts.get(attributes(master).get("page-layout-name"), {})
        area = Box(0, 0, *(points(size.get(f"page-{side}")) or math.inf for side in ("width", "height")))
        slide = Slide(is_cover=any(attributes(shape).get("class") == "subtitle" for shape in page))
        self._note_colours([each for each in (master, page) if each is not None])
        slide.shapes = list(self._shapes(page, slide, area))
        self._background = ""  # Notes and the master's text are not on it.
        if style.settings.get("display-footer") != "false":
            slide.margins.append(Paragraph(self._footers.get(stated.get("use-footer-name"), "")))
        if master is not None and style.settings.get("background-objects-visible") != "false":
            if master not in self._master_lines:
                shapes = self._shapes([s for s in master if "class" not in attributes(s)], Slide(), area)
                counts = self._content.omissions.counts.copy()
                self._master_lines[master] = [i for s in shapes if not s.is_picture for i in s.items]
                self._content.omissions.counts = counts  # A template's own notes are not missed.
            slide.margins += self._master_lines[master]
        for frame in page.iterfind("{*}notes/{*}frame"):
            if attributes(frame).get("class") == "notes":
                slide.notes += self._items(frame)
        self._content.omissions.add("comment", len(page.findall("{*}annotation")))
        return slide

    def _note_colours(self, pages: list[Element]) -> None:
        self._background = WHITE
        for page in pages:
            style = self._content.styles.style("drawing-page", attributes(page).get("style-name"))
            self._background = style.paper(self._background)
        shapes = (shape for page in pages for shape in page.iterchildren(f"{DRAWING}*"))
        self._painted = [_box(attributes(shape)) for shape in shapes if not self._is_clear(shape)]

    def _is_clear(self, shape: Element) -> bool:
        is_text = local_name(shape) != "g" and shape.find("{*}image") is None
        return is_text and self._style(shape).settings.get("fill") == "none"

    def _style(self, shape: Element) -> Style:
        family = "presentation" if shape.get(_PRESENTATION_STYLE) else "graphic"
        return self._content.styles.style(family, attributes(shape).get("style-name"))

    def _shapes(self, parent: Iterable[Element], slide: Slide, area: Box) -> Iterator[Shape]:
        for element in (child for child in parent if child.tag.startswith(DRAWING)):
            stated = attributes(element)
            box = _box(stated)
            if stated.get("class") in _ON_EVERY_SLIDE or stated.get("placeholder") == "true":
                continue
            if stated.get("display") in _UNSEEN or stated.get("layer", "") in self._hidden_layers:
                _omit(element, HIDDEN_SHAPE, self._content.omissions)
            elif local_name(element) in ("g", "a"):
                yield Shape(box, members=list(self._shapes(element, slide, area)))
            elif is_off_slide(box, area):
                _omit(element, OFF_SLIDE_SHAPE, self._content.omissions)
            elif stated.get("class") == "title" and not slide.title:
                slide.title = " ".join(line.text for line in paragraphs(self._items(element))).strip()
            else:
                items = self._items(element)
                if element.find("{*}image") is None or any(line.text for line in paragraphs(items)):
                    yield Shape(box, items)
                else:
                    slide.has_picture = True
                    yield picture(box, element.findtext("{*}desc") or "")

    def _items(self, shape: Element) -> list[Item]:
        content = self._content
        if local_name(shape) == "control":
            return [Paragraph(content.control_text(shape).strip())]
        style = self._style(shape)
        is_on_background = self._is_clear(shape) and is_clear(_box(attributes(shape)), self._painted)
        look = Look(size=_USUAL_SIZE, paper=self._background if is_on_background else "")
        context = Context(style.applied_to(look), style.list_style, counter=Counter(kinds={}))
        for child in shape.iterchildren("{*}table", "{*}object", "{*}object-ole", "{*}text-box", "{*}image"):
            match local_name(child):
                case "table":
                    return [content.table(child, Context(replace(context.look, paper="")))]
                case "object" | "object-ole":
                    return content.embedded(child)
                case _:
                    return content.items(child, context)
        return content.items(shape.iterchildren("{*}p", "{*}h", "{*}list"), context)


def _omit(shape: Element, noun: str, omissions: Omissions) -> None:
    has_text = any(text.strip() for paragraph in shape.iter("{*}p") for text in paragraph.itertext())
    if has_text or shape.find("{*}object") is not None:
        omissions.add(noun)


def _box(stated: dict[str, str]) -> Box:
    if "x1" in stated:
        xs, ys = ([points(stated.get(axis + end)) for end in "12"] for axis in "xy")
        return Box(min(xs), min(ys), max(xs), max(ys))
    x, y, width, height = (points(stated.get(name)) for name in ("x", "y", "width", "height"))
    transform = stated.get("transform", "")
    angle = float(turned[1]) if (turned := _ROTATION.search(transform)) else 0
    if moved := _TRANSLATION.search(transform):
        x, y = x + points(moved[1]), y + points(moved[2])
    corners = [(across, down) for across in (0, width) for down in (0, height)]
    xs = [x + across * math.cos(angle) + down * math.sin(angle) for across, down in corners]
    ys = [y - across * math.sin(angle) + down * math.cos(angle) for across, down in corners]
    return Box(min(xs), min(ys), max(xs), max(ys))
