"""Questions in groups, by meaning."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from core.paraphrases.matching import Paraphrases, nearest

# A question has to fit each of a group's first few. "Exam?" is like both "When is the exam?" and
# "Where is the exam?", and being like one member would let it chain the two together.
MEMBERS_COMPARED = 2
GROUPS_COMPARED = 3
# Rows of the table of likenesses that are in memory at a time.
_BLOCK = 256

Placed = tuple[str, UUID]


def grouped(paraphrases: Paraphrases, settled: Sequence[Placed], new: Sequence[Placed]) -> list[UUID]:
    """Each new question's group: that of earlier ones like it, else the id that came with it."""
    group_of = dict(settled)
    members = defaultdict(list)
    for question, group in group_of.items():
        members[group].append(question)
    own_ids = dict(reversed(new))
    questions = list(dict.fromkeys([*group_of, *(question for question, _ in new)]))
    for start in range(len(group_of), len(questions), _BLOCK):
        rows = paraphrases.likeness(questions[start : start + _BLOCK], questions[: start + _BLOCK])
        for position, row in enumerate(rows, start):
            question = questions[position]
            near = list(dict.fromkeys(group_of[questions[n]] for n in nearest(row[:position])))
            fitting = (
                group
                for group in near[:GROUPS_COMPARED]
                if all(paraphrases.share_a_gap(question, m) for m in members[group][:MEMBERS_COMPARED])
            )
            group_of[question] = next(fitting, own_ids[question])
            members[group_of[question]].append(question)
    return [group_of[question] for question, _ in new]
