"""What the material says of its terms: definitions, glossary entries, and what a term does or is for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core.language.lexicon import LIGHT_WORDS
from core.passages import Chunk
from core.schemas import EXCERPT_CHARS
from kb.study import lexicon
from kb.study.drafts import BLANK
from kb.study.statements import Statement, any_of, has_early_pronoun, standing_alone, stems
from kb.study.terms import CODE, MOST_WORDS, ROLE, WORD, Term, Vocabulary, is_plural

# Of keywords that are not vague. With fewer, other terms fit too.
DEFINING_KEYWORDS = 3
TELLING_KEYWORDS = 4

_VAGUE = stems(f"{lexicon.VAGUE_WORDS} {LIGHT_WORDS}")
_NAME = rf"(?:{CODE}|{WORD}(?: {WORD}){{0,{MOST_WORDS - 1}}}?)"
_ARTICLE = r"(?P<article>(?i:an?|the) )?"
_QUOTED = rf"[\"“]?(?P<name>{_NAME})[\"”]?"
_SHORT_NAME = r"(?: \([\w -]{2,30}\))?"
_LABELLED = re.compile(rf"{_QUOTED}{_SHORT_NAME}(?::| =| [-–—]) (?P<meaning>.+)")
_FRAME = r"(?P<frame>(?:In|With|For) [\w -]{2,30}, |By default,? )?"
_DEFINED = re.compile(rf"{_FRAME}{_ARTICLE}{_QUOTED}{_SHORT_NAME}(?P<rest> (?:{lexicon.DEFINING_VERBS}) .+)")
_CALLED = r"(?:called|known as|referred to as|termed)"
_NAMED = re.compile(
    rf"(?P<lead>.{{20,}} (?:is|are) (?:\w+ly |often )?{_CALLED} ){_ARTICLE}{_QUOTED}{_SHORT_NAME}\.?"
)
_NAMES_THE_LAST = re.compile(
    rf"(?:This(?: \w+)? is (?:\w+ly |often |sometimes )?(?P<called>{_CALLED} )?|We call this )"
    rf"{_ARTICLE}{_QUOTED}[.!]?"
)
_PURPOSE = re.compile(
    r"(?P<lead>(?i:the) (?:\w+ )?(?:goal|purpose|point|idea|aim|role|job) (?:of|behind) )(?:an? |the |our )?"
    rf"{_QUOTED}(?P<rest> is .+)"
)
_SETTING = re.compile(rf"(?P<lead>In |With )(?:an? )?{_QUOTED}(?P<rest>,? (?:we|you|one|the|each) .+)")
_MEANS = re.compile(
    rf"(?P<lead>(?:.+ )?(?i:use|using|with|set|setting|call|calling) (?:the )?)"
    rf"(?P<name>{CODE})(?P<rest>(?:[ .,].*)?)"
)
_ROLE = re.compile(
    rf"(?P<lead>(?:.+ (?:by|from|to|with|contact|notify|ask) )?(?i:the |your |an? )?)"
    rf"(?P<name>{ROLE})(?P<rest>.*)"
)
_SUBJECT = re.compile(rf"{_FRAME}{_ARTICLE}(?P<words>(?:{CODE}|{WORD})(?: .+))")
_ONE_DOES = re.compile(rf" {lexicon.ADVERBS}(?:is|has|was|{lexicon.MODALS}|[a-z]+(?<![su])s) ")
_MANY_DO = re.compile(
    rf" {lexicon.ADVERBS}(?:are|have|were|{lexicon.MODALS}|(?P<verb>[a-z]+(?<!s)(?<!ing)(?<!ed))) "
)
_AFTER_A_NOUN = re.compile(
    r" \w+s (?:is|are|was|were|of|can|will|have|has|that|which|and|or|may|should|do)\b"
)
_SUPPOSES = any_of(lexicon.SUPPOSITIONS)
_DENIES = any_of(lexicon.DENIALS)


@dataclass(frozen=True, slots=True)
class Description:
    term: Term
    text: str  # a sentence with a blank for the term, or else the term's meaning
    statement: Statement
    start: int  # of its excerpt, which may begin a sentence earlier
    is_definition: bool
    plural: bool | None = None  # where the sentence's grammar tells

    @property
    def excerpt(self) -> str:
        return self.statement.chunk.passage.content[self.start : self.statement.end]


def describe(statements: Sequence[Statement], vocabulary: Vocabulary) -> list[Description]:
    """Definitions are found first, as they tell which words are terms."""
    prose = [each for each in statements if each.is_taught and each.kind != "row"]
    found = {each: made for each in prose if (made := _definition(each, vocabulary))}
    for description in found.values():
        description.term.is_established = True
    for statement in prose:
        before = found.get(statement.before) if statement.before else None
        if statement not in found and (made := _property(statement, before, vocabulary)):
            found[statement] = made
    clear = [each for description in found.values() for each in _made_clear(description)]
    for description in clear:
        description.term.is_described = True
    return clear


def _definition(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    text, start = statement.text, statement.start
    if _is_glossary_entry(statement.chunk):
        return _entry(statement, vocabulary)
    if (match := _NAMES_THE_LAST.fullmatch(text)) and (before := statement.before):
        term = (
            vocabulary.add(match["name"])
            if match["called"] or "call" in text
            else vocabulary.find(match["name"])
        )
        if term and (match["called"] or term.is_established) and not has_early_pronoun(before.text):
            return Description(term, before.text, statement, before.start, True)
    elif (match := _NAMED.fullmatch(text)) and (term := vocabulary.add(match["name"])):
        return Description(term, f"{match['lead']}{BLANK}", statement, start, True, is_plural(match["name"]))
    elif (match := _LABELLED.fullmatch(text)) and statement.opens_line:
        term = vocabulary.add(match["name"])
        if term and _is_a_label(statement, term) and " = " not in match["meaning"]:
            return Description(term, match["meaning"].strip('"“”.'), statement, start, True)
    if (match := _DEFINED.fullmatch(text)) and (term := vocabulary.add(match["name"])):
        is_known = term.is_established or term.type != "concept"
        is_general = (match["article"] or "").lower() != "the " or (len(term.key) > 1 and term.mentions[2:])
        if is_known or (is_general and (term.mentions[1:] or match["article"] or len(term.key) > 1)):
            blanked = f"{match['frame'] or ''}{BLANK}{match['rest']}"
            return Description(term, blanked, statement, start, True, is_plural(match["name"]))
    return None


def _is_a_label(statement: Statement, term: Term) -> bool:
    """A term is used elsewhere, or stands in a list of terms. "Next week: …" is neither."""
    used = [each for each in term.mentions if not _LABELLED.fullmatch(each.text)]
    lines = statement.chunk.passage.content.split("\n")
    labelled = [match["name"] for line in lines if (match := _LABELLED.fullmatch(line.removeprefix("- ")))]
    if labelled.count(term.name) > 1:
        return False
    return bool(used) or len(labelled) > 2


def _is_glossary_entry(chunk: Chunk) -> bool:
    return chunk.filename.endswith((".yaml", ".yml")) and "\ndefinition" in chunk.passage.content


def _entry(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    if not statement.excerpt.startswith("definition: "):
        return None
    name = re.sub(r" \(.*", "", statement.chunk.passage.content.partition("\n")[0])
    term = vocabulary.add(name, is_listed=True)
    meaning = statement.excerpt.removeprefix("definition: ")
    start = 0 if statement.end <= EXCERPT_CHARS else statement.start
    return Description(term, meaning, statement, start, True) if term else None


def _property(statement: Statement, before: Description | None, vocabulary: Vocabulary) -> Description | None:
    text, start = statement.text, statement.start
    if before and before.text.startswith(BLANK) and re.match(r"It (?!is \w+ (?:to|that)\b)", text):
        return Description(before.term, BLANK + text[2:], statement, before.start, False, False)
    for pattern in (_PURPOSE, _SETTING, _MEANS, _ROLE):
        match = pattern.fullmatch(text)
        if not match or has_early_pronoun(match["lead"]):
            continue
        term = vocabulary.add(match["name"]) if pattern is _PURPOSE else vocabulary.find(match["name"])
        if term and (pattern is _PURPOSE or term.is_established or term.type != "concept"):
            lead = re.sub(r"\b([Aa])n? $", r"\1(n) ", match["lead"])
            blanked = f"{lead}{BLANK}{match['rest']}"
            return Description(term, blanked, statement, start, pattern is _PURPOSE, is_plural(match["name"]))
    if not (match := _SUBJECT.fullmatch(text)):
        return None
    words = match["words"].split(" ")
    for length in range(min(MOST_WORDS, len(words) - 2), 0, -1):
        name, rest = " ".join(words[:length]), " " + " ".join(words[length:])
        if not _is_predicate(rest, plural=is_plural(name)) or not (term := vocabulary.add(name)):
            continue
        is_general = length > 1 and (match["article"] or "").lower() != "the " and len(term.mentions) > 1
        if term.is_established or term.type != "concept" or is_general:
            blanked = f"{match['frame'] or ''}{BLANK}{rest}"
            return Description(term, blanked, statement, start, False, is_plural(name))
    return None


def _is_predicate(rest: str, *, plural: bool) -> bool:
    if not plural:
        return bool(_ONE_DOES.match(rest)) and not _AFTER_A_NOUN.match(rest)
    verb = _MANY_DO.match(rest)
    return bool(verb and verb["verb"] not in lexicon.FUNCTION_WORDS)


def _made_clear(description: Description) -> Iterator[Description]:
    text = standing_alone(description.text)
    if not text or (BLANK in description.text) != (BLANK in text) or len(description.excerpt) > EXCERPT_CHARS:
        return
    # What a term is not, or might be, holds for most other terms too.
    if not description.is_definition and (_DENIES.search(text) or _SUPPOSES.search(text)):
        return
    least = DEFINING_KEYWORDS if description.is_definition else TELLING_KEYWORDS
    if len(stems(text) - _VAGUE - stems(description.term.name)) >= least:
        yield replace(description, text=text)
