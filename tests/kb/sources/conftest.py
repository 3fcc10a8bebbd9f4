from datetime import timedelta

import pytest

from core import clock
from kb.sources.syncing import Sources
from tests.kb.sources.site import Site


class Follower:
    """The sources of an app's default knowledge base."""

    def __init__(self, app):
        self.sources = Sources(app.database, app.ingester, app.settings)
        self.kb_id = app.knowledge_base("default").id

    def add(self, location, trusted=True):
        return self.sources.add(self.kb_id, str(location), trusted=trusted)

    def sync(self):
        [report] = self.sources.sync(self.kb_id)
        return report


@pytest.fixture
def make_follower(make_app):
    return lambda **variables: Follower(make_app(**variables))


@pytest.fixture
def follower(app):
    return Follower(app)


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def other_site():
    with Site() as site:
        yield site


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on by some hours."""

    def move(hours):
        now = clock.now
        monkeypatch.setattr(clock, "now", lambda: now() + timedelta(hours=hours))

    return move
