"""An address that holds a secret is stored as it is shown, beside an encrypted copy of the whole."""

import logging
from contextlib import suppress
from dataclasses import replace
from uuid import UUID

from core import sealing
from core.errors import FootnoteError, UnavailableError
from core.jobs import Task
from core.settings import Settings
from core.store import sources
from core.store.database import Database
from core.store.sources import StoredSource
from kb.sources.locations import has_secret, shown

log = logging.getLogger(__name__)


def closed(source: StoredSource, settings: Settings) -> StoredSource:
    """As it is stored, given one with its whole address."""
    if not has_secret(source.location):
        return replace(source, sealed=None)
    return replace(source, location=shown(source.location), sealed=sealing.seal(source.location, settings))


def opened(source: StoredSource, settings: Settings) -> StoredSource:
    """With its whole address. Raises LostKeyError."""
    return replace(source, location=sealing.unseal(source.sealed, settings)) if source.sealed else source


def task_to_add(
    kb_id: UUID, address: str, settings: Settings, *, by_operator: bool = False, crawl: bool = False
) -> Task:
    """A job waits in SQL and in Redis, and is in backups."""
    task = Task(kb_id=kb_id, action="add", argument=address, by_operator=by_operator, crawl=crawl)
    if not has_secret(address):
        return task
    return task.model_copy(update={"argument": shown(address), "sealed": sealing.seal(address, settings)})


def address_in(task: Task, settings: Settings) -> str:
    return sealing.unseal(task.sealed, settings) if task.sealed else task.argument


def seal_stored(database: Database, settings: Settings) -> None:
    """Encrypt what an earlier release stored as given, and move the rest to a newly chosen key."""
    with database.read() as connection:
        if not any(_is_due(source, settings) for source in sources.list_all(connection)):
            return
    try:
        with database.write() as connection:
            for source in sources.list_all(connection, for_update=True):
                if _is_due(source, settings):
                    sources.set_access(connection, closed(opened(source, settings), settings))
    except FootnoteError as error:  # The next start tries again.
        log.warning("Sources' addresses are left as they were stored: %s", error)
        return
    if database.file:
        # A full disk or a busy database must not keep Footnote from starting.
        with suppress(UnavailableError), database.read() as connection:
            # An earlier release left old copies of rows in the file's unused space.
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def encrypted(database: Database) -> list[StoredSource]:
    with database.read() as connection:
        return [source for source in sources.list_all(connection) if source.sealed]


def locked_out(database: Database, settings: Settings) -> list[str]:
    """What to tell the operator of the sources whose key is not here."""
    locked = [source.location for source in encrypted(database) if _is_locked(source, settings)]
    if not locked:
        return []
    return [f"Can't sync {', '.join(locked)}; the documents are kept.", str(sealing.LostKeyError())]


def _is_locked(source: StoredSource, settings: Settings) -> bool:
    try:
        opened(source, settings)
    except sealing.LostKeyError:
        return True
    return False


def _is_due(source: StoredSource, settings: Settings) -> bool:
    if not source.sealed:
        return has_secret(source.location)
    if not settings.secret_keys or sealing.is_under_chosen_key(source.sealed, settings):
        return False
    return not _is_locked(source, settings)
