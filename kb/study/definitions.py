"""Definitions: "X is a…", "… is called X", "X: …", and a glossary's entries."""

import re
from collections.abc import Iterator

from core.language.text import CELL_SEPARATOR
from core.passages import Chunk
from core.schemas import EXCERPT_CHARS
from kb.study import lexicon
from kb.study.descriptions import ARTICLE, FRAME, NAME, Description, blanked
from kb.study.statements import Statement, any_of, has_early_pronoun
from kb.study.terms import Term, Vocabulary, is_plural

_SHORT_NAME = r"(?: \([\w -]{2,30}\))?"
_LABELLED = re.compile(rf"(?:- )?{NAME}{_SHORT_NAME}(?::| =| [-–—]) (?P<meaning>.+)")
_DEFINED = re.compile(rf"{FRAME}{ARTICLE}{NAME}{_SHORT_NAME}(?P<rest> (?:{lexicon.DEFINING_VERBS}) .+)")
_CALLED = r"(?:\w+ly |often |sometimes )?(?:called|known as|referred to as|termed) "
_NAMED = re.compile(rf"(?P<lead>.{{20,}} (?:is|are) {_CALLED}){ARTICLE}{NAME}{_SHORT_NAME}\.?")
_NAMES_THE_LAST = re.compile(
    rf"(?:(?P<called>(?:This(?: \w+)? is|These(?: \w+)? are) {_CALLED}|We call this )"
    rf"|This is ){ARTICLE}{NAME}{_SHORT_NAME}[.!]?"
)
_PURPOSE = re.compile(
    r"(?P<lead>(?i:the) (?:\w+ )?(?:goal|purpose|point|idea|aim|role|job) (?:of|behind) (?:an? |the |our )?)"
    rf"{NAME}(?P<rest> is .+)"
)
_MEANING_COLUMN = re.compile(f"(?i){lexicon.MEANING_COLUMNS}")
_PHRASE = re.compile(r"An? (?:[\w-]+(?<!s) ){1,3}(?:that|which|where|whose|who|of|for|used|in which) ")
_HAS_VERB = any_of(f"is|are|was|were|has|have|{lexicon.MODALS}")
_SORTED = re.compile(r" (?:is|are) (?:an?|the) (?:[\w-]+ ){1,3}(?:that|which|of|where|in which|used|made) ")
_CHAIN = re.compile(r"[^(:]* = [^(]* = ")
_EXAMPLE = any_of("examples?|case study|demo")
_MERE_LIST = re.compile(r"(?:[^,]{1,25}, ){3}")


def definition_in(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    if _is_glossary_entry(statement.chunk):
        return _entry(statement, vocabulary)
    readers = (_naming_the_last, _named, _labelled, _defined, _under_its_heading)
    return next(filter(None, (read(statement, vocabulary) for read in readers)), None)


def definitions_in_row(statement: Statement, vocabulary: Vocabulary) -> Iterator[Description]:
    """A table of two rows has too few options in its columns, but its terms are like any others."""
    (_, _, name), *cells = (cell.partition(": ") for cell in statement.text.split(CELL_SEPARATOR))
    for column, _, meaning in cells:
        if _MEANING_COLUMN.fullmatch(column) and name and (term := vocabulary.add(name)):
            yield Description(term, meaning, statement, statement.start, True)


def _naming_the_last(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    match, before = _NAMES_THE_LAST.fullmatch(statement.text), statement.before
    if not (match and before) or has_early_pronoun(before.text):
        return None
    term = vocabulary.add(match["name"]) if match["called"] else vocabulary.find(match["name"])
    if not (term and (match["called"] or term.is_established)):
        return None
    return Description(term, before.text, statement, before.start, True)


def _named(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    match = _NAMED.fullmatch(statement.text) or _PURPOSE.fullmatch(statement.text)
    if not (match and (term := vocabulary.add(match["name"]))) or has_early_pronoun(match["lead"]):
        return None
    # The goal of a whole field is that of each of its methods too.
    field = re.compile(rf"(?i)\b(?:approach\w* to|types? of|kinds? of) {re.escape(match['name'])}")
    if match.re is _PURPOSE and any(field.search(each.text) for each in term.mentions):
        return None
    parts = match.groupdict("")
    text = blanked(match["lead"] + parts.get("article", ""), parts.get("rest", ""))
    return Description(term, text, statement, statement.start, True, is_plural(match["name"]))


def _labelled(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    match = _LABELLED.fullmatch(statement.text) if statement.opens_line else None
    if not match or _CHAIN.match(statement.text) or _MERE_LIST.match(match["meaning"]):
        return None
    # In an example, "Target: the price" tells what the target is there.
    if _EXAMPLE.search(statement.chunk.passage.section_heading or ""):
        return None
    if not ((term := vocabulary.add(match["name"])) and _is_a_label(statement, term)):
        return None
    meaning = re.sub(r'^["“]([^"“”]*)["”]\.?$', r"\1", match["meaning"])
    return Description(term, meaning, statement, statement.start, True)


def _is_a_label(statement: Statement, term: Term) -> bool:
    """A term is used elsewhere, or stands in a list of terms. A speaker's name comes again and again."""
    lines = statement.chunk.passage.content.split("\n")
    labels = [match["name"] for line in lines if (match := _LABELLED.fullmatch(line))]
    if sum(line.removeprefix("- ").startswith(f"{term.name}:") for line in lines) > 1:
        return False
    # "Recall:" mostly brings something back to mind.
    if term.key == ("recall",):
        return term.has_heading
    return len(labels) > 2 or any(not _LABELLED.fullmatch(each.text) for each in term.mentions)


def _defined(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    match = _DEFINED.fullmatch(statement.text)
    if not (match and (term := vocabulary.add(match["name"]))):
        return None
    article = match["article"] or ""
    # "The model is a…" is about some one model.
    if article.lower() == "the ":
        is_general = len(term.key) > 1 and len(term.mentions) > 2
    else:
        is_general = bool(term.mentions[1:] or article or len(term.key) > 1 or _SORTED.match(match["rest"]))
    is_general &= term.key[0] not in lexicon.DEGREES
    if not (is_general or term.is_established or term.type != "concept"):
        return None
    text = blanked((match["frame"] or "") + article, match["rest"])
    return Description(term, text, statement, statement.start, True, is_plural(match["name"]))


def _under_its_heading(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    heading = statement.chunk.passage.section_heading
    if not (heading and statement.start <= 2 and _PHRASE.match(statement.text)):
        return None
    if _HAS_VERB.search(re.split(r" (?:that|which|where|whose|who) ", statement.text)[0]):
        return None
    term = vocabulary.add(heading)
    return Description(term, statement.text, statement, statement.start, True) if term else None


def _is_glossary_entry(chunk: Chunk) -> bool:
    return chunk.filename.endswith((".yaml", ".yml")) and "\ndefinition" in chunk.passage.content


def _entry(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    label, _, meaning = statement.excerpt.partition(": ")
    name = re.sub(r" \(.*", "", statement.chunk.passage.content.partition("\n")[0])
    if label != "definition" or not (term := vocabulary.add(name, is_listed=True)):
        return None
    return Description(
        term, meaning, statement, 0 if statement.end <= EXCERPT_CHARS else statement.start, True
    )
