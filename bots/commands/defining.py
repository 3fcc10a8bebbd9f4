"""/define."""

from bots.commands.context import Caller, Desk, Screen, current_kb
from bots.replies.markdown import paragraphs
from core.errors import FootnoteError
from core.language.text import clean
from kb.glossary.definitions import definition_markdown

SUGGESTIONS = 25


def define(desk: Desk, caller: Caller, term: str) -> Screen:
    if not (term := clean(term).strip()):
        raise FootnoteError("Name the term, as in /define recursion.")
    return Screen(paragraphs(definition_markdown(desk.glossaries.define(current_kb(desk, caller), term))))


def suggest_terms(desk: Desk, caller: Caller, typed: str) -> dict[str, str]:
    return {term: term for term in desk.glossaries.suggest(current_kb(desk, caller), typed, SUGGESTIONS)}
