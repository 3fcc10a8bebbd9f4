"""Set-up that would otherwise take longer than the tests that need it."""

import sqlite3
from contextlib import closing
from unittest.mock import Mock
from uuid import uuid4

import pytest
from sqlalchemy import update

from core.settings import read_settings
from core.store import tables
from core.store.database import Database
from core.store.schema import migrate
from kb.readers.isolation import IsolatedReader


@pytest.fixture(scope="session")
def lasting_reader():
    with IsolatedReader() as reader:
        yield reader


@pytest.fixture(autouse=True)
def one_reading_process(lasting_reader, monkeypatch, request):
    """Apps share the child process that reads files, and closing one leaves it running."""
    if not request.node.get_closest_marker("no_shortcuts"):
        monkeypatch.setattr("kb.ingest.IsolatedReader", lambda: Mock(wraps=lasting_reader, close=Mock()))


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    settings = read_settings({"FOOTNOTE_HOME": str(tmp_path_factory.mktemp("migrated"))})
    with closing(Database(settings)) as database:
        migrate(database)
        return database.file


@pytest.fixture(autouse=True)
def one_migration(migrated_file, monkeypatch, request):
    """A new SQLite database starts as a copy of a migrated one, with an identity of its own."""
    if request.node.get_closest_marker("no_shortcuts"):
        return

    def copy_into(database):
        with (
            closing(sqlite3.connect(migrated_file)) as source,
            closing(sqlite3.connect(database.file)) as copy,
        ):
            source.backup(copy)
        with database.write() as connection:
            connection.execute(update(tables.installation).values(id=uuid4()))

    monkeypatch.setattr("core.store.schema.migrate", copy_into)
