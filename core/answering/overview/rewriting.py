"""A summary's lines in a chat model's words, checked as an answer's are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from core.answering.inquiry import Inquiry
from core.answering.overview.lines import SummaryLine
from core.answering.verify.claims import MOST_CLAIMS
from core.passages import Hit, in_turns

if TYPE_CHECKING:
    from core.answering.compose.writing import Writer

_TASK = (
    "Give one claim for each passage, in their order: its main point, as one sentence of at most 20 words "
    "that can be understood alone. State the point itself, not that the passage discusses it."
)


def rewritten(
    writer: Writer,
    inquiry: Inquiry,
    lines: Sequence[SummaryLine],
    fits: Callable[[Sequence[SummaryLine]], bool],
) -> list[SummaryLine]:
    """The model reads the passages that the lines are from. A section stays quoted if no claim passes."""
    groups = [list(run) for _, run in groupby(lines, SummaryLine.bullet)]
    # Each section's first passage, before any section's second.
    hits = in_turns(*([Hit(line.chunk, 0) for line in group] for group in groups))[:MOST_CLAIMS]
    task = Inquiry(inquiry.kb, f"{inquiry.question}\n\n{_TASK}", meter=inquiry.meter)
    written: dict[int, list[SummaryLine]] = {}
    for checked in writer.claims(task, hits):
        text, support = checked.claim.text, checked.support
        if checked.fault or "\n" in text or len({sentence.passage for sentence in support}) != 1:
            continue
        chunk = hits[support[0].passage - 1].chunk
        excerpt = chunk.passage.content[min(s.start for s in support) : max(s.end for s in support)].strip()
        homes = [n for n, group in enumerate(groups) if any(line.chunk.id == chunk.id for line in group)]
        number = next((n for n in homes if n not in written), homes[-1])
        if all(line.text != text for own in written.values() for line in own):
            line = SummaryLine(groups[number][0].section, text, chunk, excerpt, is_quoted=False)
            written.setdefault(number, []).append(line)

    def growth(number: int) -> int:
        return sum(len(line.text) for line in written[number]) - sum(
            len(line.text) for line in groups[number]
        )

    for number in sorted(written, key=growth):
        own = sorted(written[number], key=lambda line: line.chunk.position)
        tried = [*groups[:number], own, *groups[number + 1 :]]
        groups = tried if fits([line for group in tried for line in group]) else groups
    return [line for group in groups for line in group]
