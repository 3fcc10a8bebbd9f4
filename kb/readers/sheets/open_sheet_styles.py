"""The styles of an OpenDocument spreadsheet, as far as they change what a cell says."""

import re
from dataclasses import replace
from typing import Any

from kb.readers.colours import hex_colour
from kb.readers.sheets.cell_text import Font

_NAMESPACE = "{{urn:oasis:names:tc:opendocument:xmlns:{}:1.0}}"
OFFICE, TABLE, TEXT, DRAW, FORM, _STYLE, _NUMBER, _FO = map(
    _NAMESPACE.format,
    ("office", "table", "text", "drawing", "form", "style", "datastyle", "xsl-fo-compatible"),
)
# Each part of a date, short and long, in Excel's letters.
_DATE_UNITS = {
    f"{_NUMBER}year": ("yy", "yyyy"),
    f"{_NUMBER}month": ("m", "mm"),
    f"{_NUMBER}day": ("d", "dd"),
    f"{_NUMBER}day-of-week": ("ddd", "dddd"),
    f"{_NUMBER}hours": ("h", "hh"),
    f"{_NUMBER}seconds": ("s", "ss"),
}
_LINE_THROUGH = (f"{_STYLE}text-line-through-style", f"{_STYLE}text-line-through-type")
_NO_SIZE = re.compile(r"0(?:\.0*)?[a-z]+|0\.0[0-4]\d*cm|0\.0[01]\d*in")


class Styles:
    def __init__(self) -> None:
        self._properties: dict[tuple[str | None, str | None], dict[str, str]] = {}
        self._date_units: dict[str | None, frozenset[str]] = {}
        self._fonts: dict[tuple[str, str, Font], Font] = {}
        self._hiding: set[str] = set()

    def add(self, container: Any) -> None:
        for node in container.iterchildren(f"{_STYLE}style"):
            own = {name: value for part in (node, *node) for name, value in part.items()}
            name = own.get(f"{_STYLE}name", "")
            # Each can be said in two ways, and either has to override the parent style's.
            if typeface := own.get(f"{_FO}font-family") or own.get(f"{_STYLE}font-name"):
                own["typeface"] = typeface.strip("'")
            if f"{_FO}color" in own:
                own.setdefault(f"{_STYLE}use-window-font-color", "false")
            if lines := [own[key] for key in _LINE_THROUGH if key in own]:
                own["line-through"] = "none" if "none" in lines else "solid"
            self._properties[name, own.get(f"{_STYLE}family")] = own
            size = own.get(f"{_STYLE}row-height") or own.get(f"{_STYLE}column-width", "")
            is_flat = _NO_SIZE.fullmatch(size) and own.get(f"{_STYLE}use-optimal-row-height") != "true"
            if is_flat or own.get(f"{TABLE}display") == "false":
                self._hiding.add(name)
        for node in container.iterchildren(f"{_NUMBER}date-style"):
            self._date_units[node.get(f"{_STYLE}name")] = frozenset(
                "mm" * (part.get(f"{_NUMBER}textual") == "true")
                + _DATE_UNITS[part.tag][part.get(f"{_NUMBER}style") == "long"]
                for part in node.iterchildren(*_DATE_UNITS)
            )

    def hides(self, name: str | None) -> bool:
        """Of a sheet's, row's or column's style."""
        return name in self._hiding

    def has_format(self, name: str | None) -> bool:
        return f"{_STYLE}data-style-name" in self._inherited(name, "table-cell")

    def date_units(self, name: str | None) -> frozenset[str]:
        data_style = self._inherited(name, "table-cell").get(f"{_STYLE}data-style-name")
        return self._date_units.get(data_style, frozenset())

    def font(self, name: str | None, family: str, outer: Font) -> Font:
        if name is None:
            return outer
        if (key := (name, family, outer)) not in self._fonts:
            self._fonts[key] = _font(self._inherited(name, family), outer)
        return self._fonts[key]

    def _inherited(self, name: str | None, family: str) -> dict[str, str]:
        properties: dict[str, str] = {}
        seen = set()
        while name not in seen and (own := self._properties.get((name, family))):
            seen.add(name)
            properties, name = own | properties, own.get(f"{_STYLE}parent-style-name")
        return properties


def _font(properties: dict[str, str], font: Font) -> Font:
    if name := properties.get("typeface"):
        font = replace(font, name=name)
    if weight := properties.get(f"{_FO}font-weight"):
        font = replace(font, bold=weight in ("bold", "600", "700", "800", "900"))
    if line := properties.get("line-through"):
        font = replace(font, struck=line != "none")
    if position := properties.get(f"{_STYLE}text-position", "").partition(" ")[0]:
        height = {"super": 1.0, "sub": -1.0}.get(position) or float(position.rstrip("%"))
        font = replace(font, shift=(height > 0) - (height < 0))
    if colour := properties.get(f"{_FO}color"):
        is_automatic = properties.get(f"{_STYLE}use-window-font-color") == "true"
        font = replace(font, ink="" if is_automatic else hex_colour(colour))
    if fill := hex_colour(properties.get(f"{_FO}background-color")):
        font = replace(font, fill=fill)
    if f"{_STYLE}apply-style-name" in properties:  # on a condition
        font = replace(font, fill="")
    return replace(font, hidden=True) if properties.get(f"{TEXT}display") == "none" else font
