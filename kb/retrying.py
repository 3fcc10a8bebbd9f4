"""Indexing again what failed through no fault of its file."""

from collections.abc import Iterator
from uuid import UUID

from core.store import unfinished
from core.store.database import Database
from kb.ingest import Ingested, Ingester


def retry_unfinished(database: Database, ingester: Ingester, kb_id: UUID) -> Iterator[Ingested]:
    with database.read() as connection:
        waiting = unfinished.list_in(connection, kb_id)
    for document in waiting:
        with database.write() as connection:
            unfinished.reopen(connection, document)
        try:
            result = ingester.ingest(document)
        except BaseException:
            # No job stands behind it, so it must stay among those that the next run tries.
            with database.write() as connection:
                unfinished.set_aside(connection, document, document.error or "")
            raise
        yield result
