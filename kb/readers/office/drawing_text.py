"""Text as PowerPoint and SmartArt store it (DrawingML), with its bullets and automatic numbers."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from kb.readers.colours import WHITE
from kb.readers.office.equations import equation_text
from kb.readers.office.flow import Paragraph
from kb.readers.office.lines import Line, Look
from kb.readers.office.numerals import numeral
from kb.readers.office.package import Element, children, local_name, whole_number
from kb.readers.office.symbols import BULLET, bullet, shown
from kb.readers.omissions import Omissions

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
UNITS_PER_POINT = 12_700
ON = ("1", "true")

_BULLETS = (f"{A}buNone", f"{A}buAutoNum", f"{A}buChar", f"{A}buBlip")
_SCHEME = re.compile(r"(.*?)(ParenBoth|ParenR|Period|Plain|Minus|)")
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "thaiAlpha": "thaiLetters",
    "thaiNum": "thaiNumbers",
    "hindiNum": "hindiNumbers",
    "hebrew2": "hebrew2",
    **dict.fromkeys(("circleNumDb", "circleNumWdBlack", "circleNumWdWhite"), "decimalEnclosedCircle"),
    **dict.fromkeys(("ea1Chs", "ea1Cht", "ea1JpnChsDb", "ea1JpnKor"), "chineseCounting"),
    "arabic1": "arabicAlpha",
    "arabic2": "arabicAbjad",
    "arabicDb": "decimalFullWidth",
}


def body_paragraphs(
    body: Element,
    inherited: Sequence[Element],
    links: Mapping[str, str],
    omissions: Omissions,
    blends_in: Callable[[Element], bool] | None = None,
) -> list[Paragraph]:
    """`inherited` holds the list styles of the layout and the master, the nearest first.

    `blends_in` tells whether a run's fill is the colour behind it.
    """
    styles = [style for style in (body.find(f"{A}lstStyle"), *inherited) if style is not None]
    counts: dict[int, tuple[object, int]] = {}
    found = []
    for element in body.iterfind(f"{A}p"):
        own = element.find(f"{A}pPr")
        depth = 0 if own is None else min(max(whole_number(own.get("lvl")), 0), 8)
        levels = [s for s in (own, *(s.find(f"{A}lvl{depth + 1}pPr") for s in styles)) if s is not None]
        paragraph = _line(element, levels, links, omissions, blends_in).paragraph()
        if not paragraph.text and not paragraph.lost_text:
            continue
        paragraph.depth = depth
        found.append(paragraph)
        mark = _first(levels, *_BULLETS)
        kind = "buNone" if mark is None else local_name(mark)
        # Whatever is not numbered ends the list at its depth, and any item ends the lists inside it.
        counts = {d: count for d, count in counts.items() if d < depth + (kind == "buAutoNum")}
        if kind == "buAutoNum":
            paragraph.label = _next_number(mark, counts, depth)
        elif kind == "buChar":
            font = _first(levels, f"{A}buFont", f"{A}buFontTx")
            paragraph.label = bullet(mark.get("char", ""), "" if font is None else font.get("typeface", ""))
        elif kind == "buBlip":
            paragraph.label = BULLET
    return found


def diagram_cards(model: Element, omissions: Omissions) -> list[list[Paragraph]]:
    """SmartArt is a tree, stored in any order. Each node with branches heads a list of them."""
    texts, roots = {}, []
    for point in model.iterfind("{*}ptLst/{*}pt"):
        if point.get("type") == "doc":
            roots.append(point.get("modelId"))
        elif point.get("type", "node") in ("node", "asst"):
            lines = [p for body in point.iterfind("{*}t") for p in body_paragraphs(body, (), {}, omissions)]
            texts[point.get("modelId")] = " ".join(filter(None, (line.text for line in lines)))
    branches: dict[str, list[str]] = {}
    placed = set(roots)
    for link in sorted(model.iterfind("{*}cxnLst/{*}cxn"), key=lambda c: whole_number(c.get("srcOrd"))):
        if (
            link.get("type", "parOf") == "parOf"
            and (node := link.get("destId")) in texts
            and node not in placed
        ):
            branches.setdefault(link.get("srcId"), []).append(node)
            placed.add(node)

    def cards(node: str) -> Iterator[list[Paragraph]]:
        below = [Paragraph(texts[b], BULLET) for b in branches.get(node, ()) if texts[b]]
        if below:
            yield [Paragraph(texts[node], bold=True), *below]
        for branch in branches.get(node, ()):
            yield from cards(branch)

    tops = [node for root in roots for node in branches.get(root, ())]
    tops += [node for node in texts if node not in placed]
    return [card for top in tops for card in [*cards(top)] or [[Paragraph(texts[top], BULLET)]]]


def _first(parents: Sequence[Element], *tags: str) -> Element:
    return next((child for parent in parents for child in parent.iterchildren(*tags)), None)


def _next_number(mark: Element, counts: dict[int, tuple[object, int]], depth: int) -> str:
    scheme, start = mark.get("type", "arabicPeriod"), whole_number(mark.get("startAt"), 1)
    series, last = counts.get(depth, (None, 0))
    number = last + 1 if series == (scheme, start) else start
    counts[depth] = ((scheme, start), number)
    style, punctuation = parts.groups() if (parts := _SCHEME.fullmatch(scheme)) else ("", "Period")
    return _PUNCTUATION.get(punctuation, "{}").format(numeral(number, _NUMERALS.get(style, "decimal")))


def _line(
    paragraph: Element,
    levels: list[Element],
    links: Mapping[str, str],
    omissions: Omissions,
    blends_in: Callable[[Element], bool] | None,
) -> Line:
    line = Line(omissions)
    defaults = [found for level in levels if (found := level.find(f"{A}defRPr")) is not None]
    target, start = "", 0

    def math_run(run: Element) -> str:
        text, look = "".join(t.text or "" for t in run.iterfind("{*}t")), _look(run, defaults)
        if look.omission:
            line.add(text, look)
        return "" if look.omission else text

    for run in children(paragraph):
        click = run.find(f"{A}rPr/{A}hlinkClick")
        if (address := "" if click is None else links.get(click.get(f"{R}id"), "")) != target:
            line.end_link(start, target)
            target, start = address, len(line.pieces)
        match local_name(run):
            case "r" | "fld":
                look = _look(run, defaults)
                if (fill := _plain_fill(run)) is not None and (
                    _is_see_through(fill) or (blends_in and blends_in(fill))
                ):
                    look = replace(look, ink=WHITE, paper=WHITE)
                _add_run(line, run, look)
            case "br":
                line.add_mark("\n", Look())
            case "m" | "oMath" | "oMathPara":
                line.add("".join(equation_text(e, math_run) + " " for e in run.iter("{*}oMath")), Look())
    line.end_link(start, target)
    return line


def _plain_fill(run: Element) -> Element:
    """The run's own, unless an outline, a shadow, a highlight or a link shows it whatever its colour."""
    effects = (f"{A}ln/{A}solidFill", f"{A}effectLst/*", f"{A}highlight", f"{A}hlinkClick")
    fill = run.find(f"{A}rPr/{A}solidFill")
    return None if fill is None or any(run.find(f"{A}rPr/{e}") is not None for e in effects) else fill


def _is_see_through(fill: Element) -> bool:
    return fill.find(f"*/{A}alpha[@val='0']") is not None


def _add_run(line: Line, run: Element, look: Look) -> None:
    text = run.findtext(f"{A}t") or ""
    if (symbols := run.find(f"{A}rPr/{A}sym")) is not None:
        # This font applies only to the characters that were inserted as symbols.
        text = re.sub("[\uf000-\uf0ff]", lambda found: shown(found[0], symbols.get("typeface", "")), text)
    line.add(text, look)


def _look(run: Element, defaults: list[Element]) -> Look:
    sources = [*run.iterfind(f"{A}rPr"), *defaults]
    settings = {name: setting for source in reversed(sources) for name, setting in source.items()}
    fill = _first(sources, f"{A}noFill", f"{A}solidFill", f"{A}gradFill")
    font = _first(sources, f"{A}latin")
    return Look(
        bold=settings.get("b") in ON,
        struck=settings.get("strike", "noStrike") != "noStrike",
        hidden=fill is not None
        and fill.tag == f"{A}noFill"
        and run.find(f"{A}rPr/{A}ln/{A}solidFill") is None,
        shift=whole_number(settings.get("baseline", "").removesuffix("%")),
        size=whole_number(settings.get("sz"), 1800) / 100,
        font="" if font is None else font.get("typeface", ""),
    )
