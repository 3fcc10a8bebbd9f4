"""Word's automatic numbers. The file stores only the rules, so the paragraphs have to be counted."""

from dataclasses import replace

from kb.readers.office.lists import Level, NumberedList, count_item
from kb.readers.office.package import Element, whole_number
from kb.readers.office.symbols import BULLET
from kb.readers.office.word_styles import VALUE, Styles, W, is_on, run_settings, value

_MAX_PATTERN_CHARS = 255
_CUSTOM_STYLES = {"α": "lowerGreek", "01": "decimalZero"}


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {d.get(f"{W}abstractNumId"): d for d in root.iterfind(f"{W}abstractNum")}
        self._instances = {number.get(f"{W}numId"): number for number in root.iterfind(f"{W}num")}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._lists: dict[str, NumberedList] = {}

    def next_label(self, style_id: str, direct: dict[str, str]) -> str:
        """Counts a paragraph that has this style and these settings of its own."""
        style = self._styles.style(style_id)
        settings = style.paragraph | direct
        list_id = settings.get("numId")
        if list_id is None or list_id not in self._instances:
            return BULLET if list_id != "0" and style.name.lower().startswith("list bullet") else ""
        if list_id not in self._lists:
            self._lists[list_id] = self._list(self._instances[list_id])
        found = self._lists[list_id]
        depth = whole_number(settings.get("ilvl"))
        if "ilvl" not in direct:
            depth = next((d for d, level in found.levels.items() if level.paragraph_style == style_id), depth)
        return count_item(found, depth)

    def _list(self, instance: Element) -> NumberedList:
        definition_id = value(instance, "abstractNumId")
        if link := value(self._definitions.get(definition_id), "numStyleLink"):
            linked = self._instances.get(self._styles.style(link).paragraph.get("numId"))
            definition_id = value(linked, "abstractNumId")
        definition = self._definitions.get(definition_id)
        defined = () if definition is None else definition.iterfind(f"{W}lvl")
        levels = {whole_number(level.get(f"{W}ilvl")): _level(level) for level in defined}
        restarts = set()
        for override in instance.iterfind(f"{W}lvlOverride"):
            depth = whole_number(override.get(f"{W}ilvl"))
            if (level := override.find(f"{W}lvl")) is not None:
                levels[depth] = _level(level)
            if (start := value(override, "startOverride")) and depth in levels:
                levels[depth] = replace(levels[depth], start=whole_number(start))
                restarts.add(depth)
        levels = {depth: level for depth, level in levels.items() if 0 <= depth < 9}
        return NumberedList(levels, self._counts.setdefault(definition_id, {}), restarts)


def _level(element: Element) -> Level:
    look = run_settings(element.find(f"{W}rPr"))
    style = "decimal"
    if (stated := element.find(f".//{W}numFmt")) is not None:
        style = _CUSTOM_STYLES.get(stated.get(f"{W}format", "").partition(",")[0], stated.get(VALUE, style))
    text = element.find(f"{W}lvlText")
    is_shown = text is not None and not is_on(element.find(f"{W}rPr"), "vanish")
    return Level(
        whole_number(value(element, "start")),
        style,
        text.get(VALUE, "")[:_MAX_PATTERN_CHARS] if is_shown else "",
        look.get("font", ""),
        is_on(element, "isLgl"),
        whole_number(value(element, "lvlRestart"), 9),
        value(element, "pStyle"),
    )
