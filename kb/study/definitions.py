"""Definitions: "X is a…", "… is called X", "X: …", and a glossary's entries."""

import re

from core.passages import Chunk
from core.schemas import EXCERPT_CHARS
from kb.study import lexicon
from kb.study.descriptions import ARTICLE, FRAME, NAME, Description, blanked
from kb.study.statements import Statement, has_early_pronoun
from kb.study.terms import Term, Vocabulary, is_plural

_SHORT_NAME = r"(?: \([\w -]{2,30}\))?"
_LABELLED = re.compile(rf"(?:- )?{NAME}{_SHORT_NAME}(?::| =| [-–—]) (?P<meaning>.+)")
_DEFINED = re.compile(rf"{FRAME}{ARTICLE}{NAME}{_SHORT_NAME}(?P<rest> (?:{lexicon.DEFINING_VERBS}) .+)")
_CALLED = r"(?:\w+ly |often |sometimes )?(?:called|known as|referred to as|termed) "
_NAMED = re.compile(rf"(?P<lead>.{{20,}} (?:is|are) {_CALLED}){ARTICLE}{NAME}{_SHORT_NAME}\.?")
_NAMES_THE_LAST = re.compile(
    rf"(?:(?P<called>This(?: \w+)? is {_CALLED}|We call this )|This is ){ARTICLE}{NAME}{_SHORT_NAME}[.!]?"
)
_PURPOSE = re.compile(
    r"(?P<lead>(?i:the) (?:\w+ )?(?:goal|purpose|point|idea|aim|role|job) (?:of|behind) (?:an? |the |our )?)"
    rf"{NAME}(?P<rest> is .+)"
)
_MERE_LIST = re.compile(r"(?:[^,]{1,25}, ){3}")


def definition_in(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    if _is_glossary_entry(statement.chunk):
        return _entry(statement, vocabulary)
    readers = (_naming_the_last, _named, _labelled, _defined)
    return next(filter(None, (read(statement, vocabulary) for read in readers)), None)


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
    parts = match.groupdict("")
    text = blanked(match["lead"] + parts.get("article", ""), parts.get("rest", ""))
    return Description(term, text, statement, statement.start, True, is_plural(match["name"]))


def _labelled(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    match = _LABELLED.fullmatch(statement.text) if statement.opens_line else None
    if not match or " = " in match["meaning"] or _MERE_LIST.match(match["meaning"]):
        return None
    if not ((term := vocabulary.add(match["name"])) and _is_a_label(statement, term)):
        return None
    meaning = re.sub(r'^["“]([^"“”]*)["”]\.?$', r"\1", match["meaning"])
    return Description(term, meaning, statement, statement.start, True)


def _is_a_label(statement: Statement, term: Term) -> bool:
    """A term is used elsewhere, or stands in a list of terms. A speaker's name comes again and again."""
    lines = statement.chunk.passage.content.split("\n")
    labels = [match["name"] for line in lines if (match := _LABELLED.fullmatch(line))]
    is_used = any(not _LABELLED.fullmatch(each.text) for each in term.mentions)
    return labels.count(term.name) < 2 and (is_used or len(labels) > 2)


def _defined(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    match = _DEFINED.fullmatch(statement.text)
    if not (match and (term := vocabulary.add(match["name"]))):
        return None
    article = match["article"] or ""
    # "The model is a…" is about some one model.
    if article.lower() == "the ":
        is_general = len(term.key) > 1 and len(term.mentions) > 2
    else:
        is_general = bool(term.mentions[1:] or article or len(term.key) > 1)
    if not (is_general or term.is_established or term.type != "concept"):
        return None
    text = blanked((match["frame"] or "") + article, match["rest"])
    return Description(term, text, statement, statement.start, True, is_plural(match["name"]))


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
