"""The report of gaps, their links, and the news that some have closed."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from math import ceil, floor

from bots.replies.buttons import Button, Pager
from bots.replies.excerpts import excerpt_line, in_a_line
from bots.replies.paragraphs import Paragraph, bold, line, note
from bots.replies.sources import NAME_CHARS, section_mark, whereabouts
from core.language.text import counted, one_line, shorten
from core.outcomes import ClosedGaps, GapReport
from core.schemas import Gap, Link

QUESTION_CHARS = 150
WORDING_CHARS = 60
WORDINGS_SHOWN = 2
ID_CHARS = 8
EXCERPT_CHARS = 180
PROBABLE = "The documents probably say this"
MISSING = "Missing"


def gap_report(report: GapReport, page: int = 1, *, by_id: bool = False) -> list[Paragraph]:
    """A terminal has no buttons, so there each gap is shown with the id that commands take."""
    withheld = [note(withheld_news(report.withheld_count))] if report.withheld_count else []
    if not report.gaps:
        why = " to show." if withheld else ": no unknown or down-voted question is waiting."
        return [line(bold(report.kb_name), f" has no gaps{why}"), *withheld]
    pager, probable = Pager.at(page, len(report.gaps)), sum(gap.probably_documented for gap in report.gaps)
    shown = [line(bold(report.kb_name), f": {counted(len(report.gaps), 'gap')}, the most asked first")]
    for is_probable, run in groupby(_numbered(report, pager), lambda entry: entry[1].probably_documented):
        count = probable if is_probable else len(report.gaps) - probable
        shown.append(line(bold(f"{PROBABLE if is_probable else MISSING} ({count:,})")))
        for number, gap in run:
            shown += gap_entry(str(gap.id)[:ID_CHARS] if by_id else str(number), gap)
            if is_probable:
                likeliest = gap.suggestions[0]
                place = shorten(likeliest.source_document + whereabouts(likeliest), QUESTION_CHARS)
                shown.append(note(f"{place}: “{excerpt_line(likeliest, EXCERPT_CHARS)}”", attached=True))
    if any(gap.probably_documented for _, gap in _numbered(report, pager)):
        action = "footnote kb gaps link ID" if by_id else "“Link”"
        shown.append(note(f"With {action}, the question is answered from that section from now on."))
    return shown + withheld + pager.footer()


def withheld_news(count: int) -> str:
    return (
        f"Not shown: {counted(count, 'question')} asked in private or in a private channel,"
        " which only their askers can show you."
    )


def gap_buttons(report: GapReport, page: int = 1) -> list[Button]:
    pager = Pager.at(page, len(report.gaps))
    numbered = _numbered(report, pager)
    return [
        *(
            Button(f"Link {n}", f"link:{gap.id}:{gap.suggestions[0].chunk_id}")
            for n, gap in numbered
            if gap.probably_documented
        ),
        *(
            Button(f"Sections {n}", f"choices:{gap.id}:{pager.number}", row=1)
            for n, gap in numbered
            if gap.suggestions
        ),
        *(Button(f"Teach {n}", f"teach:{gap.id}", row=2) for n, gap in numbered),
        *(Button(f"Dismiss {n}", f"dismiss:{gap.id}:{pager.number}", row=3) for n, gap in numbered),
        *pager.buttons("gaps", row=4),
    ]


def probable_first(gaps: Sequence[Gap]) -> list[Gap]:
    return sorted(gaps, key=lambda gap: not gap.probably_documented)


def gap_entry(mark: str, gap: Gap) -> list[Paragraph]:
    facts = [f"Asked {counted(gap.asked_count, 'time')}, last on {gap.last_asked_at:%Y-%m-%d}"]
    facts += [f"{gap.downvoted_count:,} voted down"] * bool(gap.downvoted_count)
    facts += ["a link answers it, which /kb links can undo"] * bool(gap.link_id)
    facts += ["a taught answer was voted down, which teaching replaces"] * bool(gap.taught_answer_id)
    facts += _wordings(gap.other_wordings[:WORDINGS_SHOWN])
    question = shorten(one_line(gap.question), QUESTION_CHARS)
    return [line(f"[{mark}] ", bold(question)), note(" · ".join(facts), attached=True)]


def link_entry(mark: str, link: Link) -> list[Paragraph]:
    first, *others = link.questions or [f"{counted(link.wording_count, 'wording')}, with no text to show"]
    facts = [f"Linked on {link.created_at:%Y-%m-%d}", *_wordings(others[:WORDINGS_SHOWN])]
    return [
        line(f"[{mark}] ", bold(shorten(one_line(first), QUESTION_CHARS))),
        note(" · ".join(facts), attached=True),
        note(f"{place_of(link)}: “{shorten(in_a_line(link.excerpt), EXCERPT_CHARS)}”", attached=True),
    ]


def place_of(link: Link) -> str:
    return shorten(link.source_document, NAME_CHARS) + section_mark(link.section_heading)


def closed_news(closed: ClosedGaps) -> Paragraph:
    """Only a count: it may be posted for all to see, and the questions may be private ones."""
    return line(f"That closes {counted(closed.count, 'gap')}: I can now answer what I couldn't.")


def closed_button(closed: ClosedGaps) -> Button:
    return Button("Review and post", f"closed:{period_of(closed.since, closed.until)}")


def period_of(since: datetime, until: datetime) -> str:
    return f"{floor(since.timestamp() * 1000)}-{ceil(until.timestamp() * 1000)}"


def _numbered(report: GapReport, pager: Pager) -> list[tuple[int, Gap]]:
    return list(enumerate(pager.of(probable_first(report.gaps)), pager.start + 1))


def _wordings(others: Sequence[str]) -> list[str]:
    quoted = ", ".join(f"“{shorten(one_line(wording), WORDING_CHARS)}”" for wording in others)
    return [f"also as {quoted}"] if others else []
