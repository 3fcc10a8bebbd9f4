"""The numbers that LaTeX gives to sections, items, tables and theorems, and the labels that name them."""

import re
from collections import Counter
from dataclasses import dataclass, field

from kb.readers.numerals import numeral

ITEM_COUNTERS = ("enumi", "enumii", "enumiii", "enumiv")
_ITEM_FORMS = (r"\arabic*.", r"(\alph*)", r"\roman*.", r"\Alph*.")
_KINDS = {"arabic": "1", "alph": "a", "Alph": "A", "roman": "i", "Roman": "I"}
_PLACE = re.compile(rf"\\({'|'.join(_KINDS)})\*")


@dataclass
class Counters:
    values: Counter[str] = field(default_factory=lambda: Counter(secnumdepth=3))
    within: dict[str, str] = field(
        default_factory=lambda: {"subsection": "section", "subsubsection": "subsection"}
    )
    kinds: dict[str, str] = field(default_factory=lambda: {"part": "I"})
    labels: dict[str, str] = field(default_factory=dict)
    latest: str = ""  # what a \label would now name

    def step(self, name: str) -> str:
        self.values[name] += 1
        for inner in self.within:
            if name in self._path(inner)[:-1]:
                self.values[inner] = 0
        self.latest = ".".join(
            numeral(self.values[each], self.kinds.get(each, "1")) for each in self._path(name)
        )
        return self.latest

    def start_chapters(self) -> None:
        self.within |= dict.fromkeys(("section", "table", "figure", "equation"), "chapter")
        self.values["secnumdepth"] = min(self.values["secnumdepth"], 2)

    def start_appendix(self) -> None:
        outermost = self._path("section")[0]
        self.values[outermost], self.kinds[outermost] = 0, "A"

    def start_list(self, depth: int, options: str) -> str:
        """The form of its items' marks, by the options of the enumitem or the enumerate package."""
        if start := re.search(r"\bstart *= *([0-9]{1,9})", options):
            self.values[ITEM_COUNTERS[depth]] = int(start[1]) - 1
        elif "resume" not in options:
            self.values[ITEM_COUNTERS[depth]] = 0
        if label := re.search(r"\blabel *= *([^,]+)", options):
            return label[1]
        names = {kind: f"\\{name}*" for name, kind in _KINDS.items()}
        short, count = re.subn(
            r"(?<![\w\\])[1aAiI](?!\w)", lambda kind: names[kind[0]], options.split(",")[0], count=1
        )
        return short if count and not re.search("[=<]", short) else _ITEM_FORMS[depth]

    def next_item(self, depth: int, form: str) -> str:
        number = int(self.step(ITEM_COUNTERS[depth]))
        mark = _PLACE.sub(lambda place: numeral(number, _KINDS[place[1]]), form)
        mark = re.sub(r"\\[a-zA-Z]+|[{}$]", "", mark).strip()
        self.latest = mark.rstrip(".:")
        return mark

    def _path(self, name: str) -> list[str]:
        path = [name]
        while (outer := self.within.get(path[0])) and outer not in path:
            path.insert(0, outer)
        return path
