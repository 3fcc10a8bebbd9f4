"""The second pass: the parsed document as HTML."""

import re
from dataclasses import dataclass, field
from html import escape

from pylatexenc.latexwalker import (
    LatexCharsNode,
    LatexEnvironmentNode,
    LatexGroupNode,
    LatexMacroNode,
    LatexMathNode,
)

from kb.readers.latex import commands
from kb.readers.latex.commands import Node, arguments, name_of, shown_arguments, source_of, split
from kb.readers.latex.counters import ITEM_COUNTERS, Counters
from kb.readers.latex.expansion import Expanded
from kb.readers.latex.symbols import SYMBOLS, accented, formula
from kb.readers.latex.tables import table_html
from kb.readers.omissions import Omissions
from kb.readers.scripts import raised

_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " ", "`": "‘"}
_LIGATURE = re.compile("|".join(_LIGATURES))
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n")
# The options or the length that follow a command which is not known.
_SETTINGS = re.compile(
    r"\A\s*(?:\[[^\[\]]*=[^\[\]]*\]|(?:(?:=|height|width|plus|minus)? ?-?[\d.]+ ?(?:pt|em|ex|cm|mm|in)\b ?)+)"
)
# Stands for a reference until the whole document has been numbered.
_REFERENCE = re.compile("\1([^\1\2]*)\2")
_PLAIN_CLASS = re.compile(r"\\documentclass(?:\[[^\[\]]*\])?\{(?:article|report|book|exam)\}")
_BACKGROUND = re.compile(
    r"colorbox|(?:page|row|cell|column)color|tikz|background|mdframed|shaded|\\input", re.I
)
_ITEM_START = "\3"
_FORMULAS = {
    "equation",
    "align",
    "alignat",
    "flalign",
    "gather",
    "multline",
    "eqnarray",
    "displaymath",
    "math",
}
_LISTS = {"itemize", "enumerate", "description", "compactitem", "compactenum", "questions", "thebibliography"}
_DRAWINGS = {"tikzpicture", "picture", "pspicture", "circuitikz"}
_TITLE_PARTS = ("title", "subtitle", "author", "institute", "date")
_TAGS = {"textbf": "b", "textsuperscript": "sup", "textsubscript": "sub"} | dict.fromkeys(
    commands.STRUCK, "s"
)


def as_html(expanded: Expanded, omissions: Omissions) -> str:
    is_paper_white = bool(_PLAIN_CLASS.search(expanded.source)) and not _BACKGROUND.search(expanded.source)
    writer = _Writer(expanded.literals, omissions, is_paper_white)
    nodes = commands.parse(expanded.source)
    names = [getattr(node, "environmentname", "") for node in nodes]
    start = names.index("document") if "document" in names else 0
    writer.html(nodes[:start])  # The preamble prints nothing, but it sets the title and the counters.
    writer.notes.clear()
    html = writer.html(nodes[start:]) + writer.end_paragraph()
    return _REFERENCE.sub(lambda label: writer.counters.labels.get(label[1], label[1]), html)


def _is_unknown(node: Node) -> bool:
    name = name_of(node)
    return name.isalpha() and name not in commands.MACROS and name not in SYMBOLS


@dataclass
class _Writer:
    literals: list[str]
    omissions: Omissions
    is_paper_white: bool
    counters: Counters = field(default_factory=Counters)
    title: dict[str, Node] = field(default_factory=dict)
    theorems: dict[str, tuple[str, str]] = field(default_factory=dict)  # each one's name and counter
    lists: list[str] = field(default_factory=list)  # the form of each open list's numbers; empty for bullets
    environments: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # waiting for their paragraph to end

    def html(self, nodes: list[Node]) -> str:
        parts, before = [], None
        for node in nodes:
            if isinstance(node, LatexCharsNode):
                parts.append(
                    self._text(_SETTINGS.sub(" ", node.chars) if _is_unknown(before) else node.chars)
                )
            elif isinstance(node, LatexGroupNode):
                # Two groups in a row are the arguments of a command that is not known.
                parts.append(" " * isinstance(before, LatexGroupNode) + self.html(node.nodelist))
            elif isinstance(node, LatexMathNode):
                text = escape(formula(node.nodelist, self.omissions))
                parts.append(text if node.displaytype == "inline" else f" {text} ")
            elif isinstance(node, LatexMacroNode):
                parts.append(self._structure(node) or self._inline(node))
            elif isinstance(node, LatexEnvironmentNode):
                self.environments.append(node.environmentname.rstrip("*"))
                parts.append(self._environment(node))
                self.environments.pop()
            else:
                parts.append(" ")
            before = node
        return "".join(parts)

    def end_paragraph(self) -> str:
        if any(name in commands.TABLES for name in self.environments):
            return "<p>"
        notes, self.notes = self.notes, []
        return "".join(f"<p>{note}" for note in notes) + "<p>"

    def _of(self, argument: Node) -> str:
        return self.html([argument]) if argument else ""

    def _text(self, chars: str) -> str:
        first, *rest = _PARAGRAPH_END.split(escape(_LIGATURE.sub(lambda m: _LIGATURES[m[0]], chars)))
        return first + "".join(self.end_paragraph() + paragraph for paragraph in rest)

    def _heading(self, level: int, number: str, title: Node) -> str:
        before, text = self.end_paragraph(), self._of(title).replace("<p>", " ")
        return f"{before}<h{level}>{number} {text}</h{level}>{self.end_paragraph()}"

    def _structure(self, node: Node) -> str | None:
        """What starts a heading, a paragraph or an item."""
        name, given = node.macroname, arguments(node)
        if name in commands.SECTIONS:
            depth = commands.SECTIONS.index(name) - 1
            if name == "chapter":
                self.counters.start_chapters()
            number = (
                "" if given[0] or depth > self.counters.values["secnumdepth"] else self.counters.step(name)
            )
            return self._heading(
                depth + 3, f"{name.title()} {number}" if number and depth < 1 else number, given[-1]
            )
        if name in ("maketitle", "titlepage"):
            lines = [self._of(self.title.pop(part, None)) for part in _TITLE_PARTS[1:]]
            return (
                self._heading(1, "", self.title.pop("title", None))
                + "<br>".join(lines)
                + self.end_paragraph()
            )
        if name == "frametitle":
            return self._heading(6, "", given[-1])
        if name in ("paragraph", "subparagraph", "framesubtitle"):
            return f"{self.end_paragraph()}{self._of(given[-1])}<br>"
        if name in ("item", "question"):
            return f"{self.end_paragraph()}{self._item_mark(given[0])} {_ITEM_START}"
        if name == "bibitem":
            return f"{self.end_paragraph()}[{escape(source_of(given[-1]))}] {_ITEM_START}"
        if name == "caption":
            kind = "figure" if any("figure" in each for each in self.environments) else "table"
            is_numbered = not given[0] and not any(each.startswith("sub") for each in self.environments)
            label = f"{kind.title()} {self.counters.step(kind)}: " if is_numbered else ""
            return f"{self.end_paragraph()}{label}{self._of(given[-1])}<p>"
        if name == commands.CODE_BLOCK:
            return f"{self.end_paragraph()}<pre>{self._literal(given[0])}</pre>"
        return self.end_paragraph() if name in ("par", "newpage", "clearpage", "bigskip", "medskip") else None

    def _item_mark(self, label: Node) -> str:
        if label is not None:
            mark = self._of(label).strip()
            return (
                f"- {mark}:"
                if self.environments[-1:] == ["description"] and mark[-1:].isalnum()
                else f"- {mark}"
            )
        if not self.lists or not self.lists[-1]:
            return "-"
        return escape(self.counters.next_item(self._list_depth() - 1, self.lists[-1]))

    def _list_depth(self) -> int:
        return min(sum(map(bool, self.lists)), len(ITEM_COUNTERS) - 1)

    def _inline(self, node: Node) -> str:
        name, given = node.macroname, arguments(node)
        if name in _TAGS:
            return f"<{_TAGS[name]}>{self._of(given[-1])}</{_TAGS[name]}>"
        if name == "textcolor" and self.is_paper_white and source_of(given[1]) == "white":
            return f"<span hidden>{self._of(given[-1])}</span>"
        if name == "replaced":
            return f"{self._of(given[1])}<s>{self._of(given[2])}</s>"
        if name in ("\\", "newline", "linebreak"):
            return "<br>"
        if name in ("footnote", "thanks", "footnotemark", "footnotetext"):
            return self._footnote(name, given[-1])
        if name in commands.REFERRING:
            labels = ", ".join(f"\1{escape(label.strip())}\2" for label in source_of(given[0]).split(","))
            return f"({labels})" if name == "eqref" else labels
        if name in commands.CITING:
            return f" [{escape(source_of(given[-1]))}]"
        if name in (commands.CODE, commands.ADDRESS):
            return (
                f"<code>{self._literal(given[0])}</code>"
                if name == commands.CODE
                else self._literal(given[0])
            )
        if name == "href":
            return f'<a href="{self._of(given[0])}">{self._of(given[1])}</a>'
        if name in commands.ACCENTS:
            return accented(name, self._of(given[0]))
        if name in ("ensuremath", "SI", "qty", "si", "unit", *commands.FRACTIONS):
            return escape(formula([node], self.omissions))
        self._record(name, given)
        if name in commands.MACROS:
            return "".join(map(self._of, shown_arguments(node))) or " " * (name in ("hspace", "vspace"))
        # TeX drops the space after a command, but most that would be lost here come after a word.
        symbol = SYMBOLS.get(name, "")
        return escape(symbol) + " " * (
            bool(node.macro_post_space) and not (len(symbol) == 1 and symbol.isalpha())
        )

    def _footnote(self, name: str, text: Node) -> str:
        if name == "thanks":
            mark = "*"
        else:
            self.counters.values["footnote"] += name != "footnotetext"
            mark = raised(str(self.counters.values["footnote"]))
        if name != "footnotemark":
            waiting, self.notes = self.notes, []
            note = f"{mark} {self._of(text)}"
            self.notes = [*waiting, note, *self.notes]
        return "" if name == "footnotetext" else mark

    def _record(self, name: str, given: list[Node]) -> None:
        """What a command that prints nothing changes."""
        counters = self.counters
        if name in _TITLE_PARTS:
            self.title[name] = given[-1]
        elif name == "label":
            counters.labels[escape(source_of(given[0]))] = escape(counters.latest)
        elif name in ("setcounter", "addtocounter") and re.fullmatch(
            "-?[0-9]{1,6}", value := source_of(given[1])
        ):
            counter = source_of(given[0])
            counters.values[counter] = int(value) + (
                counters.values[counter] if name == "addtocounter" else 0
            )
        elif name == "numberwithin":
            counters.within[source_of(given[0])] = source_of(given[1])
        elif name == "appendix":
            counters.start_appendix()
        elif name == "documentclass" and source_of(given[-1]) in ("beamer", "moderncv"):
            counters.values["secnumdepth"] = -2
        elif name == "newtheorem":
            star, kind, shared, _, within = map(source_of, given)
            self.theorems[kind] = self._of(given[3]), "" if star else shared or kind
            if within:
                counters.within[kind] = within
        elif name in (*commands.INCLUDING, "import", "subimport", "inputminted"):
            self.omissions.add("included file")
        elif name in ("note", "invisible", "todo", "phantom"):
            self.omissions.add("hidden passage", " " in source_of(given[-1]))

    def _literal(self, position: Node) -> str:
        return escape(self.literals[int(source_of(position))])

    def _environment(self, node: Node) -> str:
        name, body, given = self.environments[-1], node.nodelist, arguments(node)
        if name in _FORMULAS:
            return self._equations(node)
        if name in _DRAWINGS:
            self.omissions.add("drawing")
            return " "
        if name in commands.TABLES:
            return "<p>" + table_html(body, self.html) + "<p>"
        start = self.end_paragraph()
        if name in _LISTS:
            is_numbered = "enum" in name or name == "questions"
            self.lists.append(
                self.counters.start_list(self._list_depth(), source_of(given[0])) if is_numbered else ""
            )
            # An item's text may start after an empty line, and still belongs with its mark.
            html = re.sub(f"{_ITEM_START}(?:\\s|<p>)*", "", self.html(body))
            self.lists.pop()
            return start + html + self.end_paragraph()
        if name == "frame":
            first = next((n for n, part in enumerate(body) if part.latex_verbatim().strip()), 0)
            if body and isinstance(body[first], LatexGroupNode):
                start, body = self._heading(6, "", body[first]), body[first + 1 :]
        elif name in self.theorems:
            title, counter = self.theorems[name]
            start += f"{title} {self.counters.step(counter)}" if counter else title
            start += f" ({self._of(given[0])}). " if given[0] else ". "
        elif name in ("abstract", "proof"):
            start += f"{name.title()}. "
        elif name.endswith("block"):
            start += f"{self._of(given[-1])}<br>"
        return start + self.html(body) + self.end_paragraph()

    def _equations(self, node: Node) -> str:
        name, lines = node.environmentname, []
        for row in [node.nodelist] if name.startswith("multline") else split(node.nodelist, "\\"):
            if not (text := escape(formula(row, self.omissions)).strip()):
                continue
            if not name.endswith(("*", "math")) and not {"nonumber", "notag", "tag"} & set(map(name_of, row)):
                text += f" ({self.counters.step('equation')})"
            self.html([part for part in row if name_of(part) == "label"])
            lines.append(text)
        return f"<br>{'<br>'.join(lines)}<br>"
