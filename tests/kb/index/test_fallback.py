import json
import math
from datetime import timedelta

import pytest

from core import clock
from core.breaker import FAILURES_TO_OPEN
from core.errors import UnavailableError
from core.health.circuits import REST
from kb.index.bm25 import query_vector
from kb.index.interface import Search


@pytest.fixture
def env(env, qdrant):
    return env | qdrant.env


def test_an_outage_is_bridged_by_the_embedded_index_and_the_server_catches_up_afterwards(
    app, library, qdrant, monkeypatch
):
    def search():
        found = app.index.search(library.kb(), Search(None, query_vector("apple pear"), 10))
        return [library.texts[chunk_id] for chunk_id in found.ids], found.missed

    library.add("a.md", "apple")
    assert search() == (["apple"], set())

    qdrant.faults.drop("*", times=math.inf)
    library.add("a.md", "pear")
    app.index.catch_up(library.kb())
    app.index.drop_deleted()
    assert not (app.settings.home / "index").exists()
    assert search() == (["pear"], {"qdrant"})
    assert app.circuits.qdrant.circuit.state == "open"
    qdrant.requests.clear()
    assert search() == (["pear"], {"qdrant"})
    assert qdrant.requests == []

    qdrant.faults.clear()
    later = clock.now() + REST + timedelta(seconds=1)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert search() == (["pear"], set())
    assert app.circuits.qdrant.circuit.status == "healthy"


def test_a_database_outage_is_not_held_against_qdrant(app, library, monkeypatch):
    def down():
        raise UnavailableError("The database did not answer.")

    library.add("a.md", "apple")
    kb = library.kb()
    app.index.catch_up(kb)
    monkeypatch.setattr(app.database, "read", down)
    for _ in range(FAILURES_TO_OPEN):
        with pytest.raises(UnavailableError, match="database"):
            app.index.catch_up(kb)
    assert app.circuits.qdrant.circuit.status == "healthy"


def test_a_rejected_query_is_answered_without_opening_the_circuit(app, library, qdrant):
    library.add("a.md", "apple")
    qdrant.faults.fail("query", times=math.inf, status=400)
    for _ in range(FAILURES_TO_OPEN):
        assert library.everything(app.index) == ["apple"]
    assert app.circuits.qdrant.circuit.state == "closed"


def test_add_and_ask_work_while_the_server_is_down_and_say_so(footnote, qdrant, tmp_path):
    def ask():
        response = json.loads(footnote("ask", "When are the plants watered?", "--json").stdout)
        return response["status"], response["degraded_mode"], response["cached"]

    (tmp_path / "plants.md").write_text("The office plants are watered on Fridays.")
    qdrant.faults.fail("retrieve", times=2)
    assert footnote("add", tmp_path / "plants.md").exit_code == 0
    assert ask() == ("answered", True, False)
    assert qdrant.payloads() == []
    assert ask() == ("answered", False, False)
    assert qdrant.calls("query")
