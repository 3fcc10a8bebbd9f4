"""The styles of an OpenDocument file, and the numbers that its list styles give."""

import re
from dataclasses import dataclass, field, replace

from kb.readers import numerals
from kb.readers.colours import hex_colour
from kb.readers.office.lines import Look
from kb.readers.office.numerals import numeral
from kb.readers.office.package import Element, attributes, local_name, whole_number
from kb.readers.office.symbols import BULLET, bullet

_LENGTH = re.compile(r"(-?\d*\.?\d+)(cm|mm|in|pt|pc|px)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}
_NUMERALS = {
    "": "none",
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
    "01": "decimalZero",
    "1st": "ordinal",
    "One": "cardinalText",
    "First": "ordinalText",
    "ก": "thaiLetters",
    "๑": "thaiNumbers",
    "а": "russianLower",
    "А": "russianUpper",
    "α": "lowerGreek",
    "一": "chineseCounting",
    "①": "decimalEnclosedCircle",
    "أ": "arabicAlpha",
    "가": "ganada",
}
_PLACE = re.compile(r"%(\d\d?)%")
_MAX_AFFIX_CHARS = 255


def points(length: str | None) -> float:
    found = _LENGTH.fullmatch(length or "")
    return float(found[1]) * _POINTS[found[2]] if found else 0


def _numeral(number: int, number_format: str, *, repeats_letters: bool) -> str:
    if number_format in ("a", "A") and not repeats_letters:
        return numerals.numeral(number, number_format)  # aa, ab where Word has aa, bb
    return numeral(number, _NUMERALS.get(number_format.partition(",")[0], "decimal"))


@dataclass
class Style:
    names: list[str] = field(default_factory=list)  # its own, then those of the styles that it is based on
    settings: dict[str, str] = field(default_factory=dict)
    text: dict[str, str] = field(default_factory=dict)
    list_style: Element = None  # of a shape

    def paper(self, behind: str) -> str:
        """The colour behind text in this style."""
        settings = self.settings
        if marker := hex_colour(self.text.get("background-color")):
            return marker
        if settings.get("fill", "none") != "none":
            is_plain = settings["fill"] == "solid" and settings.get("opacity", "100%") == "100%"
            return hex_colour(settings.get("fill-color")) if is_plain else ""
        return hex_colour(settings.get("background-color")) or behind

    def applied_to(self, look: Look) -> Look:
        text = self.text
        if (paper := self.paper(look.paper)) != look.paper:
            look = replace(look, paper=paper)
        if not text:
            return look
        if "color" in text or "use-window-font-color" in text:
            is_automatic = text.get("use-window-font-color") == "true"
            look = replace(look, ink="" if is_automatic else hex_colour(text.get("color")))
        if text.get("text-outline") == "true" or text.get("text-shadow", "none") != "none":
            look = replace(look, paper="")
        if weight := text.get("font-weight"):
            look = replace(look, bold=weight == "bold" or whole_number(weight) >= 600)
        if line := text.get("text-line-through-style") or text.get("text-line-through-type"):
            look = replace(look, struck=line != "none")
        if display := text.get("display"):
            look = replace(look, hidden=display == "none")
        if position := text.get("text-position", "").split():
            height = whole_number(position[0].partition(".")[0].removesuffix("%"))
            # Full-size text is moved only to line it up.
            height *= position[1:] != ["100%"]
            look = replace(look, shift={"super": 1, "sub": -1}.get(position[0], height))
        return replace(
            look, size=points(text.get("font-size")) or look.size, font=text.get("font", look.font)
        )


class Styles:
    def __init__(self, *roots: Element) -> None:
        self._fonts: dict[str, str] = {}
        self._elements: dict[tuple[str, str], Element] = {}
        self._resolved: dict[tuple[str, str], Style] = {}
        self.lists: dict[str | None, Element] = {}
        self.outline: Element = None
        for element in (
            e for root in roots for section in root if local_name(section) != "body" for e in section
        ):
            stated = attributes(element)
            match local_name(element):
                case "font-face":
                    self._fonts[stated.get("name", "")] = stated.get("font-family", "")
                case "style":
                    self._elements[stated.get("family", ""), stated.get("name", "")] = element
                case "list-style":
                    self.lists[stated.get("name", "")] = element
                case "outline-style":
                    self.outline = self.lists[stated.get("name", "Outline")] = element

    def style(self, family: str, name: str | None) -> Style:
        key = (family, name or "")
        if key not in self._resolved:
            self._resolved[key] = Style()  # which ends a circle of styles based on each other
            if (element := self._elements.get(key)) is not None:
                self._resolved[key] = self._resolve(family, element)
        return self._resolved[key]

    def font(self, text_settings: dict[str, str]) -> str:
        name = text_settings.get("font-name", "")
        return (self._fonts.get(name) or name or text_settings.get("font-family", "")).strip("'\"")

    def _resolve(self, family: str, element: Element) -> Style:
        stated = attributes(element)
        base = self.style(family, stated.get("parent-style-name"))
        text = attributes(element.find("{*}text-properties"))
        if font := self.font(text):
            text["font"] = font
        for properties in element:
            if local_name(properties) != "text-properties":
                stated = attributes(properties) | stated
        list_style = element.find("*/{*}list-style")
        return Style(
            [stated["name"].replace("_20_", " "), *base.names[:3]],
            base.settings | stated,
            base.text | text,
            base.list_style if list_style is None else list_style,
        )


@dataclass
class Counter:
    """How far one list has got, at each of its depths."""

    counts: dict[int, int] = field(default_factory=dict)
    # On a slide, a depth starts again when its kind of mark changes.
    kinds: dict[int, list[str | None]] | None = None

    def next_label(self, styles: Styles, list_style: Element, depth: int, start: str | None = None) -> str:
        elements = (
            {} if list_style is None else {whole_number(attributes(e).get("level")): e for e in list_style}
        )
        if depth not in elements:
            return BULLET
        levels = {at: attributes(element) for at, element in elements.items() if at <= depth}
        firsts = {at: whole_number(levels.get(at, {}).get("start-value"), 1) for at in range(1, depth + 1)}
        if self.kinds is not None:
            kind = [levels[depth].get(name) for name in ("num-format", "num-suffix", "start-value")]
            if self.kinds.get(depth, kind) != kind:
                self.counts.pop(depth, None)
            self.kinds[depth] = kind
        own = whole_number(start, self.counts.get(depth, firsts[depth] - 1) + 1)
        self.counts = {at: self.counts.get(at, first) for at, first in firsts.items()} | {depth: own}
        level = levels[depth]
        if local_name(elements[depth]) == "list-level-style-image":
            return BULLET
        if "bullet-char" in level:
            text = attributes(elements[depth].find("{*}text-properties"))
            font = styles.font(text) or styles.style("text", level.get("style-name")).text.get("font", "")
            return bullet(level["bullet-char"], font)
        return self._number(levels, depth)

    def _number(self, levels: dict[int, dict[str, str]], depth: int) -> str:
        level = levels[depth]

        def shown(at: int) -> str:
            stated = levels.get(at, {})
            style = "1" if level.get("is-legal") == "true" else stated.get("num-format", "")
            repeats = stated.get("num-letter-sync") == "true"
            return _numeral(self.counts.get(at, 1), style, repeats_letters=repeats)

        if pattern := level.get("num-list-format"):
            return _PLACE.sub(lambda place: shown(int(place[1])), pattern[:_MAX_AFFIX_CHARS])
        outermost = max(depth - whole_number(level.get("display-levels"), 1) + 1, 1)
        number = ".".join(filter(None, map(shown, range(outermost, depth + 1))))
        prefix, suffix = (level.get(affix, "")[:_MAX_AFFIX_CHARS] for affix in ("num-prefix", "num-suffix"))
        return prefix + number + suffix
