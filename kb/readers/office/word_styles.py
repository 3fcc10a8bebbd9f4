"""The formatting of a Word file's text, which each style takes over from the one that it is based on."""

from dataclasses import dataclass, field

from kb.readers.colours import WHITE, hex_colour
from kb.readers.office.lines import Look
from kb.readers.office.package import Element, local_name, whole_number

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VALUE = f"{W}val"
OFF = ("0", "false", "off")

_SHIFTS = {"superscript": 1, "subscript": -1}
_TOGGLES = ("b", "strike", "dstrike", "vanish")
# With these, letters show whatever their colour.
_EFFECTS = frozenset({"outline", "shadow", "emboss", "imprint", "glow", "textOutline", "textFill"})
# In half-points. Text is moved by less than this only to line it up.
_LEAST_SHIFT = 6


@dataclass
class Style:
    name: str = ""
    run: dict[str, str] = field(default_factory=dict)
    paragraph: dict[str, str] = field(default_factory=dict)
    sets_off_first_row: bool = False
    has_shading: bool = False


def value(parent: Element, name: str) -> str | None:
    """Of a child such as <w:jc w:val="left"/>. A switch that is present without a value is on."""
    child = None if parent is None else parent.find(W + name)
    return None if child is None else str(child.get(VALUE, "1"))


def is_on(parent: Element, name: str) -> bool:
    return value(parent, name) not in (None, *OFF)


def run_settings(properties: Element) -> dict[str, str]:
    found: dict[str, str] = {}
    for child in () if properties is None else properties:
        if child.tag == f"{W}shd":
            found |= _shading(child)
        elif child.tag != f"{W}rFonts":
            found[local_name(child)] = child.get(VALUE, "1")
        elif font := child.get(f"{W}ascii") or child.get(f"{W}asciiTheme") or child.get(f"{W}hAnsi"):
            found["font"] = font
    return found


def paragraph_settings(properties: Element) -> dict[str, str]:
    found = {}
    for child in () if properties is None else properties:
        for setting in child if child.tag == f"{W}numPr" else [child]:
            found[local_name(setting)] = setting.get(VALUE, "1")
        if child.tag == f"{W}shd":
            found |= _shading(child)
    return found


def paper_of(properties: Element, behind: str) -> str:
    """The colour of a cell, a table or the like, where `behind` is that of what it lies on."""
    shading = None if properties is None else properties.find(f"{W}shd")
    return behind if shading is None else _shading(shading).get("paper", behind)


def _shading(element: Element) -> dict[str, str]:
    if element.get(VALUE, "clear") not in ("clear", "nil"):
        return {"paper": ""}  # a pattern of two colours
    fill = hex_colour(element.get(f"{W}fill"))
    return {"paper": fill} if fill or element.get(f"{W}themeFill") else {}


def _marker(settings: dict[str, str]) -> str:
    """Black on black is how people strike a secret out."""
    return {"black": "000000", "white": WHITE}.get(settings["highlight"], "")


class Styles:
    def __init__(self, root: Element) -> None:
        self._elements = {style.get(f"{W}styleId"): style for style in root.iterfind(f"{W}style")}
        self._resolved: dict[str | None, Style] = {None: Style()}
        self._looks: dict[tuple[object, ...], Look] = {}
        self._defaults = run_settings(root.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        usual = (
            style_id
            for style_id, style in self._elements.items()
            if style.get(f"{W}type") == "paragraph" and style.get(f"{W}default", "0") not in OFF
        )
        self.usual_id: str = next(usual, "")

    def style(self, style_id: str | None) -> Style:
        if style_id not in self._resolved:
            self._resolved[style_id] = Style()  # which ends a circle of styles based on each other
            if (element := self._elements.get(style_id)) is not None:
                base = self.style(value(element, "basedOn"))
                first_row = element.find(f"{W}tblStylePr[@{W}type='firstRow']")
                self._resolved[style_id] = Style(
                    value(element, "name") or "",
                    base.run | run_settings(element.find(f"{W}rPr")),
                    base.paragraph | paragraph_settings(element.find(f"{W}pPr")),
                    base.sets_off_first_row or first_row is not None,
                    base.has_shading or element.find(f".//{W}shd") is not None,
                )
        return self._resolved[style_id]

    def look(self, paragraph_style: str, properties: Element, paper: str = "", *, deleted: bool) -> Look:
        direct = run_settings(properties)
        key = (paragraph_style, paper, deleted, *direct.items())
        if key not in self._looks:
            self._looks[key] = self._look(paragraph_style, direct, paper, deleted=deleted)
        return self._looks[key]

    def _look(self, paragraph_style: str, direct: dict[str, str], paper: str, *, deleted: bool) -> Look:
        outer, inner = self.style(paragraph_style).run, self.style(direct.get("rStyle")).run
        found = self._defaults | outer | inner
        for name in _TOGGLES:
            # Where both of a run's styles turn one of these on, Word turns it off.
            states = [style.get(name, "0") not in OFF for style in (outer, inner)]
            if any(states):
                found[name] = "0" if all(states) and name != "dstrike" else "1"
        found |= direct
        on = {name for name, setting in found.items() if setting not in OFF}
        moved = whole_number(found.get("position"))
        is_smaller = whole_number(found.get("sz")) < whole_number((self._defaults | outer).get("sz"), 20)
        return Look(
            bold="b" in on,
            struck="strike" in on or "dstrike" in on,
            hidden="vanish" in on,
            deleted=deleted or "del" in on or "moveFrom" in on,
            shift=_SHIFTS.get(
                found.get("vertAlign", ""), moved * (is_smaller and abs(moved) >= _LEAST_SHIFT)
            ),
            font=found.get("font", ""),
            ink="" if on & _EFFECTS else hex_colour(found.get("color")),
            paper=found.get("paper", paper) if found.get("highlight", "none") == "none" else _marker(found),
        )
