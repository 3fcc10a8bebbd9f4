import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from threading import Event
from unittest.mock import Mock

import pytest

from bots.web.errors import OUR_FAULT, OUTAGE
from core.errors import UnavailableError
from kb.readers.limits import MEGABYTE
from tests.bots.web.client import KEY
from tests.standins.waiting import wait_until

QUERY = "/api/v1/query"
JSON = {"Content-Type": "application/json"}


@pytest.fixture
def api(app, serve):
    return serve(app, workers=False)


def test_each_mistake_gets_a_status_and_a_sentence_that_names_it(api):
    documents, answers = f"{api.kb()}/documents", f"{api.kb()}/taught-answers"
    two_files = [("file", ("a.txt", b"a")), ("file", ("b.txt", b"b"))]
    for method, path, options, status, cause in [
        ("POST", QUERY, {"body": {"question": "Why?"}}, 422, "`knowledge_base_id` is required"),
        ("POST", QUERY, {"body": api.question(7)}, 422, "`question` should be a valid string"),
        ("POST", QUERY, {"body": api.question(" \0")}, 422, "question is empty"),
        ("POST", QUERY, {"body": api.question("x" * 501)}, 422, "shorten it to 500"),
        ("POST", QUERY, {"body": api.question("Why?", session_id="s" * 129)}, 422, "128 characters"),
        ("POST", QUERY, {"body": api.question("Why?", conversation_id="\ud800")}, 422, "`conversation_id`"),
        ("POST", QUERY, {"body": []}, 422, "must be a JSON object"),
        ("POST", QUERY, {"data": '{"question": ', "headers": JSON}, 400, "not valid JSON"),
        ("POST", QUERY, {"data": b'"\xff"', "headers": JSON}, 400, "check its encoding"),
        ("POST", QUERY, {"data": "9" * 5000, "headers": JSON}, 400, "can't be read"),
        ("POST", QUERY, {"data": "[" * 100_000, "headers": JSON}, 400, "can't be read"),
        ("POST", QUERY, {"data": {"question": "Why?"}}, 415, "Content-Type: application/json"),
        ("POST", QUERY, {"data": iter([b" " * MEGABYTE, b"{}"]), "headers": JSON}, 413, "larger than 1 MB"),
        ("POST", "/api/v1/knowledge-bases", {"body": {"name": "\ud800"}}, 422, "starts with a letter"),
        (
            "POST",
            answers,
            {"body": {"question": "Q?", "answer": "A.", "url": "javascript:1"}},
            422,
            "web address",
        ),
        ("POST", documents, {"body": {}}, 415, "multipart/form-data"),
        ("POST", documents, {"files": {"upload": ("a.txt", b"a")}}, 422, "the field `file`"),
        ("POST", documents, {"files": two_files}, 400, "Too many files"),
        (
            "POST",
            documents,
            {"data": "x", "headers": {"Content-Type": "multipart/form-data"}},
            400,
            "boundary",
        ),
        ("GET", f"/api/v1/interactions?offset={10**30}", {}, 422, "`offset` should be less"),
        ("GET", "/api/v1/interactions?since=2026", {}, 422, "`since` should be a date or a time"),
        ("GET", "/api/v1/interactions?state=unknown", {}, 422, "`state` is not known here"),
        ("GET", "/api/v1/stats?kb_id=1", {}, 422, "`kb_id` is not known here"),
        ("GET", "/api/v1/knowledge-bases/default", {}, 422, "`kb_id` should be a valid UUID"),
        ("GET", "/api/v2/%00", {}, 404, "/openapi.json lists"),
        ("PATCH", documents, {}, 405, "takes GET, POST, not PATCH"),
    ]:
        refusal = api.refusal(method, path, **options)
        assert refusal[0] == status and cause in refusal[1], refusal


@pytest.mark.parametrize(("key", "status"), [(KEY, 413), ("wrong", 401)])
def test_a_huge_upload_is_refused_before_its_body_is_sent(api, key, status):
    headers = {"Content-Type": "multipart/form-data; boundary=b", "Content-Length": str(101 * MEGABYTE)}
    with closing(HTTPConnection(api.address.removeprefix("http://"), timeout=30)) as connection:
        connection.request(
            "POST", f"{api.kb()}/documents", None, headers | {"Authorization": f"Bearer {key}"}
        )
        response = connection.getresponse()
        assert (response.status, json.load(response)["status"]) == (status, "error")


def test_an_upload_of_no_declared_length_is_cut_off_at_the_limit(api, monkeypatch):
    monkeypatch.setattr("bots.web.uploads.MAX_FILE_BYTES", MEGABYTE)
    head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
    body = iter([head, b"a" * 2 * MEGABYTE, b"\r\n--b--\r\n"])
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert api.refusal("POST", f"{api.kb()}/documents", data=body, headers=headers)[0] == 413
    assert api.get(f"{api.kb()}/documents") == []


def test_only_the_operator_is_told_the_cause_of_an_outage(course, make_app, serve, tmp_path):
    api = serve(make_app(FOOTNOTE_MODEL_CACHE=str(tmp_path / "no-models")), workers=False)
    question = api.question("When is homework 3 due?")
    status, sentence = api.refusal("POST", QUERY, question)
    assert status == 503 and "footnote models" in sentence
    for limited in (api.with_key(ask_only=True), api.with_key("default")):
        assert limited.refusal("POST", QUERY, question) == (503, OUTAGE)
    assert 'footnote_questions_total{outcome="error"} 3.0' in api.send("GET", "/metrics").text
    stored = api.send("GET", "/api/v1/interactions?status=error").json()
    assert (stored["total"], "footnote models" in str(stored)) == (3, False)


def test_while_the_database_is_down_health_says_so_and_no_key_is_called_wrong(api, monkeypatch):
    stored = api.with_key()
    monkeypatch.setattr(
        api.app.database, "read", Mock(side_effect=UnavailableError("db.internal is down.", 7))
    )
    health = api.send("GET", "/health")
    assert (health.status_code, health.json()["status"], api.get("/live")) == (
        503,
        "down",
        {"status": "alive"},
    )
    assert stored.refusal("GET", "/api/v1/stats") == (503, OUTAGE)
    assert api.send("GET", "/api/v1/stats").headers["Retry-After"] == "7"


def test_a_fault_gives_nothing_away_and_is_logged(api, monkeypatch, caplog):
    monkeypatch.setattr("core.store.stats.overview", Mock(side_effect=KeyError("inner detail")))
    assert api.refusal("GET", "/api/v1/stats") == (500, OUR_FAULT)
    wait_until(lambda: "inner detail" in caplog.text)


def test_slow_questions_take_turns_and_hold_up_no_other_route(make_app, serve, monkeypatch):
    api = serve(make_app(FOOTNOTE_WORKER_THREADS="2", FOOTNOTE_KEY_CONCURRENCY="45"), workers=False)
    draft, begun, released = api.app.pipeline.draft, [], Event()

    def held(*arguments):
        begun.append(True)
        released.wait(60)
        return draft(*arguments)

    monkeypatch.setattr(api.app.pipeline, "draft", held)
    question = api.question("Why?")
    # More than the 40 threads that the other routes share.
    with ThreadPoolExecutor(45) as pool:
        asked = [pool.submit(api.call, "POST", QUERY, question) for _ in range(45)]
        try:
            wait_until(lambda: api.app.web_services.model_uses == 45 and len(begun) >= 2)
            assert (api.get("/health")["status"], len(begun)) == ("healthy", 2)
        finally:
            released.set()
    assert {each.result()["status"] for each in asked} == {"unknown"}
