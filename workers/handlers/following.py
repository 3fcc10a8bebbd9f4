"""The work of following a chat: starting, stopping, and reading again what has changed."""

import logging
from contextlib import suppress
from uuid import UUID

from core.chats import Followable, OpenChannel
from core.errors import FootnoteError, UnavailableError
from core.jobs import Follow, ReadChat
from core.language.text import counted
from core.outcomes import Notice, Outcome
from core.scope import audience_of
from core.settings import Settings
from core.store import chat_posts, followed_chats
from core.store.database import Database
from core.store.followed_chats import Followed, Target
from kb import actions
from kb.actions import Actor
from kb.feedback.disagreements import Disagreements
from kb.feedback.gaps import Gaps
from kb.sources.reports import SyncReport
from kb.sources.syncing import Sources
from workers.attempt import Attempt
from workers.handlers.teaching import closed_since_asked

log = logging.getLogger(__name__)

FAILURES_SHOWN = 3
_NAMES: dict[Followable, str] = {
    "pins": "this channel's pinned messages, past and future",
    "announcements": "what is posted in this channel, past and future",
    "answers": "the replies to this channel's answered posts, past and future",
    "canvases": "this channel's canvases, as they change",
    "message": "that message",
    "thread": "that thread, with its later replies",
}
_TERMS = "I name the author when I quote, and follow edits and deletions. Questions are left out."


class Following:
    def __init__(
        self,
        database: Database,
        sources: Sources,
        open_channel: OpenChannel,
        gaps: Gaps,
        disagreements: Disagreements,
        settings: Settings,
    ) -> None:
        self._settings = settings
        self._database = database
        self._sources = sources
        self._open_channel = open_channel
        self._gaps = gaps
        self._disagreements = disagreements

    def follow(self, attempt: Attempt) -> Outcome:
        request, place = attempt.job.request, attempt.job.place
        assert isinstance(request, Follow)
        if request.stop:
            return self._stop(attempt, request.what)
        assert request.what
        kb = attempt.knowledge_base(request.kb_id)
        target = Target(
            place.workspace, place.channel_id, request.what, request.message_id, request.thread_id
        )
        channel = self._open_channel(place.workspace, place.channel_id)
        channel.check_readable()
        audience = audience_of(self._database, kb, place, self._settings)
        told = (f"I now answer from {_NAMES[request.what]}. {_TERMS}",)
        attempt.begin(Notice(lines=told, audience=audience))
        if not attempt.job.place.status_id:
            raise FootnoteError("I can't post here to say what I would be reading, so I have read nothing.")
        with self._database.write() as connection:
            source = followed_chats.start(connection, kb.id, target, is_private=channel.is_private)
        report = self._sources.sync_one(source)
        _raise_if_passing(report)
        with self._database.write() as connection:
            count = len(chat_posts.of_source(connection, source.id))
            has_failed = not count and (report.error or target.is_picked)
            if has_failed and (followed := followed_chats.get(connection, source.id)):
                followed_chats.stop(connection, followed)
        if has_failed:
            raise FootnoteError(
                report.error or "There is nothing to add: questions and my own words are no sources."
            )
        self._close_gaps(kb.id)
        found = self._disagreements.since(kb.id, attempt.job.asked_at)
        size = counted(count, "document" if request.what == "canvases" else "message")
        undo = (
            "/kb remove takes a message out."
            if target.is_picked
            else f"/kb follow {request.what} off ends this."
        )
        failures = [report.error] if report.error else report.failures[:FAILURES_SHOWN]
        notice = Notice(
            lines=(*told, f"Read {size}. {undo}", *(f"⚠️ {failure}" for failure in failures)),
            audience=audience,
            closed=closed_since_asked(attempt, kb, None),
            disagreements=tuple(one.warning for one in found),
        )
        with self._database.write() as connection:
            for change in (f"followed {target.location} in {kb.name}", *(one.change for one in found)):
                actions.audit(connection, Actor.at(place), kb, change)
            return attempt.conclude(notice, connection)

    def read_again(self, attempt: Attempt) -> None:
        request = attempt.job.request
        assert isinstance(request, ReadChat)
        with self._database.read() as connection:
            followed = followed_chats.get(connection, request.source_id)
        if followed is None:
            return
        reports = [self._read(followed, request.part)]
        if reports[0].removed:  # A pin that is taken down may be an announcement too.
            reports += [self._read(other, None) for other in self._waiting_beside(followed)]
        if any(report.added or report.updated for report in reports):
            self._close_gaps(followed.kb_id)
            self._disagreements.log_since(followed.kb_id, attempt.started_at)

    def _read(self, followed: Followed, part: str | None) -> SyncReport:
        with self._database.read() as connection:
            source = followed_chats.source_of(connection, followed)
        if source is None:
            return SyncReport(followed.target.location)
        # After a failed reading, more than this part may be amiss.
        report = self._sources.sync_one(source, None if source.error else part)
        _raise_if_passing(report)
        log.log(logging.INFO if report.ok else logging.WARNING, "Synced %s", report.summary)
        if followed.target.is_picked and report.ok:
            with self._database.write() as connection:
                if not chat_posts.of_source(connection, source.id):  # It has been deleted.
                    followed_chats.stop(connection, followed)
        return report

    def _waiting_beside(self, followed: Followed) -> list[Followed]:
        """The channel's other sources that list a post which they have no document for."""
        target = followed.target
        with self._database.read() as connection:
            return [
                other
                for other in followed_chats.in_channel(connection, target.workspace, target.channel_id)
                if other.kb_id == followed.kb_id
                and other.source_id != followed.source_id
                and not all(
                    post.version for post in chat_posts.of_source(connection, other.source_id).values()
                )
            ]

    def _stop(self, attempt: Attempt, what: Followable | None) -> Outcome:
        place = attempt.job.place
        with self._database.read() as connection:
            here = followed_chats.in_channel(connection, place.workspace, place.channel_id)
        ending = [followed for followed in here if what in (None, followed.target.what)]
        with self._database.write() as connection:
            for followed in ending:
                followed_chats.stop(connection, followed)
        for other in {other for followed in ending for other in self._waiting_beside(followed)}:
            with suppress(UnavailableError):
                self._read(other, None)
        name = _NAMES[what].partition(",")[0] if what else "this channel's messages"
        with self._database.write() as connection:
            change = f"stopped following {what or 'everything'} in the channel {place.channel_id}"
            actions.audit(connection, Actor.at(place), None, change)
            told = f"I no longer answer from {name}, and have erased my copies."
            return attempt.conclude(Notice(lines=(told,)), connection)

    def _close_gaps(self, kb_id: UUID) -> None:
        try:
            self._gaps.close(kb_id)
        except Exception:  # The messages are in, and a later change or the upkeep checks the gaps again.
            log.exception("Couldn't check which gaps the messages close.")


def _raise_if_passing(report: SyncReport) -> None:
    if report.retry_after is not None:
        raise UnavailableError(report.error or "", report.retry_after)
