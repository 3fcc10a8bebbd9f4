"""Rich Text Format (RTF)."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from lxml import etree

from kb.readers.blocks import Reading
from kb.readers.colours import WHITE
from kb.readers.office.equations import equation_text
from kb.readers.office.fields import counts_pages, link_target, unsaved_result
from kb.readers.office.flow import (
    LARGE_PICTURE,
    PAGE_NUMBER,
    Item,
    document_blocks,
    heading_level,
    is_code_style,
)
from kb.readers.office.lines import Line, Look
from kb.readers.office.lists import NumberedList, count_item
from kb.readers.office.numerals import numeral
from kb.readers.office.package import Element
from kb.readers.office.rtf_groups import Group, Word, destination, inner_groups, parse_rtf, settings
from kb.readers.office.rtf_header import Header
from kb.readers.office.rtf_lists import read_lists
from kb.readers.office.rtf_tables import ROW_WORDS, OpenTable
from kb.readers.office.symbols import BULLET, bullet, tick_box
from kb.readers.omissions import Omissions

_CHARACTERS = {
    "tab": "\t",
    "line": "\n",
    "~": " ",
    "_": "-",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "zwj": "\u200d",
    "zwnj": "\u200c",
    **dict.fromkeys(("emspace", "enspace", "qmspace"), " "),
}
_SWITCHES = {"b": "bold", "strike": "struck", "striked": "struck", "v": "hidden"}
_SWITCHES |= {"deleted": "deleted", "mvf": "deleted"}
_SHIFTS = {"super": 1, "up": 1, "sub": -1, "dn": -1, "nosupersub": 0}
# In half-points. Text is moved by less than this only to line it up.
_LEAST_SHIFT = 6
_SKIPPED = frozenset(
    {
        *("fonttbl", "colortbl", "stylesheet", "listtable", "listoverridetable", "revtbl", "info", "pict"),
        *("nonshppict", "nonesttables", "xe", "tc", "pn", "ftnsep", "ftnsepc", "aftnsep", "aftnsepc"),
    }
)
# With the word that has to be in force for each to be shown.
_MARGINS = {
    kind + side: switch
    for kind in ("header", "footer")
    for side, switch in (("", ""), ("r", ""), ("l", "facingp"), ("f", "titlepg"))
}
_COLOURS = {"cf": "ink", "cbpat": "shading", **dict.fromkeys(("cb", "chcbpat", "highlight"), "marker")}
# Shapes, and shading by a pattern.
_BEHIND_TEXT = re.compile(rb"\\(?:shp|do)\b|\\(?:ch)?(?:shading|shdng)[1-9]")
_MAX_TABLE_DEPTH = 20
_UNTOUCHED = 25  # the result of a form field that still has its default


def read_rtf(data: bytes) -> Reading:
    groups = parse_rtf(data)
    document = _Document(Header(groups))
    # A bullet's glyph is decoded later, by the font of its level.
    document.lists = read_lists(document.header, lambda text: _Story(document).text(text, _State(font=-1)))
    document.paper = "" if _BEHIND_TEXT.search(data) else WHITE
    items = _Story(document).items(groups, _State(font=document.header.usual_font))
    return Reading(document_blocks(items, document.margins), warnings=document.omissions.warnings())


@dataclass
class _Document:
    header: Header
    omissions: Omissions = field(default_factory=Omissions)
    lists: dict[int, NumberedList] = field(default_factory=dict)
    notes: Counter[str] = field(default_factory=Counter)
    paper: str = ""
    margins: list[Item] = field(default_factory=list)
    margin_switches: set[str] = field(default_factory=set)


@dataclass(slots=True)
class _State:
    """The formatting in force, which each group takes over and gives back unchanged."""

    font: int = 0
    switches: frozenset[str] = frozenset()
    shift: int = 0
    stand_ins: int = 1  # how many characters follow a Unicode one, for programs that can't show it
    style: int = 0
    outline: int | None = None
    table_depth: int = 0
    list_number: int = 0
    list_depth: int = 0
    # By their numbers in the table of colours.
    ink: int = 0
    marker: int = 0
    shading: int = 0
    is_margin: bool = False


class _Story:
    """One flow of text: the body, a note or a text box."""

    def __init__(self, document: _Document) -> None:
        self._document = document
        self._line = Line(document.omissions)
        self._label = ""
        self._items: list[Item] = []
        self._tables: list[OpenTable] = []
        self._table_depth = 0
        self._row_level = 1
        self._bytes = bytearray()
        self._units = bytearray()  # UTF-16, in which one character may take two control words
        self._to_skip = 0

    def items(self, group: Group, state: _State) -> list[Item]:
        last = self._read(group, replace(state, table_depth=0))
        self._end_paragraph(replace(last, switches=frozenset(), table_depth=0))
        return self._items

    def text(self, group: Group, state: _State) -> str:
        """Of a group that is not part of the flow, such as a field's instruction."""
        story = _Story(_Document(self._document.header))
        story._read(group, replace(state, switches=frozenset(), shift=0))
        return "".join(text for _, text in story._line.pieces)

    def _look(self, state: _State) -> Look:
        on = state.switches
        font = self._document.header.font(state.font).name
        colours = self._document.header.colours
        # A cell's colour may be stated only after its text.
        behind = "" if state.table_depth or state.is_margin else self._document.paper
        paper = colours.get(state.marker or state.shading) if state.marker or state.shading else behind
        switches = ("bold" in on, "struck" in on, "hidden" in on, "deleted" in on)
        return Look(*switches, state.shift, font=font, ink=colours.get(state.ink, ""), paper=paper or "")

    def _read(self, group: Group, outer: _State) -> _State:
        state = replace(outer)
        for token in group:
            if isinstance(token, bytes):
                skipped = min(self._to_skip, len(token))
                self._to_skip -= skipped
                if skipped < len(token):
                    if self._units:
                        self._flush(state)
                    self._bytes += token[skipped:]
            elif isinstance(token, list):
                self._flush(state)
                self._read_group(token, state)
            elif token.name == "u":
                if self._bytes:
                    self._flush(state)
                self._units += ((token.number or 0) % 0x10000).to_bytes(2)
                self._to_skip = state.stand_ins
            elif token.name == "uc":
                state.stand_ins = max(token.number or 0, 0)
            else:
                self._flush(state)
                self._read_word(token, state)
        self._flush(state)
        return state

    def _flush(self, state: _State) -> None:
        self._to_skip = 0
        if self._bytes or self._units:
            encoding = self._document.header.font(state.font).encoding
            text = self._bytes.decode(encoding, "replace") + self._units.decode("utf-16-be", "replace")
            self._line.add(text.replace("\u2028", "\n"), self._look(state))
            self._bytes.clear()
            self._units.clear()

    def _read_word(self, word: Word, state: _State) -> None:
        name, number = word
        if name in _SWITCHES:
            switch = {_SWITCHES[name]}
            state.switches = state.switches - switch if number == 0 else state.switches | switch
        elif name in _SHIFTS:
            is_slight = number is not None and number < (_LEAST_SHIFT if name in ("up", "dn") else 1)
            state.shift = 0 if is_slight else _SHIFTS[name]
        elif name in _CHARACTERS:
            self._line.add(_CHARACTERS[name], replace(self._look(state), font=""))
        elif name in ROW_WORDS:
            self._table(self._row_level).note(name, number)
        elif name in _COLOURS:
            setattr(state, _COLOURS[name], number or 0)
        elif name in ("facingp", "titlepg"):
            self._document.margin_switches.add(name)
        elif name == "f":
            state.font = number or 0
        elif name == "plain":
            state.font, state.switches, state.shift = self._document.header.usual_font, frozenset(), 0
            state.ink = state.marker = 0
        elif name == "pard":
            state.style = state.table_depth = state.list_number = state.list_depth = state.shading = 0
            state.outline = None
        elif name == "ls":
            state.list_number = number or 0
        elif name == "ilvl":
            state.list_depth = number or 0
        elif name == "s":
            state.style = number or 0
        elif name == "outlinelevel":
            state.outline = number
        elif name == "intbl":
            state.table_depth = max(state.table_depth, 1)
        elif name == "itap":
            state.table_depth = min(max(number or 0, 0), _MAX_TABLE_DEPTH)
        elif name in ("par", "sect") or (name == "page" and self._line.pieces):
            self._end_paragraph(state)
        elif name in ("cell", "nestcell"):
            depth = 1 if name == "cell" else max(state.table_depth, 2)
            self._end_paragraph(replace(state, table_depth=depth, switches=frozenset()))
            self._table(depth).end_cell()
        elif name in ("row", "nestrow"):
            self._table(self._row_level).end_row()

    def _table(self, depth: int) -> OpenTable:
        self._tables += [OpenTable() for _ in range(depth - len(self._tables))]
        return self._tables[depth - 1]

    def _place(self, depth: int) -> list[Item]:
        return self._table(depth).items if depth else self._items

    def _end_paragraph(self, state: _State) -> None:
        if "deleted" in state.switches:
            self._label = ""
            return  # what is left of it runs on into the next paragraph
        for depth in range(len(self._tables), state.table_depth, -1):
            self._place(depth - 1).extend(self._table(depth).close())
        self._table_depth = state.table_depth
        style, base = self._document.header.style_names(state.style)
        label = self._label
        if (numbered := self._document.lists.get(state.list_number)) and (
            self._line.pieces or "hidden" not in state.switches
        ):
            counted = count_item(numbered, state.list_depth)
            label = counted if label in ("", BULLET) else label
        paragraph = self._line.paragraph(label, heading_level(style), is_code=is_code_style(style))
        if not paragraph.level and paragraph.could_be_heading:
            is_outlined = state.outline in range(9)
            paragraph.level = min((state.outline or 0) + 2, 6) if is_outlined else heading_level(base)
        # A table of contents only repeats the headings.
        if not style.lower().startswith(("toc ", "contents ")):
            self._place(state.table_depth).append(paragraph)
        self._line, self._label = Line(self._document.omissions), ""

    def _read_group(self, group: Group, state: _State) -> None:
        kind = destination(group)
        match kind:
            case "listtext" | "pntext":
                # Most programs save each number as they showed it, which is surer than counting.
                label = self.text(group, state).strip()
                is_number = any(map(str.isalnum, label)) and label != "o"
                self._label = label if is_number or not label else bullet(label)
            case "field":
                self._read_field(group, state)
            case "footnote":
                self._read_note(group, state)
            case "annotation":
                self._document.omissions.add("comment")
            case "shp" | "shpgrp" | "do":
                self._read_shape(group, state)
            case "pict" | "shppict":
                pictures = [group] if kind == "pict" else inner_groups(group, "pict")
                self._document.omissions.add("large picture", sum(map(_is_large, pictures)))
            case "object":
                self._document.omissions.add("embedded object")
            case "mmath":
                self._line.add(equation_text(self._math(group, state), lambda run: run.text), Look())
            case "upr":
                for in_unicode in inner_groups(group, "ud"):
                    self._read(in_unicode, state)
            case "nesttableprops":
                self._row_level = max(self._table_depth, 2)
                self._read(group, state)
                self._row_level = 1
            case _ if kind in _MARGINS:
                if _MARGINS[kind] in ("", *self._document.margin_switches):
                    margin = _State(state.font, stand_ins=state.stand_ins, is_margin=True)
                    unreported = replace(self._document, omissions=Omissions())
                    self._document.margins += _Story(unreported).items(group, margin)
            case _ if kind not in _SKIPPED and group[:1] != [Word("*")]:
                self._read(group, state)

    def _read_field(self, group: Group, state: _State) -> None:
        start, look = len(self._line.pieces), self._look(state)
        parts = {destination(part): part for part in group if isinstance(part, list)}
        instruction = self.text(parts.get("fldinst", []), state)
        form = next(iter(inner_groups(group, "formfield")), [])
        stated = settings([token for part in form for token in (part if isinstance(part, list) else [part])])
        chosen = stated.get("ffres", _UNTOUCHED)
        if chosen == _UNTOUCHED:
            chosen = stated.get("ffdefres")
        if "FORMCHECKBOX" in instruction:
            self._line.add_mark(f" {tick_box(bool(chosen))} ", look)
        elif "FORMDROPDOWN" in instruction and (entries := inner_groups(form, "ffl")[chosen or 0 :]):
            self._line.add(self.text(entries[0], state), look)
        elif state.is_margin and counts_pages(instruction):
            self._line.add_mark(PAGE_NUMBER, look)
        elif shown := unsaved_result(instruction):
            self._line.add_mark(shown, look)
        else:
            self._read(parts.get("fldrslt", []), state)
            self._line.end_link(start, link_target(instruction))

    def _read_note(self, group: Group, state: _State) -> None:
        look = self._look(state)
        style = "lowerRoman" if "ftnalt" in settings(group) else "decimal"
        self._document.notes[style] += not look.deleted
        mark = numeral(self._document.notes[style], style)
        if look.omission:
            self._line.add(mark, look)
        else:
            self._line.add_note(
                mark, _Story(self._document).items(group, _State(state.font, stand_ins=state.stand_ins))
            )

    def _read_shape(self, group: Group, state: _State) -> None:
        boxes = inner_groups(group, "shptxt") or inner_groups(group, "dptxbxtext")
        properties = {"".join(self.text(setting, state).split()) for setting in inner_groups(group, "sp")}
        if boxes and "fHidden1" in properties:
            self._document.omissions.add("hidden shape")
        elif boxes and (look := self._look(state)).omission:
            self._line.add("shape", look)
        else:
            self._line.attached += [
                item for box in boxes for item in _Story(self._document).items(box, state)
            ]

    def _math(self, group: Group, state: _State) -> Element:
        """An equation's groups are those of a DOCX, with an m before each name."""
        name = destination(group)
        node = etree.Element(name[1:] if name.startswith("m") and name[1:].isalpha() else "group")
        if name == "mr":
            story = _Story(self._document)
            story._read(group, state)
            node.text = "".join(filter(str.isprintable, "".join(text for _, text in story._line.pieces)))
        elif inner := [part for part in group if isinstance(part, list) and destination(part) != "mmathPict"]:
            node.extend(self._math(part, state) for part in inner)
        elif name.startswith("m"):
            node.set("val", "".join(filter(str.isprintable, self.text(group, state).strip())))
        return node


def _is_large(picture: Group) -> bool:
    stated = settings(picture)
    # In twentieths of a point, and then scaled in per cent.
    width, height = (
        (stated.get(f"pic{side}goal") or 0) / 20 * (stated.get(f"picscale{axis}") or 100) / 100
        for side, axis in ("wx", "hy")
    )
    return width * height > LARGE_PICTURE
