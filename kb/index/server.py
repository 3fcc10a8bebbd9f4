"""The index on a Qdrant server, which any number of processes catch up at once, with no lock between them.

A late write can't do lasting harm. A point never changes, so writing it twice is writing it once.
Catching up deletes only documents that SQL has dropped, or has changed and which it then sends again.
A late bookmark only causes a replay. And no bookmark is believed unless the number of points agrees
with it: when it doesn't, the server is compared with SQL document by document.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import islice
from threading import Lock
from typing import TypeVar
from uuid import UUID

from qdrant_client.http.exceptions import UnexpectedResponse

from core.errors import FootnoteError
from core.language.text import counted
from core.settings import QdrantSettings
from core.store import indexing, knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.index import changes
from kb.index.changes import Point, Position
from kb.index.client import WRITE_SECONDS, connect, explained, version_problem
from kb.index.collection import Bookmark, Collection, Limits, name_for
from kb.index.interface import Ranking, Search

log = logging.getLogger(__name__)

T = TypeVar("T")


class ServerIndex:
    def __init__(self, database: Database, settings: QdrantSettings) -> None:
        self._database = database
        self._settings = settings
        self._client = connect(settings)
        self._writing: dict[UUID, Lock] = {}
        self._limits: dict[str, Limits] = {}  # by collection
        self._knows_version = False

    def catch_up(self, kb: StoredKb) -> None:
        self._within_limits(self._name(kb), lambda collection: self._catch_up(collection, kb))

    def search(self, kb: StoredKb, search: Search) -> Ranking:
        def run(collection: Collection) -> Ranking:
            return Ranking(collection.search(kb.id, search) if self._catch_up(collection, kb) else [])

        return self._within_limits(self._name(kb), run)

    def preload(self, kb_id: UUID, document_id: UUID) -> None:
        """Other processes search the same points, so none is sent before it is published."""

    def tend(self) -> None:
        """The server builds its own graphs."""

    def problems(self) -> list[str]:
        """Every search compares the server with SQL, and its circuit tells the rest."""
        return []

    def drop_deleted(self) -> None:
        with explained(self._settings):
            self._warn_if_old()
            names = self._own_collections()
        for name in names:
            self._within_limits(name, partial(self._tidy, name))

    def check(self) -> str:
        """What `footnote doctor` shows. It changes nothing."""
        with explained(self._settings):
            version = self._client.info().version
            collections = counted(len(self._own_collections()), "collection")
        if problem := version_problem(version):
            raise FootnoteError(problem)
        return f"version {version}; {collections} named {self._prefix}*"

    def close(self) -> None:
        self._client.close()

    @cached_property
    def _prefix(self) -> str:
        """Other Footnote databases may use the same server, even with the same ids after an import."""
        with self._database.read() as connection:
            return f"footnote-{indexing.installation_id(connection).hex[:12]}-"

    def _own_collections(self) -> list[str]:
        names = [collection.name for collection in self._client.get_collections().collections]
        return [name for name in names if name.startswith(self._prefix)]

    def _name(self, kb: StoredKb) -> str:
        return name_for(self._prefix, kb.embedding_model)

    def _within_limits(self, name: str, work: Callable[[Collection], T]) -> T:
        """Few servers set limits, so they are read only when a request is refused. Work can be done twice."""
        collection = Collection(self._client, name, self._limits.get(name, Limits()))
        with explained(self._settings):
            try:
                return work(collection)
            except UnexpectedResponse as error:
                if error.status_code not in (400, 403) or not collection.exists():
                    raise
                if (limits := collection.read_limits()) == collection.limits:
                    raise
            collection.limits = self._limits[name] = limits
            return work(collection)

    def _warn_if_old(self) -> None:
        if not self._knows_version:
            if problem := version_problem(self._client.info().version):
                log.warning("%s", problem)
            self._knows_version = True

    def _tidy(self, name: str, collection: Collection) -> None:
        collection.index_payloads()
        # The server is read before SQL, so that what is created meanwhile is never taken for deleted.
        present = collection.knowledge_bases()
        with self._database.read() as connection:
            existing = knowledge_bases.list_all(connection)
        users = {kb.id: kb for kb in existing if self._name(kb) == name}
        if not users:
            self._client.delete_collection(name, timeout=WRITE_SECONDS)
            return
        for kb_id in present:
            if kb_id in users:
                self._reconcile(collection, users[kb_id])
            else:
                collection.remove_knowledge_base(kb_id)

    def _catch_up(self, collection: Collection, kb: StoredKb) -> bool:
        """False if there has never been anything to store."""
        if self._is_current(collection, kb):
            return True
        # Only to save work: the threads that waited here find nothing left to send.
        with self._writing.setdefault(kb.id, Lock()):
            bookmark = collection.bookmark(kb.id)
            if not (bookmark or self._prepare(collection, kb)):
                return False
            collection.set_bookmark(kb.id, self._follow_log(collection, kb, bookmark))
        return True

    def _is_current(self, collection: Collection, kb: StoredKb) -> bool:
        if not (bookmark := collection.bookmark(kb.id)):
            return False
        backlog = changes.backlog(self._database, kb, bookmark.position)
        return bool(backlog and backlog.end == bookmark.position) and (
            # Reading every point is too slow for a search, so the next change or the upkeep counts them.
            not collection.limits.allows_exact or collection.count(kb.id) == bookmark.points
        )

    def _prepare(self, collection: Collection, kb: StoredKb) -> bool:
        if not collection.exists():
            # Only a vector tells how many dimensions the model has.
            if not (first := next(self._points(kb, self._chunk_counts(kb)), None)):
                return False
            self._warn_if_old()
            collection.create(len(first[1].dense))
        collection.index_payloads()
        return True

    def _follow_log(self, collection: Collection, kb: StoredKb, bookmark: Bookmark | None) -> Bookmark:
        if bookmark and (backlog := changes.backlog(self._database, kb, bookmark.position)):
            collection.remove(kb.id, backlog.removed)
            self._add(collection, kb, backlog.added)
            points = sum(self._chunk_counts(kb).values())
            if collection.count(kb.id) == points:
                return Bookmark(backlog.end, points)
        whole_log = changes.backlog(self._database, kb, Position())
        assert whole_log  # Every log passes through its start.
        return Bookmark(whole_log.end, self._reconcile(collection, kb))

    def _reconcile(self, collection: Collection, kb: StoredKb) -> int:
        """Send and delete whatever differs from SQL. Returns how many points there should be."""
        present = collection.documents(kb.id)  # Before SQL, which then knows of every one that is live.
        wanted = self._chunk_counts(kb)
        # One with too many points has some from before it was changed.
        collection.remove(kb.id, [id_ for id_, count in present.items() if count > wanted.get(id_, 0)])
        self._add(collection, kb, [id_ for id_, count in wanted.items() if present.get(id_, 0) != count])
        return sum(wanted.values())

    def _add(self, collection: Collection, kb: StoredKb, document_ids: Iterable[UUID]) -> None:
        points = self._points(kb, document_ids)
        while batch := list(islice(points, collection.limits.batch)):
            collection.add(kb.id, batch)

    def _points(self, kb: StoredKb, document_ids: Iterable[UUID]) -> Iterator[tuple[UUID, Point]]:
        for document_id in document_ids:
            for batch in changes.points(self._database, kb, document_id):
                yield from ((document_id, point) for point in batch)

    def _chunk_counts(self, kb: StoredKb) -> dict[UUID, int]:
        with self._database.read() as connection:
            return indexing.chunk_counts(connection, kb.id)
