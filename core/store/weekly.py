"""Who has asked for a weekly post or digest, and what a digest reports."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection, delete, exists, func, select

from core import clock
from core.language.wording import normalised
from core.store import gap_reports, knowledge_bases, offers
from core.store.database import upsert
from core.store.knowledge_bases import StoredKb
from core.store.misses import MOST_QUESTIONS
from core.store.privacy import Viewer, asked_in, is_readable
from core.store.tables import citations, documents, interactions, messages, weekly_posts
from core.study import Digest

WEEK = timedelta(days=7)
UNUSED_FOR = timedelta(days=30)
ENTRIES = 5

_asked = interactions.c


@dataclass(frozen=True, slots=True)
class Subscription:
    workspace: str
    channel_id: str
    person: str  # the id of the admin who gets the digest; empty for the channel's post


def list_all(connection: Connection) -> list[Subscription]:
    return [Subscription(*row) for row in connection.execute(select(weekly_posts))]


def switch(connection: Connection, subscription: Subscription, *, on: bool) -> bool:
    """Return whether that changed anything."""
    key = {name: getattr(subscription, name) for name in Subscription.__slots__}
    if on:
        row = upsert(connection, weekly_posts).values(key).on_conflict_do_nothing()
        return connection.scalar(row.returning(weekly_posts.c.workspace)) is not None
    return connection.execute(delete(weekly_posts).filter_by(**key)).rowcount == 1


def digest(connection: Connection, kb: StoredKb, workspace: str, channel_id: str) -> Digest:
    viewer, since = Viewer(workspace, channel_id), clock.now() - WEEK
    # The bot asks the question of its own weekly post.
    by_people = _asked.asker.is_not(None) | _asked.workspace.is_(None)
    this_week = (asked_in(kb.id, viewer), _asked.created_at >= since, by_people)
    outcomes = dict(
        connection.execute(
            select(_asked.status, func.count()).where(*this_week).group_by(_asked.status)
        ).all()
    )
    questions = connection.scalars(
        select(func.coalesce(_asked.standalone, messages.c.content))
        .join_from(interactions, messages)
        .where(*this_week, is_readable(viewer), _asked.status == "answered", messages.c.role == "user")
        .order_by(_asked.created_at.desc())
        .limit(MOST_QUESTIONS)
    ).all()
    as_typed = {normalised(question): question for question in questions}
    common = Counter(map(normalised, questions)).most_common(ENTRIES)
    report = gap_reports.report(connection, kb.id, kb.name, viewer)
    return Digest(
        kb_name=kb.name,
        channel_id=channel_id,
        since=since,
        answered=outcomes.get("answered", 0),
        unknown=outcomes.get("unknown", 0),
        gaps=report.gaps[:ENTRIES],
        withheld_count=report.withheld_count,
        top_questions=tuple((as_typed[wording], count) for wording, count in common),
        unused=tuple(_unused(connection, kb)),
        offer_count=len(offers.list_in(connection, kb, workspace, channel_id)),
    )


def _unused(connection: Connection, kb: StoredKb) -> list[str]:
    """Those that have been there for a week, and that no answer has cited for a month."""
    is_cited = exists().where(
        citations.c.source_document == documents.c.filename,
        messages.c.id == citations.c.message_id,
        _asked.id == messages.c.interaction_id,
        _asked.kb_id.in_(knowledge_bases.with_narrower(connection, kb.id)),
        _asked.status == "answered",
        _asked.created_at >= clock.now() - UNUSED_FOR,
    )
    live = select(documents.c.filename).filter_by(kb_id=kb.id, status="indexed", kind="document")
    old = live.where(documents.c.uploaded_at <= clock.now() - WEEK, ~is_cited)
    return list(connection.scalars(old.order_by("filename")))
