"""What an item of the chat model has to pass before anyone is asked it."""

import logging
import re
from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel, ConfigDict

from core.answering.verify import CheckedClaim, verify
from core.answering.verify.claims import Claim
from core.answering.verify.languages import language_of
from core.language.keywords import fold
from core.language.text import clean, one_line
from core.models.pool import ModelPool
from core.passages import Chunk, Hit
from core.schemas import EXCERPT_CHARS
from core.store.knowledge_bases import StoredKb
from kb.study import lexicon
from kb.study.drafts import (
    FEWEST_WRONG_OPTIONS,
    OPTION_CHARS,
    WRONG_OPTIONS,
    Draft,
    shown,
    shuffled,
    stands_out,
)
from kb.study.statements import (
    QUESTION_CHARS,
    any_of,
    is_about_an_occasion,
    is_course_business,
    statements_of,
    stems,
)

log = logging.getLogger(__name__)

# Above that of any other draft, so that the others only fill up.
WORTH = 2.0
# The statement has at least this share of the question's keywords, or it answers something else.
ANSWERED = 0.6
ENTAILED = 0.5

_LEANS = any_of(lexicon.LEANING_WORDS)
_DENIES = any_of(lexicon.DENIALS)
_ALSO = any_of("also|both|likewise|as well")
_LINK = re.compile(r"https?:|www\.")


class Written(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    passage: int
    quote: str
    question: str
    answer: str
    wrong: list[str]
    statement: str


def checked(models: ModelPool, kb: StoredKb, item: Written, chunks: Sequence[Chunk]) -> Draft | None:
    """The statement has to pass as an answer's claim does, and to fail with each wrong option put in."""
    question, answer, statement = map(_plain, (item.question, item.answer.rstrip("."), item.statement))
    wrong = [_plain(option.rstrip(".")) for option in item.wrong[:WRONG_OPTIONS]]
    if fault := _fault_of_form(question, answer, wrong, statement):
        return _dropped(fault)
    hits, place = [Hit(chunk, 0) for chunk in chunks], _whole(answer)
    [right] = verify(models, kb, [Claim(statement, (item.passage,), clean(item.quote))], hits, "")
    if right.fault or not right.support:
        return _dropped(right.fault or "it has no source")
    first = right.support[0]
    chunk, own = chunks[first.passage - 1], [each for each in right.support if each.passage == first.passage]
    excerpt = chunk.passage.content[min(each.start for each in own) : max(each.end for each in own)]
    if len(excerpt) > EXCERPT_CHARS:
        excerpt = first.text.strip()
    if any(
        not each.is_taught and each.start < first.end and first.start < each.end
        for each in statements_of([chunk])
    ):
        return _dropped("its source is an exercise")
    # The verifier lets a new word or two pass. Here that word is the whole point.
    source = stems(f"{chunk.passage.section_heading or ''} {excerpt}")
    is_formula = bool(re.search(r"[(=^*/+]", answer))
    if 2 * len(stems(answer) & source) < len(stems(answer)) or (is_formula and answer not in _plain(excerpt)):
        return _dropped("its answer is not in the source")
    others = [Claim(place.sub(option.replace("\\", r"\\"), statement), (first.passage,)) for option in wrong]
    if _holds_too(wrong, question, chunk) or any(
        _is_borne_out(models, other, hits) for other in verify(models, kb, others, hits, "")
    ):
        return _dropped("the source bears out a wrong option")
    options = partial(shuffled, [shown(option) for option in (answer, *wrong)])
    return Draft(question, shown(answer), chunk, excerpt, question, "written", WORTH, options)


def _fault_of_form(question: str, answer: str, wrong: Sequence[str], statement: str) -> str | None:
    options = [answer, *wrong]
    if len(wrong) < FEWEST_WRONG_OPTIONS or len({*map(fold, options)}) < len(options) or not all(options):
        return "it has too few different options"
    if len(question) > QUESTION_CHARS or max(map(len, options)) > OPTION_CHARS:
        return "it is too long"
    if any(_LEANS.search(text) or _LINK.search(text) for text in (question, *options)):
        return "it does not stand alone"
    if is_about_an_occasion(f"{question} {answer}") or is_course_business(question):
        return "it is about logistics"
    asked = stems(question)
    is_turned = bool(_DENIES.search(question)) != bool(_DENIES.search(_whole(answer).sub("", statement)))
    if (
        is_turned
        or not _whole(answer).search(statement)
        or len(asked & stems(statement)) < ANSWERED * len(asked)
        or not asked
    ):
        return "its statement does not answer its question"
    return "its answer stands out" if stands_out(answer, wrong, question) else None


def _is_borne_out(models: ModelPool, other: CheckedClaim, hits: Sequence[Hit]) -> bool:
    """The verifier lets a changed word or two pass, so in English the entailment model has to agree."""
    if other.fault:
        return False
    passage = hits[other.support[0].passage - 1].chunk.passage
    reader = models.entailment()
    if not reader or language_of(passage.content) != "en":
        return True
    premises = [each.text for each in other.support] + [passage.content]
    pairs = [(f"{passage.section_heading or ''}: {premise}", other.claim.text) for premise in premises]
    return any(inference.entailment > ENTAILED for inference in reader.infer(pairs))


def _holds_too(wrong: Sequence[str], question: str, chunk: Chunk) -> bool:
    """The entailment model misses "A tuple is also ordered"."""
    asked = stems(question)
    return any(
        _ALSO.search(each.text)
        and stems(option) <= each.keywords
        and 2 * len(asked & each.keywords) >= len(asked)
        for each in statements_of([chunk])
        for option in wrong
    )


def _whole(answer: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z\d]){re.escape(answer)}(?![A-Za-z\d])", re.IGNORECASE)


def _plain(text: str) -> str:
    return one_line(clean(text)).replace("`", "")


def _dropped(fault: str) -> Draft | None:
    log.info("A quiz item of the chat model was dropped: %s.", fault)
    return None
