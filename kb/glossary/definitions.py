"""Looking up a term by name, for `footnote define` and `/define`."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain

from core.errors import FootnoteError
from core.language.text import clean, one_line, shorten
from kb.glossary.entries import GlossaryEntry
from kb.glossary.formatting import entry_markdown, inline
from kb.glossary.intent import defined_by
from kb.glossary.lookup import BEST, Lookup
from kb.glossary.mentions import Form
from kb.glossary.spelling import compact

MAX_TERM_CHARS = 200
# Of difflib's ratio. Two swapped letters in a word of three leave two thirds.
_ALIKE = 0.66
# Where some names are this much alike, the others are not offered.
_CLOSELY_ALIKE = 0.8


@dataclass(frozen=True, slots=True)
class Sourced:
    entry: GlossaryEntry
    filename: str


@dataclass(frozen=True, slots=True)
class Definition:
    term: str  # as it was asked for
    entries: tuple[Sourced, ...] = ()
    near_matches: tuple[str, ...] = ()  # when there is no entry; each can be looked up in turn
    has_glossary: bool = True


def define(lookup: Lookup, term: str) -> Definition:
    term = shorten(one_line(clean(term)), MAX_TERM_CHARS)
    if not term:
        raise FootnoteError("The term is empty; type the word or acronym to look up.")
    entries = lookup.meanings(lookup.names.exactly(term)) or defined_by(lookup, term)
    if entries:
        return Definition(term, tuple(Sourced(e, lookup.locations[e].file.filename) for e in entries[:BEST]))
    return Definition(term, (), _near_matches(lookup, term), has_glossary=bool(lookup.locations))


def suggest(lookup: Lookup, prefix: str, limit: int) -> list[str]:
    """Names that start with what has been typed, then those that hold it."""
    return _one_for_each_entry(_completions(lookup, compact(prefix[:MAX_TERM_CHARS])), limit)


def definition_markdown(definition: Definition) -> str:
    if not definition.entries:
        return inline(not_found(definition))
    return "\n\n".join(
        f"{entry_markdown(found.entry)}\n\nSource: {inline(one_line(found.filename))}"
        for found in definition.entries
    )


def not_found(definition: Definition) -> str:
    """As plain text."""
    if not definition.has_glossary:
        return "This knowledge base has no glossary; add a YAML file with `terms` or `acronyms` at its top."
    guesses = f" Did you mean: {', '.join(definition.near_matches)}?" if definition.near_matches else ""
    return f"The glossary has no entry for “{definition.term}”.{guesses}"


def _near_matches(lookup: Lookup, term: str) -> tuple[str, ...]:
    typed, names = compact(term), lookup.names
    alike = get_close_matches(typed, names.spellings, 2 * BEST, _ALIKE)
    alike = get_close_matches(typed, alike, 2 * BEST, _CLOSELY_ALIKE) or alike
    searched = (match.entry for match in lookup.search(term, names.mentions(term), related=False))
    forms = chain(
        (form for spelling in alike for form in names.spelled(spelling)),
        _completions(lookup, typed) if len(typed) > 1 else (),
        (Form(entry, "name", entry.name()) for entry in searched),
    )
    return tuple(_one_for_each_entry(forms, BEST))


def _completions(lookup: Lookup, typed: str) -> Iterable[Form]:
    names = lookup.names
    holding = (spelling for spelling in names.spellings if typed in spelling)
    return (
        form for spelling in chain(names.starting_with(typed), holding) for form in names.spelled(spelling)
    )


def _one_for_each_entry(forms: Iterable[Form], limit: int) -> list[str]:
    seen: set[GlossaryEntry] = set()
    shown: dict[str, str] = {}
    for form in forms:
        if len(shown) >= limit:
            break
        if form.entry not in seen and form.kind != "data_column":
            seen.add(form.entry)
            shown.setdefault(compact(form.text), form.text)
    return list(shown.values())
