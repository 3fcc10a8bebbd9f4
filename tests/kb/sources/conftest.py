import time
from datetime import timedelta
from types import SimpleNamespace

import pytest

from core import clock
from kb.sources import connector, crawling, syncing
from kb.sources.kinds import git
from kb.sources.syncing import Sources
from tests.kb.sources.shelf import Shelf
from tests.kb.sources.site import Site


class Follower:
    """The sources of an app's default knowledge base."""

    def __init__(self, app):
        self.sources = Sources(app.database, app.ingester, app.settings)
        self.kb_id = app.knowledge_base("default").id

    def add(self, location, trusted=True, crawl=False):
        return self.sources.add(self.kb_id, str(location), trusted=trusted, crawl=crawl)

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


@pytest.fixture
def pauses(monkeypatch):
    """The whole seconds of each pause that the crawler or git would have made."""
    made = []
    clocks = SimpleNamespace(
        monotonic=time.monotonic, sleep=lambda seconds: seconds and made.append(round(seconds))
    )
    for module in (crawling, git):
        monkeypatch.setattr(module, "time", clocks)
    return made


@pytest.fixture
def shelf(site, monkeypatch):
    kinds = {"bookshelf": (shelf := Shelf(site)), **connector.connectors()}
    for module in (connector, syncing):
        monkeypatch.setattr(module, "connectors", lambda: kinds)
    return shelf
