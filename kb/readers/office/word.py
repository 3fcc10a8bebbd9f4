"""Word documents (DOCX), as they look with tracked changes accepted and hidden text off."""

from dataclasses import dataclass, field, replace

from kb.readers.blocks import Reading
from kb.readers.errors import corrupt
from kb.readers.office.drawing_text import UNITS_PER_POINT, R, diagram_cards
from kb.readers.office.equations import equation_text
from kb.readers.office.fields import counts_pages, link_target, unsaved_result
from kb.readers.office.flow import (
    LARGE_PICTURE,
    PAGE_NUMBER,
    Item,
    Paragraph,
    document_blocks,
    heading_level,
    is_code_style,
)
from kb.readers.office.lines import Line, Look
from kb.readers.office.numerals import numeral
from kb.readers.office.package import Element, Package, attributes, children, local_name, whole_number
from kb.readers.office.symbols import shown, tick_box
from kb.readers.office.word_numbering import Numbering
from kb.readers.office.word_pages import margin_ids, page_colour
from kb.readers.office.word_styles import OFF, Styles, W, is_on, paragraph_settings, value
from kb.readers.office.word_tables import read_table
from kb.readers.omissions import Omissions

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_REMOVALS = ("del", "moveFrom")
_NOTE_NUMERALS = {"footnote": "decimal", "endnote": "lowerRoman"}


def read_docx(data: bytes) -> Reading:
    document = _Document(Package(data))
    body = document.root.find(f"{W}body")
    if body is None:
        raise corrupt("DOCX")
    margins = [
        item
        for name, part in document.margins.items()
        for item in _Story(document, name, is_margin=True).items(part, "")
    ]
    blocks = document_blocks(_Story(document, document.name).items(body, document.paper), margins)
    return Reading(blocks, warnings=document.omissions.warnings())


class _Document:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.omissions = Omissions()
        self.name = dict(package.relations("").values()).get("officeDocument", "word/document.xml")
        self.root = package.part(self.name)
        self.relations = {self.name: package.relations(self.name)}
        self._parts = dict(self.relations[self.name].values())
        self.styles = Styles(package.part(self._part_name("styles")))
        self.numbering = Numbering(package.part(self._part_name("numbering")), self.styles)
        settings = package.part(self._part_name("settings"))
        names = [self.relations[self.name].get(each, ("", ""))[1] for each in margin_ids(self.root, settings)]
        self.margins = {name: package.part(name) for name in dict.fromkeys(names)}
        self.relations |= {name: package.relations(name) for name in self.margins}
        self.paper = page_colour(self.root, *self.margins.values())
        self._notes: dict[tuple[str, str], Element] = {}
        self._note_numbers: dict[str, tuple[int, str]] = {}
        for kind, usual in _NOTE_NUMERALS.items():
            name = self._part_name(f"{kind}s")
            self.relations[name] = package.relations(name)
            self._notes |= {(kind, note.get(f"{W}id")): note for note in package.part(name)}
            rules = self.root.find(f".//{W}sectPr/{W}{kind}Pr")
            self._note_numbers[kind] = (
                whole_number(value(rules, "numStart"), 1),
                value(rules, "numFmt") or usual,
            )

    def next_note_mark(self, kind: str) -> str:
        number, style = self._note_numbers[kind]
        self._note_numbers[kind] = number + 1, style
        return numeral(number, style)

    def take_note(self, kind: str, note_id: str) -> list[Item]:
        note = self._notes.pop((kind, note_id), None)
        return [] if note is None else _Story(self, self._part_name(f"{kind}s")).items(note, self.paper)

    def _part_name(self, kind: str) -> str:
        return self._parts.get(kind, f"word/{kind}.xml")


@dataclass
class _Field:
    instruction: list[str] = field(default_factory=list)
    result_start: int | None = None  # None until the instruction has ended
    is_control: bool = False  # a tick box or a drop-down list, whose state is not in its result


class _Story:
    """One flow of text: the body, a note, a text box, a header or a footer."""

    def __init__(self, document: _Document, part: str, *, is_margin: bool = False) -> None:
        self._document = document
        self._is_margin = is_margin
        self._part = part
        self._relations = document.relations[part]
        # Nobody misses the logo in a header.
        self._omissions = Omissions() if is_margin else document.omissions
        self._line = Line(self._omissions)
        self._style = ""
        self._paper = self._paragraph_paper = ""
        self._fields: list[_Field] = []

    def items(self, parent: Element, paper: str) -> list[Item]:
        found: list[Item] = []
        outer, self._paper = self._paper, paper
        self._read_blocks(parent, found, deleted=False)
        self._paper = outer
        return found + self._unfinished()

    def _unfinished(self) -> list[Item]:
        line, self._line = self._line, Line(self._omissions)
        return [line.paragraph()] if line.pieces or line.lost_text else []

    def _read_blocks(self, parent: Element, found: list[Item], *, deleted: bool) -> None:
        for element in children(parent):
            name = local_name(element)
            if name == "p":
                found += self._paragraph(element, deleted=deleted)
            elif name == "tbl" and not deleted:
                found += self._unfinished()
                styles = self._document.styles
                found.append(read_table(element, styles, self._omissions, self._paper, self.items))
            elif name == "sdt" and _is_only_a_tick_box(element):
                self._read_tick_box(element, element.find(f"{W}sdtPr/{{*}}checkbox"), deleted=deleted)
                found += self._unfinished()
            elif name == "altChunk":
                self._omissions.add("embedded document")
            elif not name.endswith("Pr"):
                self._read_blocks(element, found, deleted=deleted or name in _REMOVALS)

    def _paragraph(self, element: Element, *, deleted: bool) -> list[Paragraph]:
        styles = self._document.styles
        direct = paragraph_settings(element.find(f"{W}pPr"))
        self._style = direct.get("pStyle", styles.usual_id)
        style = styles.style(self._style)
        self._paragraph_paper = (style.paragraph | direct).get("paper", self._paper)
        self._read_inline(element, deleted=deleted)
        # A field that is never closed must not swallow the rest of the document.
        self._fields = [f for f in self._fields if f.result_start is not None and not f.is_control]
        ending = styles.look(self._style, element.find(f"{W}pPr/{W}rPr"), deleted=deleted)
        frame = attributes(element.find(f"{W}pPr/{W}framePr"))
        if ending.deleted or frame.get("dropCap", "none") != "none":
            return []  # it runs on into the next paragraph
        line, self._line = self._line, Line(self._omissions)
        level = heading_level(style.name or self._style.replace("Heading", "Heading "))
        paragraph = line.paragraph(level=level, is_code=is_code_style(style.name))
        if paragraph.text or not (ending.hidden or "sectPr" in direct):
            paragraph.label = " ".join(self._document.numbering.next_label(self._style, direct).split())
        outline = whole_number((style.paragraph | direct).get("outlineLvl"), 9)
        if not level and 0 <= outline < 9 and paragraph.could_be_heading:
            paragraph.level = min(outline + 2, 6)
        # A table of contents only repeats the headings.
        return [] if style.name.lower().startswith("toc ") else [paragraph]

    def _read_inline(self, parent: Element, *, deleted: bool) -> None:
        for element in children(parent):
            name, start = local_name(element), len(self._line.pieces)
            if name == "r":
                look = self._look(element, deleted=deleted)
                for content in children(element):
                    self._read_content(content, look)
            elif name in ("oMath", "oMathPara"):
                text = equation_text(element, self._math_run)
                self._line.add(text if name == "oMath" else f" {text} ", Look())
            elif name == "sdt" and (box := element.find(f"{W}sdtPr/{{*}}checkbox")) is not None:
                self._read_tick_box(element, box, deleted=deleted)
            elif not name.endswith("Pr"):
                self._read_inline(element, deleted=deleted or name in _REMOVALS)
                if name == "hyperlink":
                    target = self._relations.get(element.get(f"{R}id"), ("", ""))[1]
                    anchor = element.get(f"{W}anchor")
                    self._line.end_link(start, f"{target}#{anchor}" if anchor else target)
                elif name == "fldSimple" and not deleted:
                    self._end_field(element.get(f"{W}instr", ""), start, Look())

    def _look(self, run: Element, *, deleted: bool) -> Look:
        return self._document.styles.look(
            self._style, run.find(f"{W}rPr"), self._paragraph_paper, deleted=deleted
        )

    def _math_run(self, run: Element) -> str:
        removals = [W + name for name in _REMOVALS]
        deleted = any(True for _ in (*run.iterancestors(*removals), *run.iter(*removals)))
        look = self._document.styles.look(self._style, run.find(f".//{W}rPr"), deleted=deleted)
        text = "".join(part.text or "" for part in run.iter("{*}t", f"{W}delText"))
        if look.omission:
            self._line.add(text, look)
        return "" if look.omission else text

    def _read_tick_box(self, control: Element, box: Element, *, deleted: bool) -> None:
        """The control's text is one glyph of the author's choosing, and sometimes its label too."""
        is_ticked = any(attributes(state).get("val", "1") not in OFF for state in box.iterfind("{*}checked"))
        run = control.find(f".//{W}r")
        look = (
            Look() if run is None else self._look(run, deleted=deleted or run.find(f"{W}delText") is not None)
        )
        self._line.add_mark(f" {tick_box(is_ticked)} ", look)
        label = "".join(text.text or "" for text in control.iter(f"{W}t"))
        if len(label.strip()) > 1:
            self._line.add(label.strip().lstrip("☐☑☒"), look)

    def _read_content(self, element: Element, look: Look) -> None:
        name = local_name(element)
        if name == "fldChar":
            self._read_field_mark(element, look)
        elif self._fields and self._fields[-1].result_start is None:
            if name == "instrText":
                self._fields[-1].instruction.append(element.text or "")
        elif self._fields and self._fields[-1].is_control:
            return
        elif name in ("t", "delText"):
            self._line.add(element.text or "", look)
        elif name in _CHARACTERS:
            self._line.add_mark(_CHARACTERS[name], look)
        elif name == "sym":
            symbol = chr(int(element.get(f"{W}char", "20")[:4], 16))
            self._line.add(shown(symbol, element.get(f"{W}font", "")), replace(look, font=""))
        elif name in ("footnoteReference", "endnoteReference"):
            self._read_note(element, name.removesuffix("Reference"), look)
        elif name == "commentReference":
            self._omissions.add("comment")
        elif name == "ruby":
            for base in element.iterfind(f"{W}rubyBase"):
                self._read_inline(base, deleted=look.deleted)
        elif name in ("drawing", "pict", "object"):
            if look.deleted or look.hidden:
                self._line.add(name, look)
            else:
                self._read_drawing(element)

    def _read_field_mark(self, mark: Element, look: Look) -> None:
        kind = mark.get(f"{W}fldCharType")
        if kind == "begin":
            state = _control_state(mark.find(f"{W}ffData"))
            self._line.add_mark(state, look)
            self._fields.append(_Field(is_control=bool(state)))
        elif kind == "separate" and self._fields:
            # The result of a field inside another's instruction is not shown either.
            if len(self._fields) == 1 or self._fields[-2].result_start is not None:
                self._fields[-1].result_start = len(self._line.pieces)
        elif kind == "end" and self._fields:
            ended = self._fields.pop()
            start = len(self._line.pieces) if ended.result_start is None else ended.result_start
            self._end_field("".join(ended.instruction), start, look)

    def _end_field(self, instruction: str, start: int, look: Look) -> None:
        if self._is_margin and counts_pages(instruction):
            self._line.pieces[start:] = [(0, PAGE_NUMBER)]
        elif start == len(self._line.pieces):
            self._line.add_mark(unsaved_result(instruction), look)
        self._line.end_link(start, link_target(instruction))

    def _read_note(self, reference: Element, kind: str, look: Look) -> None:
        own_mark = reference.getnext() if reference.get(f"{W}customMarkFollows", "0") not in OFF else None
        if look.deleted:
            mark = "*"
        elif own_mark is not None and own_mark.text:
            mark, own_mark.text = own_mark.text, ""
        else:
            mark = self._document.next_note_mark(kind)
        if look.omission:
            self._line.add(mark, look)
        else:
            self._line.add_note(mark, self._document.take_note(kind, reference.get(f"{W}id")))

    def _read_drawing(self, parent: Element) -> None:
        for element in children(parent):
            name = local_name(element)
            described = element.find("{*}docPr")
            if described is None:
                described = element.find("{*}cNvPr")
            settings = attributes(described)
            if settings.get("hidden", "0") not in OFF or "visibility:hidden" in element.get("style", ""):
                self._omissions.add("hidden shape")
                continue
            if (
                name in ("inline", "anchor")
                and not self._is_margin
                and (description := settings.get("descr"))
            ):
                self._line.add(f" {' '.join(description.split())} ", Look())
            if name in ("inline", "anchor") and _is_large_picture(element):
                self._omissions.add("large picture")
            if name == "txbxContent":
                self._line.attached += _Story(self._document, self._part, is_margin=self._is_margin).items(
                    element, ""
                )
            elif name == "relIds":
                model = self._document.package.part(self._relations.get(element.get(f"{R}dm"), ("", ""))[1])
                self._line.attached += [p for card in diagram_cards(model, self._omissions) for p in card]
            elif name in ("chart", "OLEObject", "control"):
                self._omissions.add("chart" if name == "chart" else "embedded object")
            else:
                self._read_drawing(element)


def _is_large_picture(drawing: Element) -> bool:
    """Large enough to be a pasted table or screenshot, and not a logo."""
    size = attributes(drawing.find("{*}extent"))
    area = whole_number(size.get("cx")) * whole_number(size.get("cy")) / UNITS_PER_POINT**2
    return area > LARGE_PICTURE and drawing.find("{*}graphic/{*}graphicData/{*}pic") is not None


def _is_only_a_tick_box(control: Element) -> bool:
    if control.find(f"{W}sdtPr/{{*}}checkbox") is None:
        return False
    return len("".join(text.text or "" for text in control.iter(f"{W}t")).strip()) < 2


def _control_state(form: Element) -> str:
    """What an old-style form field shows, unless it is one for typing in."""
    if form is not None and (box := form.find(f"{W}checkBox")) is not None:
        return f" {tick_box(is_on(box, 'checked' if value(box, 'checked') else 'default'))} "
    if form is not None and (choices := form.find(f"{W}ddList")) is not None:
        entries = dict(enumerate(entry.get(f"{W}val", "") for entry in choices.iterfind(f"{W}listEntry")))
        return str(entries.get(whole_number(value(choices, "result") or value(choices, "default")), ""))
    return ""
