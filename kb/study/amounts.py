"""Questions whose answer is a number, and whose wrong options are other numbers of the material."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from core.language.lexicon import CARDINALS
from kb.study import lexicon
from kb.study.drafts import BLANK, WRONG_OPTIONS, Draft, cloze, setting
from kb.study.statements import (
    Statement,
    any_of,
    has_early_pronoun,
    is_course_business,
    standing_alone,
    stems,
)

FEWEST_KEYWORDS = 4
# A wrong option is at most this many times the answer, or the answer this many times it.
FARTHEST = 12
FARTHEST_OF_OTHERS = 4
FARTHEST_YEARS = 150
# Another sentence may state the same rule if it has this share of the question's keywords.
SAME_RULE = 0.5

_SPELLED = {word: number for number, word in enumerate(CARDINALS, 1)} | {
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "sixty": 60,
    "ninety": 90,
}
_AMOUNT = re.compile(
    r"(?<![\w.,/:#=+–-])(?P<currency>[$€£])?"
    rf"(?P<number>(?:\d{{1,3}}(?:,\d{{3}}){{1,3}}|\d{{1,12}})(?:\.\d{{1,3}})?"
    rf"|(?i:{'|'.join(_SPELLED)})(?: \(\d+\))?)"
    r"(?![\w/–]|[.,:-]\d)"
    rf"(?=(?P<percent> ?%| per ?cent)|[ -](?:(?:{lexicon.KINDS_OF_TIME}) )*(?P<time>{lexicon.TIME_UNITS})s?\b"
    rf"| ?(?P<measure>{lexicon.MEASURES})\b| (?:[a-z]+ )??(?P<things>[a-z]{{2,}}[^\Wsu]s)\b|)"
)
_RANGE_BEFORE = re.compile(
    rf"(?i)(?:\d|\b(?:{'|'.join(_SPELLED)}))\S*(?: \w+)? (?:to|or|and|-|–) \W?$|[=*+×/<>] ?$"
)
_RANGE_AFTER = re.compile(
    rf"(?i)%?(?: \w+)? (?:to|or|and|-|–) \W?(?:\d|(?:{'|'.join(_SPELLED)})\b)|%? ?[=*+×/(]"
)
_RULE = any_of(lexicon.RULE_WORDS)
_SUPPOSES = any_of(lexicon.SUPPOSITIONS)
_EXAMPLE = any_of(lexicon.EXAMPLES)
# "The fort was destroyed…" leaves open which.
_OF_ONE_CASE = re.compile(r"There (?:is|are) |The (?:[a-z]+ ){1,2}(?:was|were|had|[a-z]+ed) (?!by|in the)")
_HAS_VERB = any_of(f"is|are|was|were|has|have|{lexicon.MODALS}|[a-z]+ed|{lexicon.RULE_WORDS}")


@dataclass(frozen=True, slots=True)
class _Amount:
    value: float
    unit: str  # "money", "%", "date", a unit such as "day", or "count"
    start: int
    end: int


def amount_drafts(statements: Sequence[Statement]) -> Iterator[Draft]:
    found = [(each, amount) for each in statements for amount in _amounts(each.text)]
    for statement in dict.fromkeys(each for each, _ in found):
        text = standing_alone(statement.text)
        if not (text and statement.is_taught and statement.kind != "row" and _states_a_fact(statement, text)):
            continue
        amounts = list(_amounts(text))
        if not (amount := next((each for each in amounts if _can_be_asked(each, amounts, text)), None)):
            continue
        claim = text[: amount.start] + BLANK + text[amount.end :]
        about, answer = setting(statement.chunk), _written(amount)
        if len(stems(claim)) < FEWEST_KEYWORDS or re.search(rf"\b{re.escape(answer)}\b", about + claim):
            continue
        if is_course_business(f"{about} {text}"):
            continue
        options = partial(_options, statement, amount, found)
        question = cloze(claim, about)
        yield Draft(question, answer, statement.chunk, statement.excerpt, claim, "amount", 0.6, options)


def _amounts(text: str) -> Iterator[_Amount]:
    for match in _AMOUNT.finditer(re.sub(r"`[^`]*`", lambda code: "_" * len(code[0]), text)):
        number, before = match["number"].partition(" ")[0], text[: match.start()]
        value = _SPELLED.get(number.lower()) or float(number.replace(",", ""))
        if match["currency"]:
            unit = "money"
        elif re.fullmatch(r"1\d{3}|20\d\d", number) and not (match["time"] or match["measure"]):
            unit = "date" if re.search(r"\b[Ii]n $", before) else ""
        elif match["things"] and not re.search(r"\w [A-Z]\w* $", before):
            unit = "count"
        else:
            unit = "%" if match["percent"] else match["time"] or match["measure"]
        if unit or before.endswith("default is "):
            yield _Amount(value, unit or "count", match.start("number"), match.end("number"))


def _states_a_fact(statement: Statement, text: str) -> bool:
    """Beside code, a number is mostly the result of one run. In an example, it is made up."""
    if (
        "```" in statement.chunk.passage.content or statement.chunk.filename.endswith(".ipynb")
    ) and "default" not in text:
        return False
    if _EXAMPLE.search(statement.chunk.passage.content[: statement.start]):
        return False
    if _OF_ONE_CASE.match(text):
        return False
    is_sentence = text[0].isupper() or statement.text != statement.excerpt
    return bool(
        is_sentence
        and _HAS_VERB.search(text)
        and not (": " in text or _SUPPOSES.search(text) or has_early_pronoun(text))
    )


def _can_be_asked(amount: _Amount, amounts: Sequence[_Amount], text: str) -> bool:
    before, after = text[: amount.start], text[amount.end :]
    # A singular after the blank would give 1 away, as "an" before it would 8.
    if amount.value <= 1 or not before or before.endswith(" an ") or before.count("(") > before.count(")"):
        return False
    if _RANGE_BEFORE.search(before) or _RANGE_AFTER.match(after):
        return False
    if sum(each.value == amount.value for each in amounts) > 1:
        return False
    near = " ".join([*before.split()[-4:], *after.split()[:3]]) if text.startswith("If ") else text
    return amount.unit in ("money", "date") or bool(_RULE.search(near))


def _options(
    statement: Statement, asked: _Amount, found: Sequence[tuple[Statement, _Amount]], chance: Random
) -> list[str]:
    said = {word for word in statement.keywords if word.isalpha()}
    also_true = {
        amount.value
        for each, amount in found
        if each is statement
        or (amount.unit == asked.unit and len(said & each.keywords) >= SAME_RULE * len(said))
    }
    fitting = [
        amount for _, amount in found if amount.value not in also_true and _is_plausible(asked, amount)
    ]
    values = {amount.value for amount in fitting if amount.unit == asked.unit}
    if len(values) < WRONG_OPTIONS and asked.unit not in ("money", "date"):
        values |= {amount.value for amount in fitting if amount.unit not in ("money", "date")}
    # The answer's place is drawn first, or it would mostly be in the middle.
    lower = sorted((value for value in values if value < asked.value), reverse=True)
    higher = sorted(value for value in values if value > asked.value)
    count = min(WRONG_OPTIONS, len(values))
    below = chance.randint(max(0, count - len(higher)), min(count, len(lower)))
    chosen = [
        *chance.sample(lower[: below + 2], below),
        asked.value,
        *chance.sample(higher[: count - below + 2], count - below),
    ]
    return [_written(_Amount(value, asked.unit, 0, 0)) for value in sorted(chosen)]


def _is_plausible(asked: _Amount, other: _Amount) -> bool:
    if other.value <= 1 or (asked.unit == "%" and other.value > 100 >= asked.value):
        return False
    if asked.unit == "date":
        return abs(asked.value - other.value) <= FARTHEST_YEARS
    # Among 749, 782 and 1,149, a round 1,200 stands out.
    if min(asked.value, other.value) > 100 and bool(asked.value % 50) != bool(other.value % 50):
        return False
    farthest = FARTHEST if other.unit == asked.unit else FARTHEST_OF_OTHERS
    is_near = 1 / farthest <= other.value / asked.value <= farthest
    return (
        is_near
        and bool(other.value % 1) == bool(asked.value % 1)
        and abs(other.value / asked.value - 1) > 0.08
    )


def _written(amount: _Amount) -> str:
    if amount.unit == "date":
        return f"{amount.value:.0f}"
    return f"{amount.value:,.2f}" if amount.unit == "money" and amount.value % 1 else f"{amount.value:,.15g}"
