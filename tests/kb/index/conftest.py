from contextlib import ExitStack, closing

import pytest

from core.settings import read_settings
from kb.index.server import ServerIndex
from tests.kb.index.library import Library
from tests.standins.qdrant import QdrantStandIn


@pytest.fixture
def library(app):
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
