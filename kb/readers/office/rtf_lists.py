"""The list definitions of an RTF file."""

from collections.abc import Callable
from dataclasses import replace

from kb.readers.office.lists import Level, NumberedList
from kb.readers.office.rtf_groups import Group, inner_groups, settings
from kb.readers.office.rtf_header import Header

_STYLES = {
    **dict(enumerate(("decimal", "upperRoman", "lowerRoman", "upperLetter", "lowerLetter", "ordinal"))),
    6: "cardinalText",
    7: "ordinalText",
    22: "decimalZero",
    23: "bullet",
    255: "none",
}
_PLACES = {depth: f"%{depth + 1}" for depth in range(9)}


def read_lists(header: Header, text_of: Callable[[Group], str]) -> dict[int, NumberedList]:
    def level(group: Group) -> Level:
        stated = settings(group)
        # The first character is the length, and the codes 0 to 8 stand for the levels' numbers.
        text = "".join(map(text_of, inner_groups(group, "leveltext")))
        return Level(
            stated.get("levelstartat") or 0,
            _STYLES.get(stated.get("levelnfc") or 0, "decimal"),
            text[1:256].removesuffix(";").translate(_PLACES),
            header.font(stated.get("f") or 0).name,
            is_legal=bool(stated.get("levellegal")),
            restarts_after=0 if stated.get("levelnorestart") else 9,
        )

    definitions = {
        settings(group).get("listid"): NumberedList(
            dict(enumerate(map(level, inner_groups(group, "listlevel")[:9]))), {}, set()
        )
        for table in header.groups("listtable")
        for group in inner_groups(table, "list")
    }
    lists = {}
    for group in (
        g for table in header.groups("listoverridetable") for g in inner_groups(table, "listoverride")
    ):
        stated = settings(group)
        if (definition := definitions.get(stated.get("listid"))) is None:
            continue
        found = lists[stated.get("ls") or 0] = NumberedList(dict(definition.levels), definition.counts, set())
        for depth, override in enumerate(inner_groups(group, "lfolevel")[:9]):
            changes = settings(override)
            for own in inner_groups(override, "listlevel"):
                found.levels[depth] = level(own)
            if "listoverridestartat" in changes and depth in found.levels:
                start = changes.get("levelstartat") or found.levels[depth].start
                found.levels[depth] = replace(found.levels[depth], start=start)
                found.restarts.add(depth)
    return lists
