"""Bringing a database up to the schema that this release expects."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from sqlalchemy import Connection, exc, inspect, text

from core.errors import FootnoteError
from core.store.database import Database

# The newest migration. Naming it here spares every start the import of Alembic.
SCHEMA_VERSION = "0008"
_POSTGRES_LOCK = 0x466F6F74


def ensure_current(database: Database) -> bool:
    """Migrate SQLite, and say if it did. Postgres is shared between releases; its operator does it."""
    with database.read() as connection:
        version = _version(connection)
    if version == SCHEMA_VERSION:
        return False
    if not database.file:
        raise FootnoteError("The database's tables are missing or out of date; run `footnote migrate`.")
    migrate(database)
    return True


def migrate(database: Database, version: str = SCHEMA_VERSION) -> None:
    """Apply the missing migrations in one transaction. Processes that start together take turns."""
    with alone_in(database) as connection:
        upgrade(connection, version)


def upgrade(connection: Connection, version: str = SCHEMA_VERSION) -> None:
    from alembic import command
    from alembic.config import Config

    _version(connection)
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    command.upgrade(config, version)


@contextmanager
def alone_in(database: Database) -> Iterator[Connection]:
    if not database.file:
        try:
            with database.write() as connection:
                connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _POSTGRES_LOCK})
                yield connection
        except (exc.NotSupportedError, exc.ProgrammingError) as error:
            cause = str(error.orig).partition("\n")[0]
            raise FootnoteError(
                f"Postgres refused a migration ({cause}); Footnote needs the pgvector extension"
                " and a role that may create tables."
            ) from error
        return

    from filelock import FileLock

    # A change of journal mode doesn't wait for other connections, so the lock is a file's.
    with FileLock(f"{database.file}.lock"):
        with database.read() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with database.write() as connection:
            yield connection


def _version(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    version: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if version and version > SCHEMA_VERSION:
        raise FootnoteError("The database was written by a newer Footnote; upgrade this installation.")
    return version
