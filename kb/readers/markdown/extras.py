"""What GitHub, Pandoc and Jupyter add to Markdown: formulas, footnotes, and marks of one character."""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from core.language.display import FORMULA, is_formula
from core.language.text import one_line
from kb.readers.omissions import Omissions
from kb.readers.scripts import lowered, raised

_FORMULA = re.compile(FORMULA)
# Kramdown's authors double the backslash of a formula's brackets.
_DOUBLED = re.compile(r"\\(\\[(\[])(.{1,1000}?)\\(\\[)\]])", re.DOTALL)
_SCRIPT = re.compile(r"(?<=[A-Za-z)])~([A-Za-z\d+-]{1,6})~(?!~)|(?<=[\w)])\^([A-Za-z\d+−-]{1,6})\^")
# Only whole words, since "9~10" is a range in Korean, "~5" is about five, and "~/bin" a path.
_STRUCK = re.compile(r"(?<![^\s(])~(?=[\w$€£])([^~`\n]{1,500}(?<![\s/]))~(?![^\s.,;:!?)])")


def extras(parser: MarkdownIt) -> None:
    footnote_plugin(parser, inline=False, move_to_end=False)
    parser.inline.ruler.before("escape", "formula", _formula)
    parser.inline.ruler.before("strikethrough", "short_marks", _short_marks)
    parser.add_render_rule("footnote_ref", _note_mark)


def with_notes_in_place(tokens: list[Token], omissions: Omissions) -> list[Token]:
    """Left at the end, a footnote would be cited under the last heading."""
    notes: dict[str, list[Token]] = {}
    body: list[Token] = []
    open_lists = [body]
    for token in tokens:
        if token.type == "footnote_reference_open":
            open_lists.append(notes.setdefault(token.meta["label"], []))
        elif token.type == "footnote_reference_close":
            open_lists.pop()
        else:
            open_lists[-1].append(token)
    placed = list(_followed_by_notes(body, notes))
    omissions.add("unused footnote", len(notes))
    return placed


def _followed_by_notes(tokens: list[Token], notes: dict[str, list[Token]]) -> Iterator[Token]:
    marks: list[Token] = []
    depth = 0
    for token in tokens:
        yield token
        depth += token.nesting
        marks += [child for child in token.children or () if child.type == "footnote_ref"]
        if depth == 0:
            for mark in marks:
                note = notes.pop(mark.meta["label"], [])
                if first := next((part.children for part in note if part.children), None):
                    first.insert(0, Token("text", "", 0, content=f"{_number(mark)} "))
                yield from _followed_by_notes(note, notes)
            marks = []


def _number(mark: Token) -> str:
    return raised(str(mark.meta["id"] + 1))


def _note_mark(_renderer: Any, tokens: list[Token], index: int, *_: Any) -> str:
    follows_another = index > 0 and tokens[index - 1].type == "footnote_ref"
    return " " * follows_another + _number(tokens[index])


def _formula(state: StateInline, silent: bool) -> bool:
    """Markdown would take its backslashes for escapes and its underscores for emphasis."""
    if state.src[state.pos] not in "$\\":
        return False
    if match := _DOUBLED.match(state.src, state.pos, state.posMax):
        formula = "".join(match.groups())
    elif match := _FORMULA.match(state.src, state.pos, state.posMax):
        formula = match[0]
    else:
        return False
    # Two prices may have anything between them, such as a comment or struck-out words.
    if not is_formula(formula) or re.search("<!--|</|~~|`", formula):
        return False
    if not silent:
        state.pending += one_line(formula)
    state.pos = match.end()
    return True


def _short_marks(state: StateInline, silent: bool) -> bool:
    if silent or state.src[state.pos] not in "~^":
        return False
    if match := _SCRIPT.match(state.src, state.pos, state.posMax):
        state.pending += lowered(match[1]) if match[1] else raised(match[2])
    elif match := _STRUCK.match(state.src, state.pos, state.posMax):
        state.push("s_open", "s", 1)
        state.push("text", "", 0).content = match[1]
        state.push("s_close", "s", -1)
    else:
        return False
    state.pos = match.end()
    return True
