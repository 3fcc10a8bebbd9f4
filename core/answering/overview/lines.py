"""A summary's lines, and how they are set out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from core.answering.compose.markers import marked
from core.answering.overview.message import cite, named
from core.answering.overview.names import plain_heading
from core.answering.overview.sections import MainSection
from core.answering.overview.statements import Statement
from core.answering.overview.targets import CLOCK, Target
from core.answers import Answer
from core.language.display import shown, whole_marks
from core.language.pieces import is_unpunctuated
from core.language.text import cut_point, one_line
from core.passages import Chunk
from core.schemas import EXCERPT_CHARS, Citation

SUMMARY_LEAD = "**Summary of "
LEFT_OUT_CHARS = 200


@dataclass(frozen=True, slots=True)
class SummaryLine:
    section: MainSection
    text: str  # Markdown
    chunk: Chunk
    excerpt: str
    is_quoted: bool = True

    def bullet(self) -> int:
        """The same for lines that stand together. Without a heading, each stands for a stretch of its own."""
        return id(self.section if self.section.heading else self)


def quoted_line(section: MainSection, statement: Statement, room: int) -> SummaryLine:
    text = statement.text
    if len(text) > room:
        item_end = text.rfind("; ", room // 2, room) if statement.is_list else -1
        text = (
            text[: whole_marks(text, 0, item_end if item_end > 0 else cut_point(text, room))[1]].rstrip(
                ",;: …"
            )
            + " …"
        )
    return SummaryLine(section, one_line(shown(text, links=False)), statement.chunk, statement.excerpt)


def set_out(target: Target, lines: Sequence[SummaryLine], sections: Sequence[MainSection]) -> Answer:
    """Of `sections`, those that have no line are named at the end."""
    citations: list[Citation] = []
    bar = "> " if all(line.is_quoted for line in lines) else ""
    blocks = [f"{SUMMARY_LEAD}{_name(target)}**"]
    filenames = {part.filename for part in target.parts}
    for filename, of_file in groupby(lines, lambda line: line.chunk.filename if len(filenames) == 2 else ""):
        bullets = []
        for _, run in groupby(of_file, SummaryLine.bullet):
            together = list(run)
            texts = [marked(_closed(line.text), [_number(line, citations)]) for line in together]
            bullets.append(f"{bar}- {_label(together[0])}{' '.join(texts)}")
        blocks += [f"*{named(filename)}*"] * bool(filename) + ["\n".join(bullets)]
    given = {line.section.heading for line in lines}
    if left_out := [*dict.fromkeys(s.heading for s in sections if s.heading and s.heading not in given)]:
        blocks.append(_also(left_out))
    return Answer("\n\n".join(blocks), citations)


def _closed(text: str) -> str:
    return (
        text
        if text.rstrip("\"”')").endswith((".", "?", "!", "…", "。")) or is_unpunctuated(text)
        else f"{text.rstrip(':;,')}."
    )


def _name(target: Target) -> str:
    first, *others = target.parts
    if first.headings:
        return named(plain_heading(first.headings[-1])) + " and what follows" * bool(others)
    return f"{len(target.parts)} files" if others else named(first.title or first.filename, 90)


def _label(line: SummaryLine) -> str:
    passage = line.chunk.passage
    time = passage.section_heading if CLOCK.fullmatch(passage.section_heading or "") else None
    label = line.section.heading or time
    if not label or line.text.casefold().startswith(f"{label.casefold()}:"):
        return ""
    return f"**{named(label)}**{' ' if label.endswith(('?', '!', '.')) else ': '}"


def _number(line: SummaryLine, citations: list[Citation]) -> int:
    """Lines from one passage share a citation, if its excerpt can hold them all."""
    content = line.chunk.passage.content
    if citations and (last := citations[-1]).chunk_id == line.chunk.id:
        start, at = content.find(last.excerpt), content.find(line.excerpt)
        if (
            0 <= start <= at
            and (end := max(at + len(line.excerpt), start + len(last.excerpt))) - start <= EXCERPT_CHARS
        ):
            citations[-1] = cite(line.chunk, content[start:end])
            return len(citations)
    citations.append(cite(line.chunk, line.excerpt))
    return len(citations)


def _also(headings: Sequence[str]) -> str:
    names: list[str] = []
    for heading in headings:
        if sum(map(len, names)) + len(name := named(heading, 40)) > LEFT_OUT_CHARS:
            break
        names.append(name)
    more = f"; and {len(headings) - len(names):,} more" if headings[len(names) :] else ""
    return f"Also in it: {'; '.join(names)}{more}"
