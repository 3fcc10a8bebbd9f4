"""The items of one quiz: the best drafts, spread over the material, none answering another."""

from collections.abc import Sequence
from random import Random

from core.language.keywords import keywords
from core.passages import Hit
from core.schemas import QuizItem
from kb.study.drafts import FEWEST_WRONG_OPTIONS, Draft
from kb.study.statements import stems

# In log-odds. The item was made from this very passage.
CITED_SCORE = 5.0
# Two questions are on one fact if they have this share of the shorter one's keywords in common.
SAME_FACT = 0.6
# How many drafts are weighed for each item, at most.
WEIGHED = 40


def choose(drafts: Sequence[Draft], count: int, chance: Random) -> list[QuizItem]:
    luck = {draft: draft.worth + 0.5 * chance.random() for draft in drafts}
    left = sorted(drafts, key=lambda draft: -luck[draft])[: WEIGHED * count]
    chosen: dict[Draft, list[str]] = {}
    while left and len(chosen) < count:
        best = max(left, key=lambda draft: luck[draft] - sum(_sameness(draft, each) for each in chosen))
        left.remove(best)
        if len(options := best.options(chance)) > FEWEST_WRONG_OPTIONS:
            chosen[best] = options
            left = [draft for draft in left if not _give_each_other_away(best, draft)]
    return [
        QuizItem(
            question=draft.question,
            options=options,
            answer=draft.answer,
            citation=Hit(draft.chunk, CITED_SCORE).citation(draft.excerpt),
        )
        for draft, options in chosen.items()
    ]


def _sameness(first: Draft, second: Draft) -> float:
    same_document = first.chunk.document_id == second.chunk.document_id
    same_section = same_document and first.chunk.passage.headings == second.chunk.passage.headings
    return (
        0.15 * same_document
        + 0.3 * same_section
        + 0.05 * (first.kind == second.kind)
        + (first.answer == second.answer)
    )


def _are_one(first: str, second: str) -> bool:
    """As "test", "test set" and "testing data" are."""
    ours, theirs = keywords(first), keywords(second)
    return (ours[:-1] or ours) == (theirs[:-1] or theirs)


def _give_each_other_away(first: Draft, second: Draft) -> bool:
    if (
        first.question == second.question
        or first.excerpt in second.excerpt
        or second.excerpt in first.excerpt
    ):
        return True
    shared = first.keywords & second.keywords
    if first.names_a_term and second.names_a_term and _are_one(first.answer, second.answer):
        return True
    if first.answer == second.answer:
        return len(shared) > 1 or len(shared) >= SAME_FACT * min(len(first.keywords), len(second.keywords))
    return any(
        stems(one.answer) <= other.keywords and (len(shared) > 1 or stems(other.answer) <= one.keywords)
        for one, other in ((first, second), (second, first))
    )
