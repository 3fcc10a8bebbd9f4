"""No key and no stranger can take the server from the others."""

import json
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from threading import Event
from types import SimpleNamespace

import pytest

from bots.web import rates
from bots.web.server import WebServer
from core.store import tables
from tests.bots.web.client import Client
from tests.helpers import rows
from tests.standins.waiting import wait_until

QUERY = "/api/v1/query"


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(rates, "PAUSE_SECONDS", 0)


@pytest.fixture
def api(make_app, serve):
    app = make_app(FOOTNOTE_WORKER_THREADS="1", FOOTNOTE_KEY_CONCURRENCY="3", FOOTNOTE_KEY_RATE="5")
    return serve(app, workers=False)


@pytest.fixture
def slow(api, monkeypatch):
    """Questions that start with "Slow" are held until they are released."""
    draft, slow = api.app.pipeline.draft, SimpleNamespace(begun=[], released=Event())

    def held(request, asker):
        slow.begun.append(request.question)
        if request.question.startswith("Slow"):
            slow.released.wait(60)
        return draft(request, asker)

    monkeypatch.setattr(api.app.pipeline, "draft", held)
    yield slow
    slow.released.set()


def in_line(api):
    [key] = rows(api.app, tables.api_keys)
    return api.app.web_services.turns.count(key.id.hex)


def test_a_key_with_a_full_line_gets_429_and_holds_up_no_other_key(api, slow):
    greedy, question = api.with_key(ask_only=True), api.question("Slow?")
    with ThreadPoolExecutor(3) as pool:
        asked = [pool.submit(greedy.call, "POST", QUERY, question) for _ in range(3)]
        wait_until(lambda: in_line(api) == 3 and slow.begun)
        refusal = greedy.send("POST", QUERY, json=question)
        other = api.ask("Quick?")
        begun = list(slow.begun)
        slow.released.set()
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "2")
    assert (other["status"], begun) == ("unknown", ["Slow?", "Quick?"])
    assert {each.result()["status"] for each in asked} == {"unknown"}
    assert "Retry-After" in api.get("/openapi.json")["paths"][QUERY]["post"]["responses"]["429"]["headers"]


def test_a_question_whose_client_has_gone_is_dropped(api, slow):
    headers = {"Authorization": f"Bearer {api.with_key().key}", "Content-Type": "application/json"}
    connections = [HTTPConnection(api.address.removeprefix("http://")) for _ in range(3)]
    for count, connection in enumerate(connections, 1):
        connection.request("POST", QUERY, json.dumps(api.question(f"Slow {count}?")), headers)
        wait_until(lambda count=count: in_line(api) == count and slow.begun)
    for connection in connections:
        connection.close()
    wait_until(lambda: in_line(api) == 1)
    slow.released.set()
    wait_until(lambda: in_line(api) == 0)
    assert (slow.begun, rows(api.app, tables.interactions)) == (["Slow 1?"], [])


def test_a_question_that_a_stop_cuts_short_is_told_to_try_again(api, slow, web_app, monkeypatch):
    monkeypatch.setattr("bots.web.server.DRAIN_SECONDS", 0.01)
    with ThreadPoolExecutor(1) as pool:
        with WebServer(web_app, api.app.settings).listening() as address:
            asked = pool.submit(Client(address).send, "POST", QUERY, json=api.question("Slow?"))
            wait_until(lambda: slow.begun)
        assert (asked.result().status_code, asked.result().headers["Retry-After"]) == (503, "10")


def test_each_key_has_its_own_rate_and_gets_it_back(api, monkeypatch):
    asker, question = api.with_key(ask_only=True), api.question("Why?")
    assert [asker.send("GET", "/api/v1/knowledge-bases").status_code for _ in range(6)] == [200] * 5 + [429]
    assert 1 <= int(asker.send("POST", QUERY, json=question).headers["Retry-After"]) <= 60
    assert [api.send("POST", QUERY, json=question).status_code for _ in range(6)] == [200] * 5 + [429]
    assert api.get("/api/v1/stats")["total_interactions"] == 5
    monkeypatch.setattr(rates, "WINDOW_SECONDS", 0)
    assert asker.ask("Why?")["status"] == "unknown"


def test_wrong_keys_are_limited_and_valid_ones_from_the_same_address_are_not(api):
    guesses = [
        Client(api.address, key=f"guess {n}").send("GET", "/health") for n in range(rates.WRONG_KEYS + 1)
    ]
    assert [guess.status_code for guess in guesses] == [401] * rates.WRONG_KEYS + [429]
    assert int(guesses[-1].headers["Retry-After"]) > 0
    assert api.get("/api/v1/stats") == api.with_key().get("/api/v1/stats")
