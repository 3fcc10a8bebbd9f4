"""Following sources: adding one, reading it again, and letting it go."""

import logging
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from sqlalchemy import Connection

from core import clock
from core.chats import OpenChannel
from core.errors import FootnoteError, UnavailableError
from core.settings import Settings
from core.store import knowledge_bases, sources, versions
from core.store.database import Database
from core.store.knowledge_bases import OPERATOR
from core.store.sources import StoredSource
from kb import actions
from kb.ingest import Ingested, Ingester
from kb.progress import Progress, part_of, unwatched
from kb.sources.connector import OtherKindError, Sync, advice, connectors, locate, refined, takes_any_page
from kb.sources.locations import shown, stored_forms
from kb.sources.mirroring import Mirror, OnDocument, stored_from
from kb.sources.permission import check_permitted, located, permitted
from kb.sources.reports import SyncReport
from kb.sources.secret_addresses import closed, opened

log = logging.getLogger(__name__)


def _unreported(_result: Ingested) -> None:
    pass


class Sources:
    def __init__(
        self,
        database: Database,
        ingester: Ingester,
        settings: Settings,
        open_channel: OpenChannel | None = None,
    ) -> None:
        self._open_channel = open_channel
        self._database = database
        self._ingester = ingester
        self._settings = settings

    def add(
        self,
        kb_id: UUID,
        location: str,
        *,
        trusted: bool,
        added_in: str | None = None,
        crawl: bool = False,
        keeps_failed: bool = False,
        before_reading: Callable[[], None] = lambda: None,
        progress: Progress = unwatched,
        on_document: OnDocument = _unreported,
        beside: Collection[str] = (),
    ) -> SyncReport:
        """Read a source and follow it from now on, unless nothing could be read and it is not to be kept.

        It replaces none of the files that are `beside` it in one command.
        With `crawl`, a web page's links are followed. Other kinds take all that is under them anyway.
        `trusted` is for the operator's terminal. Otherwise `added_in` is the admin's workspace, or OPERATOR,
        who may use the services' credentials. A location that is malformed, or that the caller may not add,
        raises FootnoteError; whatever goes wrong later is in the report.
        """
        added_in = OPERATOR if trusted else added_in
        kind, location = permitted(location, self._settings, trusted=trusted, added_in=added_in)
        before_reading()
        with self._database.write() as connection:
            knowledge_bases.lock(connection, kb_id)
            before = self._find(connection, kb_id, location)
            kind, location = refined(kind, location, crawl=crawl, followed_as=before.kind if before else None)
            stored = before or sources.create(connection, kb_id, kind, shown(location), trusted=trusted)
            # From chat, an address that the operator also follows lends neither its trust nor its password.
            source = replace(stored, kind=kind, location=location, trusted=trusted, added_in=added_in)
            if before is None:
                sources.set_access(connection, closed(source, self._settings))
        is_theirs = trusted or not (stored.trusted or stored.added_in == OPERATOR != added_in)
        if not is_theirs and kind != stored.kind:
            raise FootnoteError("This bot's owner already follows this address; a sync reads it again.")
        source, report = self._read(source, progress, on_document, asked=True, beside=beside)
        if report.error and takes_any_page(source.kind):
            report = replace(report, error=" ".join([report.error, *advice(location, self._settings)]))
        with self._database.write() as connection:
            if before is None and report.error and not (keeps_failed or _has_documents(connection, source)):
                sources.remove(connection, source)
            elif before is None or (is_theirs and not report.error):
                sources.set_access(connection, closed(source, self._settings))
            sources.mark_ended(connection, source.id, _trouble(report) if is_theirs else stored.error)
        return report

    def sync(self, kb_id: UUID, progress: Progress = unwatched, only: UUID | None = None) -> list[SyncReport]:
        with self._database.read() as connection:
            followed = [source for source in sources.list_in(connection, kb_id) if only in (None, source.id)]
        return [
            self._sync(source, part_of(progress, number, len(followed)))
            for number, source in enumerate(followed)
        ]

    def sync_one(self, source: StoredSource, part: str | None = None) -> SyncReport:
        """`part` is the one item that is known to have changed."""
        if part is None:
            return self._sync(source, unwatched)
        return self._read(self._usable(source), unwatched, _unreported, asked=False, part=part)[1]

    def sync_due(self, on_change: Callable[[UUID, datetime], None] | None = None) -> list[SyncReport]:
        """Read the sources of all knowledge bases that are due. Each goes to only one caller.

        `on_change` is told which knowledge base got new documents, and since when.
        """
        if self._settings.sources.sync_interval is None:
            return []
        before = clock.now() - self._settings.sources.sync_interval
        with self._database.read() as connection:
            due = sources.due(connection, before)
        reports = []
        for source_id in due:
            with self._database.write() as connection:
                source = sources.claim(connection, source_id, before)
            if source:
                started = clock.now()
                reports.append(report := self._sync(source, unwatched))
                log.log(logging.INFO if report.ok else logging.WARNING, "Synced %s", report.summary)
                if on_change and (report.added or report.updated):
                    on_change(source.kb_id, started)
        return reports

    def forget(self, kb_id: UUID, location: str) -> bool:
        """For the terminal: stop following a source, with its documents. Credentials need not be given."""
        try:
            _, location = locate(location, self._settings, trusted=True)
        except FootnoteError:
            return False
        with self._database.write() as connection:
            if source := self._find(connection, kb_id, location):
                kb = knowledge_bases.lock(connection, kb_id)
                actions.remove_source(connection, actions.TERMINAL, kb, source)
        return source is not None

    def _usable(self, stored: StoredSource) -> StoredSource:
        """With its whole address, if it may still be read."""
        source = opened(stored, self._settings)
        check_permitted(source.kind, source.location, source.added_in, self._settings)
        return source

    def _find(self, connection: Connection, kb_id: UUID, location: str) -> StoredSource | None:
        followed = sources.list_in(connection, kb_id)
        wanted = set(map(_identity, stored_forms(location)))
        same = (source for source in followed if _identity(source.location) in wanted)
        # A page may have been added before its service was set up, which writes the address another way.
        pages = (source for source in followed if takes_any_page(source.kind))
        claimed = (
            page
            for page in pages
            if (found := located(page.location, self._settings)) and _identity(found[1]) in wanted
        )
        return next(same, None) or next(claimed, None)

    def _sync(self, stored: StoredSource, progress: Progress) -> SyncReport:
        try:
            source = self._usable(stored)
            # Tokens change, so it is encrypted afresh with those of today.
            sealed = stored.sealed and closed(source, self._settings).sealed
        except FootnoteError as error:
            problem = f"{error} Its documents were kept."
            with self._database.write() as connection:
                sources.mark_started(connection, stored.id)
                sources.mark_ended(connection, stored.id, problem)
            return SyncReport(shown(stored.location), error=problem)
        read, report = self._read(source, progress, _unreported, asked=False)
        with self._database.write() as connection:
            if read != source:
                sources.set_access(connection, closed(read, self._settings))
            elif stored.sealed:
                sources.renew_seal(connection, stored, sealed)
            sources.mark_ended(connection, source.id, _trouble(report))
        return report

    def _read(
        self,
        source: StoredSource,
        progress: Progress,
        on_document: OnDocument,
        *,
        asked: bool,
        beside: Collection[str] = (),
        part: str | None = None,
    ) -> tuple[StoredSource, SyncReport]:
        """With the source as it has turned out to be."""
        if part is None:  # Or a busy source would never be due for a whole reading.
            with self._database.write() as connection:
                sources.mark_started(connection, source.id)
        stored = stored_from(self._database, source)
        sync = Sync(
            source, self._settings, self._database, stored.urls, open_channel=self._open_channel, part=part
        )
        try:
            with connectors()[source.kind].listed(sync) as listing:
                mirror = Mirror(
                    self._database, self._ingester, source, stored, listing, asked=asked, beside=beside
                )
                return source, mirror.apply(progress, on_document)
        except OtherKindError as other:
            source = replace(source, kind=other.kind, location=other.location)
            return self._read(source, progress, on_document, asked=asked)
        except FootnoteError as error:
            wait = error.retry_after if isinstance(error, UnavailableError) else None
            return source, SyncReport(shown(source.location), error=str(error), retry_after=wait)


def _identity(location: str) -> str:
    return location if location.startswith("/") else shown(location).rstrip("/").removesuffix(".git")


def _has_documents(connection: Connection, source: StoredSource) -> bool:
    return any(version.status != "error" for version in versions.from_source(connection, source.id))


def _trouble(report: SyncReport) -> str | None:
    return report.error or next(iter(report.failures), None)
