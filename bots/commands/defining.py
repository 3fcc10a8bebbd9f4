"""/define."""

from bots.commands.context import Caller, CommandServices, Screen, current_kb
from bots.replies.markdown import paragraphs
from core.errors import FootnoteError
from core.language.text import clean
from kb.glossary.definitions import definition_markdown

SUGGESTIONS = 25


def define(services: CommandServices, caller: Caller, term: str) -> Screen:
    if not (term := clean(term).strip()):
        raise FootnoteError("Name the term, as in /define recursion.")
    return Screen(
        paragraphs(definition_markdown(services.glossaries.define(current_kb(services, caller), term)))
    )


def suggest_terms(services: CommandServices, caller: Caller, typed: str) -> dict[str, str]:
    return {
        term: term for term in services.glossaries.suggest(current_kb(services, caller), typed, SUGGESTIONS)
    }
