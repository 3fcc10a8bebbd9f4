"""Sentences that tell what a known term does, or what is done with it."""

import re
from collections.abc import Iterator

from kb.study import lexicon
from kb.study.descriptions import ARTICLE, FRAME, NAME, Description, blanked
from kb.study.drafts import BLANK, echo
from kb.study.statements import Statement, any_of, has_early_pronoun
from kb.study.terms import CODE, MOST_WORDS, ROLE, WORD, Vocabulary, is_plural

_SUBJECT = re.compile(rf"{FRAME}{ARTICLE}(?P<words>(?:{CODE}|{WORD}) .+)")
_ONE_DOES = re.compile(
    rf" {lexicon.ADVERBS}(?:is|has|{lexicon.MODALS}|(?P<verb>[a-z]+(?<![su])s)) (?P<next>\S+)"
)
_MANY_DO = re.compile(
    rf" {lexicon.ADVERBS}(?:are|have|{lexicon.MODALS}"
    r"|(?P<verb>[a-z]+(?:ss|[^\Ws])(?<!ing)(?<![^e]ed)(?<!ly))) "
)
_SETTING = re.compile(rf"(?P<lead>(?:With|Without) (?:an? )?){NAME}(?P<rest>,? (?:we|you|one|the|each) .+)")
_PERSON = re.compile(lexicon.PEOPLE)
_SUMS_UP = any_of(lexicon.SUMMING_SECTIONS)
_NARRATES = any_of(lexicon.NARRATION)
_MEANS = re.compile(
    rf"(?P<lead>(?:(?:We|You) (?:\w+ ){{0,2}}use|Use) (?:an? |the )?){NAME}(?P<rest> (?:to|for|when) .+)"
)
_ITS = re.compile(r"Its (?P<thing>\w+(?: \w+)?)(?P<rest> is .+)")
_IT = re.compile(r"(?i:it)(?P<rest> (?!is (?:\w+ ){1,2}(?:to|that)\b|turns|seems|looks|depends).+)")
_THEY = re.compile(r"(?i:they)(?P<rest> .+)")
_PRONOUN = re.compile(r"(?i:its?|they) ")
_OF_THE_CLAUSE = re.compile(r"(?:means|makes|is why|is what|is not|gives|leads|results|can be|we|you|I)\b")
_TOOL = re.compile(rf"(?i)(?<!before )(?<!after )\b(?:{lexicon.BEFORE_TOOLS}) (?:the |an? )?$")
_AGENT = re.compile(r"(?:^|\b(?:by|from|to|with|contact|notify|ask) )(?i:the |your |an? )?$")
# A thing that is one of several, or an example, could be swapped for another.
_AMONG_BEFORE = re.compile(
    r"(?i)(?:(?:`|[A-Z]\w+),? (?:and|or)|`,|/|\b(?:like|as|including|similar to|vs\.?|than)) ?(?:the )?$"
)
_AMONG_AFTER = re.compile(r",? (?:and|or|vs\.?) (?:the )?(?:`[^`]*`(?! on)|[A-Z])|, `| ?/|\w|'s")


def uses_in(
    statement: Statement, before: Description | None, vocabulary: Vocabulary
) -> Iterator[Description]:
    """`before` is what the sentence before it says of its subject."""
    if _PRONOUN.match(statement.text):
        yield from _as_pronoun(statement, before, vocabulary)
    elif not (_NARRATES.search(statement.text) or ": " in statement.text):
        subject = _as_subject(statement, vocabulary)
        yield from [subject] if subject else _as_object(statement, vocabulary)
        yield from _as_means(statement, vocabulary)
        yield from _before_which(statement, vocabulary)


def has_term_as_subject(description: Description) -> bool:
    return BLANK in description.text and description.text.partition(BLANK)[0].lower() in ("", "a(n) ", "the ")


def _as_pronoun(
    statement: Statement, before: Description | None, vocabulary: Vocabulary
) -> Iterator[Description]:
    """It stands for the last sentence's subject, or at the start of a section for its heading."""
    heading = statement.chunk.passage.section_heading
    if before:
        term, article, start, plural = (
            before.term,
            before.text.partition(BLANK)[0],
            before.start,
            before.plural,
        )
    elif heading and statement.start <= 2 and (named := vocabulary.find(heading)):
        term, article, start, plural = named, "", statement.start, is_plural(heading)
    else:
        return
    if match := (_THEY if plural else _IT).fullmatch(statement.text):
        yield Description(term, article + BLANK + match["rest"], statement, start, False, plural)
    elif not plural and (match := _ITS.fullmatch(statement.text)):
        text = f"The {match['thing']} of {article.lower()}{BLANK}{match['rest']}"
        yield Description(term, text, statement, start, False, False)


def _as_object(statement: Statement, vocabulary: Vocabulary) -> Iterator[Description]:
    text = statement.text
    for match in [] if has_early_pronoun(text) else re.finditer(f"{CODE}|{ROLE}", text):
        lead, rest, term = text[: match.start()], text[match.end() :], vocabulary.find(match[0])
        if (
            not term
            or _AMONG_BEFORE.search(lead)
            or _AMONG_AFTER.match(rest)
            or lead.count("(") > lead.count(")")
        ):
            continue
        # "The overall time…" is that of some one run.
        is_used = term.is_code and _TOOL.search(lead) and not lead.startswith("The ")
        if is_used or (term.type == "role" and _AGENT.search(lead) and lead.count(" ") > 1):
            asked = blanked(lead, _value(match[0]) + rest)
            yield Description(term, asked, statement, statement.start, False, is_plural(match[0]))


def _as_means(statement: Statement, vocabulary: Vocabulary) -> Iterator[Description]:
    match = _MEANS.fullmatch(statement.text) or _SETTING.fullmatch(statement.text)
    if not match or has_early_pronoun(statement.text):
        return
    if (term := vocabulary.find(match["name"])) and term.is_established and not term.is_code:
        text = blanked(match["lead"], match["rest"])
        yield Description(term, text, statement, statement.start, False, is_plural(match["name"]))


def _before_which(statement: Statement, vocabulary: Vocabulary) -> Iterator[Description]:
    """From "…than `LinearModel`, which learns one weight for each feature"."""
    lead, which, rest = statement.text.partition(", which ")
    # A clause that ends in a comma is followed by the rest of the outer sentence.
    if not which or "," in rest or _OF_THE_CLAUSE.match(rest):
        return
    words = lead.split(" ")
    for length in range(min(MOST_WORDS, len(words) - 1), 0, -1):
        name = " ".join(words[-length:])
        if (term := vocabulary.find(name)) and (term.is_established or term.type != "concept"):
            if _is_predicate(name, f" {rest}", vocabulary) and words[-length - 1] not in (
                "of",
                "and",
                "or",
                "calling",
            ):
                yield Description(term, f"{BLANK} {rest}", statement, statement.start, False, is_plural(name))
            return


def _as_subject(statement: Statement, vocabulary: Vocabulary) -> Description | None:
    if not (match := _SUBJECT.fullmatch(statement.text)):
        return None
    words, article = match["words"].split(" "), match["article"] or ""
    for length in range(min(MOST_WORDS, len(words) - 2), 0, -1):
        name, rest = " ".join(words[:length]), " " + " ".join(words[length:])
        if not _is_predicate(name, rest, vocabulary) or not (term := vocabulary.add(name)):
            continue
        is_general = length > 1 and article.lower() != "the " and len(term.mentions) > 1
        headings = " ".join(statement.chunk.passage.headings[-2:])
        is_the_topic = term.is_established and (echo(name, headings) or _SUMS_UP.search(headings))
        is_general &= name.split()[0].lower() not in lexicon.DEGREES
        if term.type == "concept" and _PERSON.fullmatch(term.key[-1]):
            return None
        if term.is_defined or term.type != "concept" or is_general or is_the_topic:
            text = blanked((match["frame"] or "") + article, _value(name) + rest)
            return Description(term, text, statement, statement.start, False, is_plural(name))
    return None


def _value(name: str) -> str:
    """Of `verbose=1`, the "=1" stays in the question."""
    return "".join(name.strip("`").partition("=")[1:])


def _is_predicate(subject: str, rest: str, vocabulary: Vocabulary) -> bool:
    if is_plural(subject):
        match = _MANY_DO.match(rest)
        if not match or match["verb"] in lexicon.FUNCTION_WORDS:
            return False
        # "Amazon RDS supports access to…" has no plural "supports".
        if match["verb"] and " " in subject and not vocabulary.is_noun(subject.rpartition(" ")[2]):
            return False
        return match["verb"] not in vocabulary.nouns or rest.split()[1] in lexicon.DETERMINERS
    if not (match := _ONE_DOES.match(rest)):
        return False
    if not match["verb"] or match["next"] in lexicon.DETERMINERS:
        return True
    # "Helper T cells express…" has no verb "cells".
    is_noun = match["verb"] in vocabulary.nouns or match["next"] in lexicon.AFTER_NOUNS
    return not is_noun and match["verb"] not in lexicon.FUNCTION_WORDS
