"""The paragraphs, lists and tables of an OpenDocument file, which are the same in a text and on a slide."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from kb.readers.limits import check_cell_count
from kb.readers.office.equations import mathml_text
from kb.readers.office.flow import (
    LARGE_PICTURE,
    PAGE_NUMBER,
    Cell,
    Item,
    Paragraph,
    Table,
    heading_level,
    is_code_style,
    is_top_shaded,
)
from kb.readers.office.lines import DELETED, HIDDEN, Line, Look
from kb.readers.office.open_styles import Counter, Style, Styles, points
from kb.readers.office.package import Element, Package, attributes, local_name, whole_number
from kb.readers.office.symbols import tick_box
from kb.readers.omissions import Omissions

DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
# A table of contents only repeats the headings, and `number` the one that is worked out here.
_SKIPPED = ("table-of-content", "tracked-changes", "forms", "number", "ruby-text", "script", "binary-data")
_MAX_SPACES = 200


@dataclass(frozen=True)
class Context:
    look: Look = field(default_factory=Look)
    list_style: Element = None
    depth: int = 0
    counter: Counter | None = None


class Content:
    def __init__(self, data: bytes) -> None:
        self.package = Package(data)
        self.root = self.package.part("content.xml")
        self.shared = self.package.part("styles.xml")
        self.styles = Styles(self.shared, self.root)
        self.omissions = Omissions()
        self._controls = {
            attributes(control).get("id"): control for form in self.root.iter("{*}form") for control in form
        }
        self._deletions = {attributes(d.getparent()).get("id") for d in self.root.iter("{*}deletion")}
        self._open_deletions: set[str | None] = set()
        self._outline = Counter()
        self._counters_by_id: dict[str, Counter] = {}
        self._counters_by_style: dict[str | None, Counter] = {}
        self._cells = 0

    def items(self, parent: Element, context: Context) -> list[Item]:
        return [item for element in parent for item in self._block(element, context)]

    def embedded(self, reference: Element) -> list[Item]:
        """A formula, or the figures of a chart."""
        name = attributes(reference).get("href")
        root = self.package.part(f"{name}/content.xml") if name else reference
        if (formula := next(root.iter("{*}math"), None)) is not None:
            return [Paragraph(mathml_text(formula))]
        if (chart := root.find("{*}body/{*}chart/{*}chart")) is None:
            self.omissions.add("embedded object")
            return []
        title = Paragraph(" ".join(text for p in chart.iterfind("{*}title/{*}p") for text in p.itertext()))
        tables = (self.table(table, Context()) for table in chart.iterfind("{*}table"))
        return [title, *(replace(table, header_rows=1) for table in tables)]

    def table(self, element: Element, context: Context) -> Table:
        stated = attributes(element)
        table = Table([], has_styled_top=stated.get("use-first-row-styles") == "true")
        fills: list[set[str]] = []
        # A table's template colours its cells too.
        paper = "" if "template-name" in stated else self._paper("table", element, context.look.paper)
        for row, is_header in _rows(element):
            settings = attributes(row)
            if settings.get("visibility") in ("collapse", "filter"):
                self.omissions.add("hidden row")
                continue
            look = replace(context.look, paper=self._paper("table-row", row, paper))
            cells = list(self._row(row, Context(look)))
            times = max(whole_number(settings.get("number-rows-repeated")), 1) if cells else 1
            self._count_cells(times * len(cells))
            table.header_rows += is_header and table.header_rows == len(table.rows)
            table.rows += [cells] * times
            if len(fills) < 3:
                fills.append(set(map(self._fill, row.iterfind("{*}table-cell"))))
        table.has_styled_top |= is_top_shaded(fills)
        return table

    def _row(self, row: Element, context: Context) -> Iterator[Cell]:
        column = 0
        for cell in row:
            stated = attributes(cell)
            times, width, height = (
                max(whole_number(stated.get(f"number-{name}")), 1)
                for name in ("columns-repeated", "columns-spanned", "rows-spanned")
            )
            if local_name(cell) == "table-cell" and (len(cell) or times == 1):
                check_cell_count(times)
                items = self.items(cell, Context(self._cell_style(cell).applied_to(context.look)))
                yield from (Cell(column + copy, items, width, height) for copy in range(times))
            column += times

    def _paper(self, family: str, element: Element, behind: str) -> str:
        return self.styles.style(family, attributes(element).get("style-name")).paper(behind)

    def _count_cells(self, count: int) -> None:
        self._cells += count
        check_cell_count(self._cells)

    def _cell_style(self, cell: Element) -> Style:
        usual = attributes(cell.getparent()).get("default-cell-style-name")
        return self.styles.style("table-cell", attributes(cell).get("style-name", usual))

    def _fill(self, cell: Element) -> str:
        settings = self._cell_style(cell).settings
        return settings.get("fill-color" if settings.get("fill") == "solid" else "background-color", "")

    def _block(self, element: Element, context: Context, label: str | None = None) -> list[Item]:
        name, stated = local_name(element), attributes(element)
        if name in ("p", "h"):
            return self._paragraph(element, context, label)
        if name == "list":
            return self._list(element, context)
        if name == "numbered-paragraph":
            counter = self._counters_by_id.setdefault(stated.get("list-id", ""), Counter())
            depth = min(whole_number(stated.get("level"), 1), 10)
            return self._item(
                element,
                Context(context.look, self.styles.lists.get(stated.get("style-name")), depth, counter),
            )
        if name == "table":
            if self.styles.style("table", stated.get("style-name")).settings.get("display") != "false":
                return [self.table(element, context)]
            self.omissions.add("hidden table")
        elif name == "section" and _is_hidden_section(stated):
            self.omissions.add("hidden section")
        elif name == "section":
            look = replace(context.look, paper=self._paper("section", element, context.look.paper))
            return self.items(element, replace(context, look=look))
        elif name.startswith("change") or name == "annotation" or element.tag.startswith(DRAWING):
            line = Line(self.omissions)
            self._inline(element, line, context.look)
            return [line.paragraph()]
        elif name not in _SKIPPED:
            return self.items(element, context)
        return []

    def _list(self, element: Element, context: Context) -> list[Item]:
        stated = attributes(element)
        name = stated.get("style-name")
        if name is None and context.list_style is None:
            first = attributes(next(element.iter("{*}p", "{*}h"), None))
            name = self.styles.style("paragraph", first.get("style-name")).settings.get("list-style-name")
        list_style = self.styles.lists.get(name, context.list_style)
        counter = context.counter
        if counter is None:
            if list_style is self.styles.outline is not None:
                counter = self._outline
            elif "continue-list" in stated:
                counter = self._counters_by_id.get(stated["continue-list"])
            elif stated.get("continue-numbering") == "true":
                counter = self._counters_by_style.get(name)
            counter = self._counters_by_style[name] = counter or Counter()
        if "id" in stated:
            self._counters_by_id[stated["id"]] = counter
        inner = Context(context.look, list_style, context.depth + 1, counter)
        return [item for entry in element for item in self._item(entry, inner)]

    def _item(self, entry: Element, context: Context) -> list[Item]:
        stated = attributes(entry)
        first = next(entry.iterchildren("{*}p", "{*}h", "{*}list"), None)
        label = ""
        # An item that holds only a deeper list shows no number, and nor does a list's header.
        if (
            context.counter
            and first is not None
            and local_name(first) != "list"
            and local_name(entry) != "list-header"
        ):
            list_style = self.styles.lists.get(stated.get("style-override"), context.list_style)
            label = context.counter.next_label(
                self.styles, list_style, context.depth, stated.get("start-value")
            )
        return [
            item for child in entry for item in self._block(child, context, label if child is first else "")
        ]

    def _paragraph(self, element: Element, context: Context, label: str | None) -> list[Item]:
        stated = attributes(element)
        style = self.styles.style("paragraph", stated.get("style-name"))
        look = style.applied_to(context.look)
        if any(attributes(f).get("is-hidden") == "true" for f in element.iter("{*}hidden-paragraph")):
            self.omissions.add(HIDDEN)
            return []
        line = Line(self.omissions)
        self._inside(element, line, look)
        # An automatic style only adds to the named one that it is based on.
        names = style.names[:2] if style.names and style.names[0][1:].isdecimal() else style.names[:1]
        level = max(map(heading_level, names), default=0)
        if local_name(element) == "h":
            depth = min(max(whole_number(stated.get("outline-level")), 1), 10)
            is_outlined = (
                style.settings.get("list-style-name") != "" and stated.get("is-list-header") != "true"
            )
            if label is None and is_outlined and self.styles.outline is not None:
                start = stated.get("start-value") if stated.get("restart-numbering") == "true" else None
                label = self._outline.next_label(self.styles, self.styles.outline, depth, start)
            level = level or min(depth + 1, 6)
        paragraph = line.paragraph(label or "", level, is_code=any(map(is_code_style, names)))
        paragraph.depth = context.depth
        if context.counter and not context.depth and paragraph.text:
            context.counter.counts.clear()  # on a slide, plain text ends the list before it
        return [paragraph]

    def _inside(self, parent: Element, line: Line, look: Look) -> None:
        self._add(parent.text, line, look)
        for element in parent:
            self._inline(element, line, look)
            self._add(element.tail, line, look)

    def _add(self, text: str | None, line: Line, look: Look) -> None:
        if text:
            line.add(text.replace("\n", " "), self._current(look))

    def _current(self, look: Look) -> Look:
        return replace(look, deleted=True) if self._open_deletions else look

    def _inline(self, element: Element, line: Line, look: Look) -> None:
        name, stated = local_name(element), attributes(element)
        now = self._current(look)
        if name in _CHARACTERS:
            line.add_mark(_CHARACTERS[name], now)
        elif name == "s":
            line.add(" " * min(whole_number(stated.get("c"), 1), _MAX_SPACES), now)
        elif name.startswith("change"):
            self._change(name, stated.get("change-id"))
        elif name == "annotation":
            self.omissions.add("comment")
        elif name in ("page-number", "page-count") and _is_in_margin(element):
            line.add_mark(PAGE_NUMBER, now)
        elif name == "note":
            mark = element.findtext("{*}note-citation") or "*"
            if now.omission:
                line.add(mark, now)
            else:
                line.add_note(
                    mark, [i for b in element.iterfind("{*}note-body") for i in self.items(b, Context())]
                )
        elif name == "hidden-text" and stated.get("is-hidden") == "true":
            line.add(element.text or stated.get("string-value", ""), replace(now, hidden=True))
        elif name == "content-control" and stated.get("checkbox") == "true":
            line.add_mark(f" {tick_box(stated.get('checked') == 'true')} ", now)
        elif name.startswith("fieldmark"):
            line.add_mark(_field_state(element), now)
        elif element.tag.startswith(DRAWING):
            if now.deleted or now.hidden:
                line.add(name, now)
            else:
                self._drawing(element, line)
        elif name not in _SKIPPED and stated.get("display") != "none":
            start = len(line.pieces)
            self._inside(element, line, self.styles.style("text", stated.get("style-name")).applied_to(look))
            if name == "a":
                line.end_link(start, stated.get("href", ""))

    def _change(self, name: str, change_id: str | None) -> None:
        """Deleted text is either kept apart, with a mark in its place, or left between two marks."""
        if change_id not in self._deletions:
            return
        if name == "change":
            self.omissions.add(DELETED)
        elif name == "change-start":
            self._open_deletions.add(change_id)
        else:
            self._open_deletions.discard(change_id)

    def _drawing(self, element: Element, line: Line) -> None:
        name, stated = local_name(element), attributes(element)
        if stated.get("display") in ("none", "printer"):
            self.omissions.add("hidden shape")
        elif name == "control":
            line.add_mark(self.control_text(element), Look())
        elif name in ("object", "object-ole"):
            items = self.embedded(element)
            if len(items) == 1 and isinstance(formula := items[0], Paragraph):
                line.add(f" {formula.text} ", Look())
            else:
                line.attached += items
        else:
            is_picture = element.find("{*}image") is not None and element.find("{*}object") is None
            if is_picture and _is_in_margin(element):
                return
            if is_picture and points(stated.get("width")) * points(stated.get("height")) > LARGE_PICTURE:
                self.omissions.add("large picture")
            for child in element:
                if child.tag.startswith(DRAWING):
                    self._drawing(child, line)
                elif local_name(child) == "desc" and element.find("{*}image") is not None:
                    if is_picture:
                        line.add(f" {' '.join((child.text or '').split())} ", Look())
                else:
                    line.attached += self._block(child, Context())

    def control_text(self, reference: Element) -> str:
        control = self._controls.get(attributes(reference).get("control"))
        stated = attributes(control)
        if control is not None and local_name(control) in ("checkbox", "radio"):
            is_ticked = stated.get("current-state") == "checked" or stated.get("current-selected") == "true"
            return f" {tick_box(is_ticked)} {stated.get('label', '')} "
        if control is not None and local_name(control) == "password":
            return ""
        return f" {stated.get('current-value') or stated.get('label', '')} "


def _rows(parent: Element, *, is_header: bool = False) -> Iterator[tuple[Element, bool]]:
    for child in parent:
        name = local_name(child)
        if name == "table-row":
            yield child, is_header
        elif "row" in name:
            yield from _rows(child, is_header=name == "table-header-rows")


def _is_in_margin(element: Element) -> bool:
    return next(element.iterancestors("{*}master-page"), None) is not None


def _is_hidden_section(stated: dict[str, str]) -> bool:
    """One that is hidden on a condition is saved with the outcome."""
    return stated.get("display") == "none" or stated.get("is-hidden") == "true"


def _field_state(mark: Element) -> str:
    """What one of Word's form fields shows."""
    settings = [(stated.get("name"), stated.get("value", "")) for stated in map(attributes, mark)]
    kind = attributes(mark).get("type", "")
    if kind.endswith("FORMCHECKBOX"):
        return f" {tick_box(dict(settings).get('Checkbox_Checked') == 'true')} "
    entries = dict(enumerate(entry for name, entry in settings if name == "Dropdown_ListEntry"))
    return entries.get(whole_number(dict(settings).get("Dropdown_Selected")), "")
