"""Connections and transactions, on SQLite or Postgres."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from threading import Lock
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, make_url
from sqlalchemy.dialects import postgresql, sqlite

from core.breaker import Breaker
from core.errors import FootnoteError, UnavailableError
from core.settings import Settings

CONNECT_SECONDS = 5
# A server that vanishes without closing its connections would otherwise be waited for without end.
_DEAD_PEER = {
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 2,
    "tcp_user_timeout": 20_000,
}
REST = timedelta(seconds=1)
# SQLite has one writer at a time. Every write here is short, so a longer wait means trouble.
SQLITE_WAIT_SECONDS = 30
SQLITE_QUEUE_SECONDS = 1


class Database:
    def __init__(self, settings: Settings) -> None:
        url = _parse(settings.database_url or f"sqlite:///{settings.home / 'footnote.db'}")
        self.file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        self._engine = _sqlite_engine(self.file) if self.file else _postgres_engine(url)
        # Each process has its own view of this circuit, since the database is where views are shared.
        self.breaker = Breaker("database", REST)
        self._writer = Lock()
        self._is_closed = False

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection on which each statement stands alone, so that none holds a transaction open."""
        with self.breaker.guard(), self._explained(), self._engine.connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that commits when the block ends without an error."""
        if self._is_closed:
            # A thread that outlives its app fails in odd ways, none of which may be recorded as final.
            raise UnavailableError("Footnote is stopping.")
        with self.breaker.guard(), self._explained(), self._turn(), self._engine.begin() as connection:
            if self.file:
                # Without the lock up front, a read that turns into a write fails instead of waiting.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        self._is_closed = True
        self._engine.dispose()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """SQLite makes a second writer sleep and retry, ever more slowly. Threads can simply queue."""
        # After a time-out SQLite's own lock decides, and reports the failure.
        queued = self.file is not None and self._writer.acquire(timeout=SQLITE_QUEUE_SECONDS)
        try:
            yield
        finally:
            if queued:
                self._writer.release()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
            check = "FOOTNOTE_HOME and its disk" if self.file else "DATABASE_URL and the server"
            raise UnavailableError(f"The database did not answer ({cause}); check {check}.") from error
        except exc.DatabaseError as error:
            if self.file and type(error) is exc.DatabaseError:
                raise FootnoteError(f"{self.file} is damaged ({error.orig}); restore a backup.") from error
            raise


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has the ON CONFLICT clauses, which both databases spell alike."""
    return upsert_in(connection.dialect.name, table)


def upsert_in(dialect: str, table: Table) -> postgresql.Insert | sqlite.Insert:
    return postgresql.insert(table) if dialect == "postgresql" else sqlite.insert(table)


def _parse(url: str) -> URL:
    if url.startswith("sqlite:///"):
        # Taken as a path, because a folder's name may hold "?" or "%".
        return URL.create("sqlite", database=url.removeprefix("sqlite:///"))
    try:
        return make_url(url)
    except (exc.ArgumentError, ValueError):
        raise FootnoteError("DATABASE_URL must look like postgres://user:password@host:5432/name.") from None


def _postgres_engine(url: URL) -> Engine:
    return create_engine(
        url.set(drivername="postgresql+psycopg"),
        # A serverless Postgres drops connections when it sleeps.
        pool_pre_ping=True,
        hide_parameters=True,
        # Prepared statements don't survive PgBouncer's transaction pooling.
        connect_args={"connect_timeout": CONNECT_SECONDS, "prepare_threshold": None, **_DEAD_PEER},
    )


def _sqlite_engine(file: Path) -> Engine:
    try:
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise FootnoteError(
            f"Can't create {file.parent} ({error.strerror}); set FOOTNOTE_HOME to a folder you can write to."
        ) from error
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        hide_parameters=True,
        connect_args={"timeout": SQLITE_WAIT_SECONDS},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        # Or what was erased would stay readable in the file's free pages.
        connection.execute("PRAGMA secure_delete = ON")

    return engine
