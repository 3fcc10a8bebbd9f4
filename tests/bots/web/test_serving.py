import re
import socket
import subprocess
import sys

import pytest
import requests

from footnote.first_key import make_first_key
from footnote.serving import adapters_for
from tests.bots.web.client import KEY, Client
from tests.chats import SlackChat
from tests.helpers import ROOT
from tests.running import Process, serving
from tests.standins.waiting import wait_until


@pytest.fixture
def slack():
    with SlackChat() as chat:
        yield chat


def test_serve_needs_no_platform_and_tells_its_first_key_once(env, make_app, serve, capsys):
    with Process(env | {"FOOTNOTE_API_KEY": ""}, "serve") as server:
        server.wait_for_log("`footnote setup slack`")
        [address] = re.findall(r"dashboard is at (http://127\.0\.0\.1:\d+)/dashboard", server.log)
        [key] = re.findall(r"fn_\w+", server.log)
        assert [kb["name"] for kb in Client(address, key=key).get("/api/v1/knowledge-bases")] == ["default"]
        assert server.stop() == 0
    capsys.readouterr()
    make_first_key(restarted := make_app(FOOTNOTE_API_KEY=""))
    assert capsys.readouterr().out == ""
    assert Client(serve(restarted, workers=False).address, key=key).get("/health")["status"] == "healthy"


def test_with_json_logs_the_first_key_goes_to_a_private_file(make_app, serve, capsys, caplog):
    make_first_key(app := make_app(FOOTNOTE_API_KEY="", FOOTNOTE_LOG_FORMAT="json"))
    file = app.settings.home / "first-key"
    assert str(file) in caplog.text and "fn_" not in caplog.text + "".join(capsys.readouterr())
    assert file.stat().st_mode & 0o777 == 0o600
    assert Client(serve(app, workers=False).address, key=file.read_text().strip()).get("/api/v1/stats")


def test_a_taken_port_does_not_stop_the_bot(env, course, slack, caplog):
    taken = socket.create_server(("127.0.0.1", 0))
    with taken, serving(env | {"PORT": str(taken.getsockname()[1])}, slack):
        wait_until(lambda: "check FOOTNOTE_HOST and PORT" in caplog.text)
        assert "1945" in slack.answer("Who invented merge sort?")


def test_the_web_server_starts_without_models_and_slacks_without_the_api(env, slack):
    check = """
import os, sys
from core.settings import read_settings
from footnote.serving import adapters_for
from footnote.wiring import App

with App(read_settings(os.environ)) as app:
    for web in (False, True):
        assert len(adapters_for(app, slack=True, web=web)) == 2
        heavy = {"bots.web.api", "bots.web.dashboard", "ctranslate2", "tokenizers", "qdrant_edge", "openai"}
        heavy |= set() if web else {"chardet", "cryptography"}
        print(sorted(heavy & set(sys.modules)))
"""
    loaded = subprocess.check_output(
        [sys.executable, "-c", check], env=env | slack.http_env, cwd=ROOT, text=True
    )
    assert loaded.splitlines() == ["[]", "['bots.web.api', 'bots.web.dashboard']"]


def test_slacks_own_process_has_its_route_and_monitoring_and_nothing_else(make_app, slack):
    _, server = adapters_for(make_app(FOOTNOTE_API_KEY=KEY, **slack.http_env), slack=True)
    with server.listening() as address:
        for key, statuses in [(KEY, [200, 200, 200]), ("wrong", [200, 401, 401])]:
            client = Client(address, key=key)
            assert [
                client.send("GET", path).status_code for path in ("/live", "/health", "/metrics")
            ] == statuses
            for path in ("/", "/dashboard", "/dashboard/login", "/api/v1/stats", "/mcp", "/openapi.json"):
                response = client.send("GET", path)
                assert response.status_code == 404 and "openapi" not in response.text
        assert requests.post(f"{address}/slack/events").status_code == 503  # until the adapter runs
