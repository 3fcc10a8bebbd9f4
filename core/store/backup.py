"""Copying every table to a file, and from there into an empty database of either kind."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from sqlalchemy import (
    Connection,
    Text,
    cast,
    column,
    exc,
    func,
    insert,
    inspect,
    literal,
    select,
    table,
    text,
)

from core.errors import FootnoteError
from core.store import backup_format, schema, tables
from core.store.backup_format import KINDS, DamagedError, TableSection
from core.store.database import Database
from core.store.knowledge_bases import DEFAULT_NAME

_BATCH_ROWS = 500
# A copy must not take on the original's identity, or the two would share collections on a Qdrant server.
TABLES = [each for each in tables.metadata.sorted_tables if each is not tables.installation]


@dataclass(frozen=True, slots=True)
class Contents:
    knowledge_bases: int
    documents: int
    questions: int


def export_to(database: Database, file: Path) -> Contents:
    with _snapshot(database) as connection:
        # Most likely a scheduled run without its variables, about to replace a good backup.
        if not _table_with_data(connection):
            raise FootnoteError("There is nothing to export; check FOOTNOTE_HOME and DATABASE_URL.")
        with closing(_sections(connection)) as sections:
            backup_format.write(file, sections)
        return _contents(connection)


def import_from(database: Database, file: Path) -> Contents:
    """Load the rows into the tables of their own release, then migrate them. It is all one transaction."""
    version = backup_format.verify(file)
    with schema.alone_in(database) as connection:
        schema.upgrade(connection, schema.SCHEMA_VERSION)
        _clear(connection)
        if version != schema.SCHEMA_VERSION:
            tables.metadata.drop_all(connection)
            connection.execute(text("DROP TABLE alembic_version"))
            schema.upgrade(connection, version)
        with closing(backup_format.read(file)) as sections:
            for section in sections:
                _load(connection, section, file)
        schema.upgrade(connection, schema.SCHEMA_VERSION)
        return _contents(connection)


@contextmanager
def _snapshot(database: Database) -> Iterator[Connection]:
    """A connection that sees one moment throughout, and makes no writer wait."""
    with database.read() as connection:
        if database.file:
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def _sections(connection: Connection) -> Generator[TableSection, None, None]:
    for source in TABLES:
        kinds = {c.name: backup_format.kind_of(c) for c in source.columns}
        query = select(*(cast(c, Text) if kinds[c.name] == "json" else c for c in source.columns))
        with connection.execute(query.execution_options(yield_per=_batch_rows(kinds))) as rows:
            yield TableSection(source.name, kinds, rows)


def _batch_rows(kinds: dict[str, str]) -> int:
    """Files go one at a time, since each may be huge."""
    return 1 if "bytes" in kinds.values() else _BATCH_ROWS


def _table_with_data(connection: Connection) -> str | None:
    """Merely starting Footnote leaves a default knowledge base and circuits behind. Those don't count."""
    kb = tables.knowledge_bases.c
    for candidate in TABLES:
        query = select(literal(1)).select_from(candidate)
        if candidate is tables.knowledge_bases:
            untouched = (kb.revision == 0) & (kb.language == "auto") & (kb.refusal == "normal")
            query = query.where((kb.name != DEFAULT_NAME) | kb.description.is_not(None) | ~untouched)
        if candidate is not tables.service_health and connection.scalar(query.limit(1)):
            return candidate.name
    return None


def _clear(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        # So that a running bot can't add something between the check and the deletion.
        names = map(connection.dialect.identifier_preparer.format_table, TABLES)
        connection.execute(text(f"LOCK TABLE {', '.join(names)} IN EXCLUSIVE MODE"))
    if occupied := _table_with_data(connection):
        raise FootnoteError(
            f"This database already holds data ({occupied.replace('_', ' ')}), so nothing was imported;"
            " point DATABASE_URL or FOOTNOTE_HOME at an empty one."
        )
    connection.execute(tables.knowledge_bases.delete())
    connection.execute(tables.service_health.delete())


def _load(connection: Connection, section: TableSection, file: Path) -> None:
    found = inspect(connection)
    if section.table not in found.get_table_names() or not section.columns.keys() <= {
        c["name"] for c in found.get_columns(section.table)
    }:
        raise DamagedError(file, "does not match the schema that it names")
    target = table(section.table, *(column(name, KINDS[k].loaded_as) for name, k in section.columns.items()))
    rows = iter(section.rows)
    while batch := list(islice(rows, _batch_rows(section.columns))):
        if connection.dialect.name == "postgresql":
            batch = [_without_nul(row) for row in batch]
        try:
            connection.execute(
                insert(target), [dict(zip(section.columns, row, strict=True)) for row in batch]
            )
        except (exc.OperationalError, exc.InterfaceError):
            raise
        except (exc.StatementError, OverflowError) as error:
            raise DamagedError(file, f"has a row that the table {section.table} can't take") from error


def _without_nul(row: Sequence[Any]) -> list[Any]:
    """SQLite's text can hold the character, and Postgres's can't."""
    return [value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in row]


def _contents(connection: Connection) -> Contents:
    files = select(tables.documents).where(tables.documents.c.kind != "answer").subquery()
    counted = (tables.knowledge_bases, files, tables.interactions)
    return Contents(*(connection.execute(select(func.count()).select_from(t)).scalar_one() for t in counted))
