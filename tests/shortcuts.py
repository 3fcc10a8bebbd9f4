"""Set-up that would otherwise take longer than the tests that need it."""

import pickle
import sqlite3
from contextlib import closing
from functools import cache
from unittest.mock import Mock
from uuid import uuid4

import pytest
from sqlalchemy import Engine, create_engine, event, update

from core.models.embedding import LocalEmbedder
from core.models.encoder import Encoder
from core.models.entailment import Entailment
from core.models.reranker import Reranker
from core.models.span_reader import SpanReader
from core.settings import read_settings
from core.store import tables
from core.store.database import Database
from core.store.schema import migrate
from kb.readers.isolation import IsolatedReader

MODEL_CALLS = [
    (LocalEmbedder, "embed_queries"),
    (LocalEmbedder, "embed_passages"),
    (Reranker, "score"),
    (SpanReader, "read"),
    (Entailment, "infer"),
]


def remembering(method):
    """Whole calls are remembered, since a text's result can depend a little on the others in its batch."""
    results = {}

    def call(model, *arguments, **options):
        key = (model._encoder, repr((arguments, options)))
        if key not in results:
            results[key] = pickle.dumps(method(model, *arguments, **options))
        return pickle.loads(results[key])

    return call


@pytest.fixture(scope="session", autouse=True)
def models_that_remember():
    """Each real model is loaded once, and works out each input once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core.models.pool.Encoder", cache(Encoder))
        for owner, name in MODEL_CALLS:
            patch.setattr(owner, name, remembering(getattr(owner, name)))
        yield


@event.listens_for(Engine, "connect")
def without_waiting_for_the_disk(connection, _record):
    """Only a power cut could tell."""
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous = OFF")


@pytest.fixture(scope="session", autouse=True)
def statements_compiled_once():
    """SQLAlchemy keeps compiled statements by engine and dialect, so all SQLite databases share these."""
    first = create_engine("sqlite://")
    first.connect().close()
    first.dispose()

    def sharing(url, **options):
        engine = create_engine(url, **options)
        if engine.name == "sqlite":
            engine.dialect = first.dialect
            engine.update_execution_options(compiled_cache=statements)
        return engine

    statements = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core.store.database.create_engine", sharing)
        yield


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
