"""The report of gaps, and the news that some have closed."""

from collections.abc import Sequence
from math import ceil, floor

from bots.replies.buttons import Button, Pager
from bots.replies.paragraphs import Paragraph, bold, line, note
from core.jobs import ClosedGaps, GapReport
from core.language.text import counted, one_line, shorten
from core.schemas import Gap

QUESTION_CHARS = 150
WORDING_CHARS = 60
WORDINGS_SHOWN = 2
ID_CHARS = 8


def gap_report(report: GapReport, page: int = 1, *, by_id: bool = False) -> list[Paragraph]:
    """A terminal has no buttons, so there each gap is shown with the id that commands take."""
    if not report.gaps:
        return [line(bold(report.kb_name), " has no gaps: no unknown or down-voted question is waiting.")]
    pager = Pager.at(page, len(report.gaps))
    shown = [line(bold(report.kb_name), f": {counted(len(report.gaps), 'gap')}, the most asked first")]
    for number, gap in enumerate(pager.of(report.gaps), pager.start + 1):
        shown += gap_entry(str(gap.id)[:ID_CHARS] if by_id else str(number), gap)
    return shown + pager.footer()


def gap_buttons(report: GapReport, page: int = 1) -> list[Button]:
    pager = Pager.at(page, len(report.gaps))
    numbered = list(enumerate(pager.of(report.gaps), pager.start + 1))
    return [
        *(Button(f"Teach {number}", f"teach:{gap.id}") for number, gap in numbered),
        *(Button(f"Dismiss {n}", f"dismiss:{gap.id}:{pager.number}", row=1) for n, gap in numbered),
        *pager.buttons("gaps", row=2),
    ]


def gap_entry(mark: str, gap: Gap) -> list[Paragraph]:
    facts = [f"Asked {counted(gap.asked_count, 'time')}, last on {gap.last_asked_at:%Y-%m-%d}"]
    facts += [f"{gap.downvoted_count:,} voted down"] * bool(gap.downvoted_count)
    facts += _wordings(gap.other_wordings[:WORDINGS_SHOWN])
    question = shorten(one_line(gap.question), QUESTION_CHARS)
    return [line(f"[{mark}] ", bold(question)), note(" · ".join(facts), attached=True)]


def closed_news(closed: ClosedGaps) -> Paragraph:
    """Only a count: it may be posted for all to see, and the questions may be private ones."""
    return line(f"That closes {counted(closed.count, 'gap')}: I can now answer what I couldn't.")


def closed_button(closed: ClosedGaps) -> Button:
    since, until = floor(closed.since.timestamp() * 1000), ceil(closed.until.timestamp() * 1000)
    return Button("Review and post", f"closed:{since}-{until}")


def _wordings(others: Sequence[str]) -> list[str]:
    quoted = ", ".join(f"“{shorten(one_line(wording), WORDING_CHARS)}”" for wording in others)
    return [f"also as {quoted}"] if others else []
