"""Questions on which way one thing goes when another changes, or how two things compare."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from random import Random

from kb.study import lexicon
from kb.study.descriptions import DEFINING_KEYWORDS, NAME, is_certain, telling
from kb.study.drafts import BLANK, Draft, cloze, shuffled
from kb.study.statements import Statement, any_of, is_course_business, standing_alone
from kb.study.terms import Vocabulary

_PAIRS = [tuple(pair.split("/")) for pair in lexicon.OPPOSITES.split("|")]
_OPPOSITE = {word: other for pair in reversed(_PAIRS) for word, other in (pair, pair[::-1])}
_DIRECTION = any_of("|".join(_OPPOSITE))
_CAUSE = re.compile(
    rf"(?i)(?:(?:as|if|when) (?:you|we) (?:move to )?|(?:as|if|when) \S+ (?:\S+ )?(?:is |gets )?"
    r"|the |an? |using |with )?"
    rf"(?:{'|'.join(_OPPOSITE)}|increasing|decreasing|reducing|lowering|raising|changing|adding) "
    r"(?!(?:than|of|and|or|is|on|in) )"
)
_COMPARED = re.compile(
    rf"(?:An? )?{NAME} (?:is|are|tends? to be) (?:a bit |a lot |much |\w+ly )*"
    rf"(?=(?:{'|'.join(_OPPOSITE)})(?: \w+)? than )"
)
_PRONOUN = any_of("it|its|they|them|their")
_NO_TREND = re.compile(r"(?i)\b(?:or|no|even|any|once|at|in|for|with|on|of) $")
_NO_TREND_AFTER = re.compile(
    r" (?:or|on|about|and (?:more|less)|than [\d$]|importantly|generally|info\w*|details?)\b"
)


def trend_drafts(statements: Sequence[Statement], vocabulary: Vocabulary) -> Iterator[Draft]:
    for statement in statements:
        if not (statement.is_taught and statement.kind != "row" and _DIRECTION.search(statement.text)):
            continue
        text = standing_alone(next(filter(_CAUSE.match, statement.text.split("; ")), statement.text))
        if not (text and (cause := _CAUSE.match(text) or _comparison(text, vocabulary)) and is_certain(text)):
            continue
        effects = list(_DIRECTION.finditer(text, cause.end()))
        if not 0 < len(effects) <= 2 or _PRONOUN.search(text) or is_course_business(text):
            continue
        if any(
            _NO_TREND.search(text[: each.start()]) or _NO_TREND_AFTER.match(text, each.end())
            for each in effects
        ):
            continue
        claim = text[: cause.end()] + _DIRECTION.sub(BLANK, text[cause.end() :])
        if len(telling(claim)) >= DEFINING_KEYWORDS - (cause.re is _COMPARED):
            words = [each[0].lower() for each in effects]
            options = partial(_options, words)
            yield Draft(
                cloze(claim),
                " … ".join(words),
                statement.chunk,
                statement.excerpt,
                claim,
                "trend",
                0.5,
                options,
            )


def _comparison(text: str, vocabulary: Vocabulary) -> re.Match[str] | None:
    """The words before "slower" in "Stacking is slower than voting", where a term is compared."""
    match = _COMPARED.match(text)
    term = vocabulary.find(match["name"]) if match else None
    return match if term and (term.is_established or term.type != "concept") else None


def _options(words: list[str], chance: Random) -> list[str]:
    ways = [shuffled([word, _OPPOSITE[word]], chance) for word in words]
    if len(ways) > 1:
        return [" … ".join(each) for each in product(*ways)]
    return [*ways[0], "neither " + " nor ".join(ways[0])]
