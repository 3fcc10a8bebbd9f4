"""Gaps as people read them.

A report has the words of only those questions that its viewer may read. The others are counted.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from sqlalchemy import (
    Connection,
    Text,
    case,
    cast,
    func,
    select,
)

from core.language.wording import normalised
from core.outcomes import GapReport
from core.schemas import Gap
from core.store import links, suggestions
from core.store.gaps import closed_by_older_versions
from core.store.misses import Miss, by_gap, is_unsettled, latest_misses, misses_in, question_of
from core.store.privacy import OPERATOR_VIEW, Viewer, is_readable
from core.store.tables import (
    chunks,
    citations,
    documents,
    gap_entries,
    interactions,
    messages,
    taught_answers,
)

WORDINGS_SHOWN = 5

_entry = gap_entries.c


@dataclass(frozen=True, slots=True)
class MostAsked:
    gaps: list[tuple[str, int]]  # each one's wording, and how often it was asked
    open_count: int
    is_current: bool  # otherwise there are questions to group, or closed gaps to check again


def most_asked(connection: Connection, kb_id: UUID, count: int) -> MostAsked:
    """The first few of `open_in`, without reading the questions of the others."""
    asked = interactions.c
    readable_id = case((is_readable(), cast(asked.id, Text))).label("readable_id")
    miss = latest_misses([readable_id], asked.kb_id == kb_id, is_unsettled()).c
    is_new = miss.gap_id.is_(None)
    rows = connection.execute(
        select(miss.gap_id, func.count().label("times"), func.count().over().label("groups"))
        .add_columns(func.aggregate_strings(miss.readable_id, " ").label("readable"))
        .group_by(miss.gap_id)
        .having(is_new | (func.count(miss.readable_id) > 0))
        .order_by(is_new.desc(), func.count().desc(), func.max(miss.created_at).desc())
        .limit(1 + count)
    ).all()

    listed = []
    for row in [row for row in rows if row.gap_id][:count]:
        members = select(question_of(asked.id, asked.standalone)).where(
            asked.id.in_([UUID(id_) for id_ in row.readable.split()])
        )
        # They may have been erased just now.
        for wording in _wordings(connection.scalars(members.order_by(asked.created_at)))[:1]:
            listed.append((wording, row.times))
    has_new = any(row.gap_id is None for row in rows)
    is_current = not (has_new or closed_by_older_versions(connection, kb_id))
    return MostAsked(listed, rows[0].groups - has_new if rows else 0, is_current)


def open_in(connection: Connection, kb_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> list[Gap]:
    """The most asked first."""
    return _reported(connection, kb_id, misses_in(connection, kb_id, viewer, _entry.state == "open"))


def report(connection: Connection, kb_id: UUID, kb_name: str, viewer: Viewer) -> GapReport:
    found, withheld = open_in(connection, kb_id, viewer), withheld_count(connection, kb_id, viewer)
    return GapReport(kb_name=kb_name, gaps=tuple(found), withheld_count=withheld)


def get(connection: Connection, kb_id: UUID, gap_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> Gap | None:
    """None unless it is open."""
    misses = misses_in(connection, kb_id, viewer, _entry.state == "open", _entry.gap_id == gap_id)
    return next(iter(_reported(connection, kb_id, misses)), None)


def withheld_count(connection: Connection, kb_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> int:
    """The private questions in open gaps that have no wording to be listed by."""
    members = by_gap(misses_in(connection, kb_id, viewer, _entry.state == "open")).values()
    return sum(len(misses) for misses in members if not any(miss.is_readable for miss in misses))


def closed_by(
    connection: Connection,
    kb_id: UUID,
    filenames: Collection[str] | None,
    since: datetime,
    viewer: Viewer = OPERATOR_VIEW,
    until: datetime | None = None,
) -> list[Gap]:
    """Those that these documents or zips have closed since then. With None, that any has."""
    conditions = [_entry.state == "closed", _entry.changed_at >= since]
    if until:
        conditions.append(_entry.changed_at <= until)
    if filenames is not None:
        closers = connection.scalars(select(_entry.closed_by).where(*conditions).distinct())
        folders = tuple(f"{name}/" for name in filenames)
        conditions.append(
            _entry.closed_by.in_([c for c in closers if c in filenames or c.startswith(folders)])
        )
    return _readable(kb_id, misses_in(connection, kb_id, viewer, *conditions))


def question_to_ask(connection: Connection, kb_id: UUID, gap_id: UUID) -> str | None:
    """The wording that a closed gap's answer is had by. It may be a private question's, so don't show it."""
    closed = [_entry.gap_id == gap_id, _entry.state == "closed"]
    if not (misses := misses_in(connection, kb_id, OPERATOR_VIEW, *closed)):
        return None
    closer = select(_entry.closed_by).filter_by(interaction_id=misses[0].interaction_id).scalar_subquery()
    taught: str | None = connection.scalar(
        select(taught_answers.c.question)
        .join(documents, documents.c.id == taught_answers.c.document_id)
        .where(documents.c.kb_id == kb_id, documents.c.filename == closer)
    )
    return taught or summed_up(kb_id, misses)[0].question


def summed_up(kb_id: UUID, misses: Iterable[Miss]) -> list[Gap]:
    """With private questions' words too, so they are not for showing."""
    return _most_asked_first(_gap(kb_id, gap_id, members) for gap_id, members in by_gap(misses).items())


def voted_down_answer(connection: Connection, kb_id: UUID, interaction_ids: Collection[UUID]) -> UUID | None:
    """The taught answer that the latest of these questions got, if one did and it is still there."""
    answer_id: UUID | None = connection.scalar(
        select(taught_answers.c.id)
        .join(chunks, chunks.c.document_id == taught_answers.c.document_id)
        .join(citations, citations.c.chunk_id == chunks.c.id)
        .join(messages, messages.c.id == citations.c.message_id)
        .join(interactions, interactions.c.id == messages.c.interaction_id)
        .where(taught_answers.c.kb_id == kb_id, interactions.c.id.in_(interaction_ids))
        .where(interactions.c.status == "answered", citations.c.number == 1)
        .order_by(interactions.c.created_at.desc())
        .limit(1)
    )
    return answer_id


def _readable(kb_id: UUID, misses: Iterable[Miss]) -> list[Gap]:
    """Each is worded by the questions that may be read, and counts the others too."""
    found = []
    for gap_id, members in by_gap(misses).items():
        if shown := [miss for miss in members if miss.is_readable]:
            wordings = _gap(kb_id, gap_id, shown).model_dump(include={"question", "other_wordings"})
            found.append(_gap(kb_id, gap_id, members).model_copy(update=wordings))
    return _most_asked_first(found)


def _most_asked_first(gaps: Iterable[Gap]) -> list[Gap]:
    return sorted(gaps, key=lambda gap: (gap.asked_count, gap.last_asked_at), reverse=True)


def _reported(connection: Connection, kb_id: UUID, misses: Sequence[Miss]) -> list[Gap]:
    """Each with the suggestions of whichever of its questions had the best, and with its link."""
    # What a private question came close to would give its subject away.
    unknown = [miss.interaction_id for miss in misses if miss.status == "unknown" and miss.is_readable]
    suggested = suggestions.of(connection, unknown)
    linked = links.ids_for(connection, kb_id, {m.question for m in misses if m.status == "answered"})
    members, reported = by_gap(misses), []
    for gap in _readable(kb_id, misses):
        latest_first = members[gap.id][::-1]
        offers = [suggested[m.interaction_id] for m in latest_first if m.interaction_id in suggested]
        best = max(offers, key=lambda offer: (offer.is_current, offer.chance), default=None)
        more = {
            "suggestions": best.sections if best else [],
            "probably_documented": bool(best and best.chance >= suggestions.PROBABLY_DOCUMENTED),
            "link_id": next((linked[m.question] for m in latest_first if m.question in linked), None),
        }
        if voted_down := [miss.interaction_id for miss in latest_first if miss.status == "answered"]:
            more["taught_answer_id"] = voted_down_answer(connection, kb_id, voted_down)
        reported.append(gap.model_copy(update=more))
    return reported


def _wordings(questions: Iterable[str]) -> list[str]:
    """The most common first, each as it was first typed."""
    first_typed: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for question, count in Counter(questions).items():
        counts[first_typed.setdefault(normalised(question), question)] += count
    return [question for question, _ in counts.most_common(1 + WORDINGS_SHOWN)]


def _gap(kb_id: UUID, gap_id: UUID, members: Sequence[Miss]) -> Gap:
    question, *others = _wordings(miss.question for miss in members)
    unknown = sum(miss.status == "unknown" for miss in members)
    return Gap(
        id=gap_id,
        kb_id=kb_id,
        question=question,
        other_wordings=others,
        asked_count=len(members),
        unknown_count=unknown,
        downvoted_count=len(members) - unknown,
        last_asked_at=members[-1].asked_at,
    )
