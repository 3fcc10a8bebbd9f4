"""Gaps: the unknown and down-voted questions, in the groups that kb/feedback/gaps.py has made of them.

A report has the words of only those questions that its viewer may read. The others are counted.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    Connection,
    Subquery,
    Text,
    case,
    cast,
    desc,
    exists,
    false,
    func,
    select,
    union_all,
    update,
)

from core import clock
from core.language.wording import normalised
from core.outcomes import GapReport
from core.places import Place
from core.schemas import Gap
from core.store import links, suggestions
from core.store.database import upsert
from core.store.privacy import OPERATOR_VIEW, Viewer, asked_in, is_readable
from core.store.tables import (
    chunks,
    citations,
    document_changes,
    documents,
    gap_entries,
    interactions,
    knowledge_bases,
    messages,
    question_messages,
    taught_answers,
    votes,
)

# Bounds the work of a report. It is the latest questions that count.
MOST_QUESTIONS = 5000
WORDINGS_SHOWN = 5
# An answer in an older thread would only puzzle it.
RECENT = timedelta(days=14)
MOST_THREADS = 20

_entry = gap_entries.c
# An answer counts as voted down when at least half of its votes are.
_VOTED_DOWN = (
    select(votes.c.interaction_id)
    .group_by(votes.c.interaction_id)
    .having(func.sum(case((votes.c.helpful, 1), else_=-1)) <= 0)
)


@dataclass(frozen=True, slots=True)
class Miss:
    """A question that is unknown, or whose answer was voted down."""

    interaction_id: UUID
    question: str
    status: str
    asked_at: datetime
    gap_id: UUID | None  # None until it is grouped
    checked_revision: int
    is_readable: bool


@dataclass(frozen=True, slots=True)
class AskingThread:
    gap_id: UUID
    workspace: str  # such as "slack:T0123"
    channel_id: str
    thread_id: str


@dataclass(frozen=True, slots=True)
class MostAsked:
    gaps: list[tuple[str, int]]  # each one's wording, and how often it was asked
    open_count: int
    is_current: bool  # otherwise there are questions to group, or closed gaps to check again


def most_asked(connection: Connection, kb_id: UUID, count: int) -> MostAsked:
    """The first few of `open_in`, without reading the questions of the others."""
    asked = interactions.c
    readable_id = case((is_readable(), cast(asked.id, Text))).label("readable_id")
    miss = _latest_misses([readable_id], asked.kb_id == kb_id, _is_unsettled()).c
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
        members = select(_question(asked.id, asked.standalone)).where(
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
    return _reported(connection, kb_id, _misses(connection, kb_id, viewer, _entry.state == "open"))


def report(connection: Connection, kb_id: UUID, kb_name: str, viewer: Viewer) -> GapReport:
    found, withheld = open_in(connection, kb_id, viewer), withheld_count(connection, kb_id, viewer)
    return GapReport(kb_name=kb_name, gaps=tuple(found), withheld_count=withheld)


def get(connection: Connection, kb_id: UUID, gap_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> Gap | None:
    """None unless it is open."""
    misses = _misses(connection, kb_id, viewer, _entry.state == "open", _entry.gap_id == gap_id)
    return next(iter(_reported(connection, kb_id, misses)), None)


def members_of(connection: Connection, kb_id: UUID, gap_id: UUID) -> list[Miss]:
    return _misses(connection, kb_id, OPERATOR_VIEW, _entry.state == "open", _entry.gap_id == gap_id)


def withheld_count(connection: Connection, kb_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> int:
    """The private questions in open gaps that have no wording to be listed by."""
    members = by_gap(_misses(connection, kb_id, viewer, _entry.state == "open")).values()
    return sum(len(misses) for misses in members if not any(miss.is_readable for miss in misses))


def asked_openly(connection: Connection) -> list[tuple[UUID, Place]]:
    """The unsettled questions that came in a channel's messages, and where. The latest come first."""
    asked, origin = interactions.c, question_messages.c
    has_message = exists().where(origin.interaction_id == asked.id, origin.read_at.is_not(None))
    rows = connection.execute(
        select(asked.id, asked.workspace, asked.channel_id, asked.thread_id)
        .outerjoin(gap_entries, _entry.interaction_id == asked.id)
        .where(_is_a_miss(), _is_unsettled(), has_message, asked.thread_id.is_not(None))
        .order_by(asked.created_at.desc())
        .limit(MOST_QUESTIONS)
    )
    return [
        (row.id, Place.in_channel(row.workspace, row.channel_id, thread_id=row.thread_id)) for row in rows
    ]


def dismiss(connection: Connection, kb_id: UUID, gap_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> bool:
    """False if it was not open. Whoever asks again opens a new one."""
    return _change(connection, kb_id, gap_id, viewer, "open", state="dismissed", changed_at=clock.now())


def undismiss(connection: Connection, kb_id: UUID, gap_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> bool:
    """False if it was not dismissed."""
    return _change(connection, kb_id, gap_id, viewer, "dismissed", state="open", changed_at=clock.now())


def dismissed_ids(connection: Connection, kb_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> list[UUID]:
    return list(by_gap(_misses(connection, kb_id, viewer, _entry.state == "dismissed")))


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
    return _readable(kb_id, _misses(connection, kb_id, viewer, *conditions))


def asked_in_thread(connection: Connection, kb_id: UUID, thread: AskingThread) -> str | None:
    """The thread's own wording of a closed gap, which may be shown there."""
    here = [interactions.c.channel_id == thread.channel_id, interactions.c.thread_id == thread.thread_id]
    closed = [_entry.gap_id == thread.gap_id, _entry.state == "closed"]
    misses = _misses(connection, kb_id, Viewer(thread.workspace, thread.channel_id), *closed, *here)
    return misses[0].question if misses else None


def question_to_ask(connection: Connection, kb_id: UUID, gap_id: UUID) -> str | None:
    """The wording that a closed gap's answer is had by. It may be a private question's, so don't show it."""
    closed = [_entry.gap_id == gap_id, _entry.state == "closed"]
    if not (misses := _misses(connection, kb_id, OPERATOR_VIEW, *closed)):
        return None
    closer = select(_entry.closed_by).filter_by(interaction_id=misses[0].interaction_id).scalar_subquery()
    taught: str | None = connection.scalar(
        select(taught_answers.c.question)
        .join(documents, documents.c.id == taught_answers.c.document_id)
        .where(documents.c.kb_id == kb_id, documents.c.filename == closer)
    )
    return taught or summed_up(kb_id, misses)[0].question


def threads(
    connection: Connection, kb_id: UUID, gap_ids: Collection[UUID], viewer: Viewer = OPERATOR_VIEW
) -> list[AskingThread]:
    """The recent public threads that asked these closed gaps, the latest first."""
    asked = interactions.c
    where = (_entry.gap_id, asked.workspace, asked.channel_id, asked.thread_id)
    rows = connection.execute(
        select(*where)
        .join(interactions, asked.id == _entry.interaction_id)
        .where(asked_in(kb_id, viewer), _entry.gap_id.in_(gap_ids), _entry.state == "closed")
        .where(~asked.private, asked.thread_id.is_not(None), asked.created_at >= clock.now() - RECENT)
        .group_by(*where)
        .order_by(func.max(asked.created_at).desc())
        .limit(MOST_THREADS)
    )
    return [AskingThread(*row) for row in rows]


def unsettled(connection: Connection, kb_id: UUID, viewer: Viewer = OPERATOR_VIEW) -> list[Miss]:
    """Those in an open gap and those in none yet, the oldest first."""
    return _misses(connection, kb_id, viewer, _is_unsettled())


def behind_their_documents(connection: Connection) -> list[UUID]:
    """The knowledge bases that have changed since one of their open gaps was last checked."""
    asked = interactions.c
    checked = func.coalesce(_entry.checked_revision, asked.revision)
    behind = (
        select(asked.kb_id)
        .join(knowledge_bases)
        .outerjoin(gap_entries, _entry.interaction_id == asked.id)
        .where(_is_a_miss(), _is_unsettled(), checked < knowledge_bases.c.revision)
    )
    return list(connection.scalars(behind.distinct()))


def enter(connection: Connection, gap_ids: Mapping[Miss, UUID]) -> None:
    """Questions that were erased meanwhile, or grouped by another process, are passed over."""
    wanted = select(interactions.c.id).where(interactions.c.id.in_([miss.interaction_id for miss in gap_ids]))
    present = set(connection.scalars(wanted.with_for_update(read=True, key_share=True)))
    rows = [
        {"interaction_id": miss.interaction_id, "gap_id": gap_id, "checked_revision": miss.checked_revision}
        for miss, gap_id in gap_ids.items()
        if miss.interaction_id in present
    ]
    if rows:
        entry = upsert(connection, gap_entries).values(state="open", changed_at=clock.now())
        connection.execute(entry.on_conflict_do_nothing(), rows)


def miss_of(connection: Connection, kb_id: UUID, interaction_id: UUID) -> Miss | None:
    return next(iter(_misses(connection, kb_id, OPERATOR_VIEW, interactions.c.id == interaction_id)), None)


def close(
    connection: Connection, kb_id: UUID, gap_id: UUID, filename: str, viewer: Viewer = OPERATOR_VIEW
) -> None:
    revision = select(knowledge_bases.c.revision).filter_by(id=kb_id).scalar_subquery()
    closing = {"closed_by": filename, "changed_at": clock.now(), "checked_revision": revision}
    _change(connection, kb_id, gap_id, viewer, "open", state="closed", **closing)


def closed_by_older_versions(connection: Connection, kb_id: UUID) -> list[Miss]:
    """Those whose closing file has had a new version since, which may no longer answer them."""
    log = document_changes.c
    is_newer = (
        select(log.revision)
        .join(documents, documents.c.id == log.document_id)
        .where(log.kb_id == kb_id, log.revision > _entry.checked_revision)
        .where(documents.c.filename == _entry.closed_by, documents.c.kind != "answer")
    )
    outdated = (_entry.state == "closed", is_newer.exists())
    # There are seldom any, which the entries alone tell quickly.
    if connection.scalar(select(_entry.gap_id).where(*outdated).limit(1)) is None:
        return []
    return _misses(connection, kb_id, OPERATOR_VIEW, *outdated)


def confirm_closed(connection: Connection, kb_id: UUID, gap_id: UUID, filename: str, revision: int) -> None:
    _change(connection, kb_id, gap_id, OPERATOR_VIEW, "closed", closed_by=filename, checked_revision=revision)


def reopen(connection: Connection, kb_id: UUID, gap_id: UUID, revision: int) -> None:
    opening = {"closed_by": None, "checked_revision": revision, "changed_at": clock.now()}
    _change(connection, kb_id, gap_id, OPERATOR_VIEW, "closed", state="open", **opening)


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


def mark_checked(connection: Connection, kb_id: UUID, gap_id: UUID, revision: int) -> None:
    _change(connection, kb_id, gap_id, OPERATOR_VIEW, "open", checked_revision=revision)


def rejected_excerpts(connection: Connection, interaction_ids: Collection[UUID]) -> list[str]:
    cited = select(citations.c.excerpt).join_from(citations, messages).join_from(messages, interactions)
    voted_down = (interactions.c.id.in_(interaction_ids), interactions.c.status == "answered")
    return list(connection.scalars(cited.where(*voted_down)))


def by_gap(misses: Iterable[Miss]) -> dict[UUID, list[Miss]]:
    groups = defaultdict(list)
    for miss in misses:
        if miss.gap_id:
            groups[miss.gap_id].append(miss)
    return groups


def summed_up(kb_id: UUID, misses: Iterable[Miss]) -> list[Gap]:
    """With private questions' words too, so they are not for showing."""
    return _most_asked_first(_gap(kb_id, gap_id, members) for gap_id, members in by_gap(misses).items())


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


def _misses(
    connection: Connection, kb_id: UUID, viewer: Viewer, *conditions: ColumnElement[bool]
) -> list[Miss]:
    asked = interactions.c
    checked = func.coalesce(_entry.checked_revision, asked.revision).label("checked")
    columns = [asked.id, asked.standalone, asked.status, checked, is_readable(viewer).label("is_readable")]
    miss = _latest_misses(columns, asked_in(kb_id, viewer), *conditions).c
    rows = connection.execute(
        select(
            miss.id,
            _question(miss.id, miss.standalone),
            miss.status,
            miss.created_at,
            miss.gap_id,
            miss.checked,
            miss.is_readable,
        ).order_by(miss.created_at)
    )
    return [Miss(*row) for row in rows]


def _latest_misses(
    columns: Sequence[ColumnElement[Any]], scope: ColumnElement[bool], *conditions: ColumnElement[bool]
) -> Subquery:
    """With `created_at` and `gap_id` besides."""
    asked = interactions.c
    found = (
        select(asked.created_at, _entry.gap_id, *columns)
        .outerjoin_from(interactions, gap_entries, _entry.interaction_id == asked.id)
        .where(*conditions)
    )
    # Inside a function, or SQLite would go through the many answers instead of the few that were voted down.
    is_answer = func.coalesce(scope & (asked.status == "answered"), false())
    # Apart, each kind is found by an index. With OR, every interaction would be read.
    both = union_all(
        found.where(scope, asked.status == "unknown"), found.where(asked.id.in_(_VOTED_DOWN), is_answer)
    )
    return both.order_by(desc("created_at")).limit(MOST_QUESTIONS).subquery()


def _question(interaction_id: ColumnElement[UUID], standalone: ColumnElement[str]) -> ColumnElement[str]:
    typed = select(messages.c.content).where(
        messages.c.interaction_id == interaction_id, messages.c.role == "user"
    )
    return func.coalesce(standalone, typed.scalar_subquery()).label("question")


def _is_a_miss() -> ColumnElement[bool]:
    asked = interactions.c
    return (asked.status == "unknown") | ((asked.status == "answered") & asked.id.in_(_VOTED_DOWN))


def _is_unsettled() -> ColumnElement[bool]:
    return _entry.state.is_(None) | (_entry.state == "open")


def _change(
    connection: Connection, kb_id: UUID, gap_id: UUID, viewer: Viewer, was: str, /, **values: object
) -> bool:
    in_scope = select(interactions.c.id).where(
        interactions.c.id == _entry.interaction_id, asked_in(kb_id, viewer)
    )
    change = update(gap_entries).where(_entry.gap_id == gap_id, _entry.state == was, in_scope.exists())
    return connection.execute(change.values(values)).rowcount > 0
