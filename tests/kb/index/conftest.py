import shutil
from contextlib import ExitStack, closing
from functools import cache

import httpx
import pytest

from core.settings import read_settings
from footnote.wiring import App
from kb.index.embedded import EmbeddedIndex
from kb.index.server import ServerIndex
from tests.kb.index.library import Library
from tests.standins.qdrant import QdrantStandIn

_ssl_context = cache(httpx.create_ssl_context)


@pytest.fixture(scope="session")
def empty_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with App(read_settings({"FOOTNOTE_HOME": str(home)})) as app:
        app.knowledge_base("default")
    return home


@pytest.fixture(autouse=True)
def certificates_loaded_once(monkeypatch):
    """Each client would load them, which takes longer than its requests."""
    monkeypatch.setattr("httpx._transports.default.create_ssl_context", _ssl_context)


@pytest.fixture
def library(app, empty_home):
    shutil.copytree(empty_home, app.settings.home)  # Quicker than migrating.
    return Library(app)


@pytest.fixture
def qdrant():
    with QdrantStandIn() as server:
        yield server
    assert server.violations == []


@pytest.fixture
def closed_at_the_end():
    with ExitStack() as stack:
        yield lambda index: stack.enter_context(closing(index))


@pytest.fixture
def connect(library, qdrant, closed_at_the_end):
    """Each index that it makes stands for another process."""

    def connect(database=library.database, **variables):
        return closed_at_the_end(ServerIndex(database, read_settings(qdrant.env | variables).qdrant))

    return connect


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def open_index(library, folder, closed_at_the_end):
    return lambda: closed_at_the_end(EmbeddedIndex(library.database, folder))
