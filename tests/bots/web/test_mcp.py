"""The MCP tools through the SDK's own client, over HTTP and stdio."""

import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager
from http.client import HTTPConnection
from threading import Event
from types import SimpleNamespace
from uuid import uuid4

import httpx2
import pytest
import requests
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from bots.mcp.server import server_for
from bots.web import rates
from bots.web.errors import OUR_FAULT, OUTAGE
from bots.web.server import WebServer
from core.errors import UnavailableError
from core.schemas import UNKNOWN_ANSWER
from core.store import knowledge_bases, tables
from footnote.mcp_stdio import LocalCaller
from tests.helpers import ROOT, add_file, rows
from tests.standins.waiting import wait_until

HOMEWORK, BICYCLE = "When is homework 3 due?", "Where can I park my bicycle?"
TOOLS = ["ask", "search", "list_documents", "read_section"]


@asynccontextmanager
async def connected(api, mode="auto", **headers):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {api.key}", **headers}, timeout=60) as http,
        Client(streamable_http_client(f"{api.address}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    [text] = [part.text for part in result.content]
    assert result.is_error and text.endswith(".") and ". " not in text and "\n" not in text, text
    return text


def request_of(api, tool, **arguments):
    """The body and headers of an older client's call."""
    body = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": tool, "arguments": arguments},
    }
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    return json.dumps(body), headers | ({"Authorization": f"Bearer {api.key}"} if api.key else {})


def post(api, tool, **arguments):
    body, headers = request_of(api, tool, **arguments)
    return requests.post(f"{api.address}/mcp", body, headers=headers, timeout=60)


async def use_every_tool(client):
    assert [tool.name for tool in (await client.list_tools()).tools] == TOOLS
    answer = await call(client, "ask", question=HOMEWORK, knowledge_base=None)
    [cited, *_] = answer["citations"]
    assert (answer["status"], cited["source_document"]) == ("answered", "syllabus.md")
    section = await call(client, "read_section", chunk_id=cited["chunk_id"])
    assert cited["excerpt"] in section["text"] and section["is_whole"]

    unknown = await call(client, "ask", question=BICYCLE)
    assert (unknown["status"], unknown["answer"], unknown["citations"]) == ("unknown", UNKNOWN_ANSWER, [])
    found = await call(client, "search", query="homework 3")
    assert cited["chunk_id"] in [each["chunk_id"] for each in found["results"]]
    listing = await call(client, "list_documents", name_contains="SYLL")
    assert [each["source_document"] for each in listing["documents"]] == ["syllabus.md"]


def recorded(api):
    listed = api.get("/api/v1/interactions")["items"]
    return [(each["question"], each["origin"], each["private"], each["asker"]) for each in listed]


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(rates, "PAUSE_SECONDS", 0)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_every_tool_over_http_under_any_host_name(api, mode):
    async with connected(api, mode, Host="footnote.example") as client:
        await use_every_tool(client)
    assert recorded(api) == [(BICYCLE, "web", False, None), (HOMEWORK, "web", False, None)]


async def test_every_tool_over_stdio_where_stray_output_misses_the_client(api, env):
    noisy = """
import os
from footnote import mcp_stdio
from footnote.cli import main as cli
search = mcp_stdio.best_sections
mcp_stdio.best_sections = lambda *given: (print("stray"), os.write(1, b"stray\\n"), search(*given))[-1]
cli.main(["mcp"])
"""
    faults = []

    async def note(message):
        faults.append(message)

    command = StdioServerParameters(
        command=sys.executable, args=["-c", noisy], env=env | {"PYTHONPATH": str(ROOT)}
    )
    async with Client(command, message_handler=note) as client:
        await use_every_tool(client)
        add_file(api.app, "bikes.md", "# Bicycles\n\nPark your bicycle in the shed behind the library.")
        assert "shed" in (await call(client, "ask", question=BICYCLE))["answer"]
    assert faults == []
    assert recorded(api)[1:] == [(BICYCLE, "terminal", False, None), (HOMEWORK, "terminal", False, None)]


async def test_bad_input_is_a_tool_error_of_one_sentence(api):
    async with connected(api) as client:
        start = (await call(client, "list_documents"))["documents"][0]["chunk_id"]
        for tool, arguments, cause in [
            ("ask", {}, "`question` is required"),
            ("ask", {"question": " \0"}, "empty"),
            ("ask", {"question": ["Why?"]}, "`question` should be a valid string"),
            ("ask", {"question": "why " * 5000}, "shorten it"),
            ("ask", {"question": "Why?", "kb": "other"}, "`kb` is not known"),
            ("ask", {"question": "Why?", "knowledge_base": "typo"}, "“default”"),
            ("ask", {"question": "Quiz me on homework"}, "no quizzes"),
            ("search", {"query": ""}, "query is empty"),
            ("list_documents", {"limit": 101}, "`limit` should be less"),
            ("list_documents", {"offset": 10**30}, "`offset` should be less"),
            ("read_section", {"chunk_id": "syllabus.md"}, "No passage"),
            ("read_section", {"chunk_id": start, "part": 99}, "no such `part`"),
            ("delete", {}, "no such tool"),
        ]:
            assert cause in await refusal(client, tool, **arguments)
    assert recorded(api) == []


async def test_pages_and_parts_are_bounded_and_add_up_to_the_whole(on_each_database, app, monkeypatch):
    monkeypatch.setattr("core.store.sections.REACH", 1)
    lines = [f"Locker {n} belongs to the rowing club, which renews it every spring." for n in range(120)]
    add_file(app, "long.md", "\n\n".join(["# Start", "Hello.", "# Lockers", *lines, "# End", "Goodbye."]))
    for name in ("apples", "trains"):
        add_file(app, f"{name}.md", f"All about {name}.")
    async with Client(server_for(LocalCaller(app, None))) as client:
        first = await call(client, "list_documents", limit=2)
        rest = await call(client, "list_documents", limit=2, offset=first["next_offset"])
        assert (len(first["documents"]), first["total"], rest["next_offset"]) == (2, 3, None)
        [long] = rest["documents"]
        position = {"chunk_id": long["chunk_id"]}
        for direction, order in (("next", 1), ("previous", -1)):
            parts = [await call(client, "read_section", **position)]
            while parts[-1][direction]:
                position = parts[-1][direction]
                parts.append(await call(client, "read_section", **position))
            assert "\n".join(part["text"] for part in parts[::order]).split("\n") == [
                "Hello.",
                *lines,
                "Goodbye.",
            ]
            assert len(parts) > 3 and not any(part["is_whole"] for part in parts[1:-1])
        add_file(app, "long.md", "Nothing is left.")
        assert "No passage" in await refusal(client, "read_section", **parts[1]["next"])


async def test_a_caller_for_one_knowledge_base_cannot_tell_anothers_things_from_nothing(api):
    foreign = api.ask(HOMEWORK)["citations"][0]["chunk_id"]
    add_file(api.app, "keys.md", "The porter has the spare key.", kb="other")
    for connection in (connected(api.with_key("other")), Client(server_for(LocalCaller(api.app, "Other")))):
        async with connection as client:
            listing = await call(client, "list_documents")
            assert (listing["total"], listing["other_knowledge_bases"]) == (1, [])
            assert (await call(client, "ask", question=HOMEWORK))["status"] == "unknown"
            for tool, arguments in [
                ("ask", {"question": "Why?"}),
                ("search", {"query": "a"}),
                (TOOLS[2], {}),
            ]:
                names = ("default", str(api.kb_id()), "absent")
                assert {await refusal(client, tool, knowledge_base=name, **arguments) for name in names} == {
                    "There is no such knowledge base; set `knowledge_base` to “other”."
                }
            absent = await refusal(client, "read_section", chunk_id=str(uuid4()))
            assert await refusal(client, "read_section", chunk_id=foreign) == absent

    own, wider = api.kb_id("other"), api.kb_id()
    with api.app.database.write() as connection:
        knowledge_bases.set_wider(connection, own, wider)
    async with connected(api.with_key("other")) as client:
        section = await call(client, "read_section", chunk_id=foreign, knowledge_base=str(own))
        assert (section["source_document"], section["previous"], section["next"]) == (
            "syllabus.md",
            None,
            None,
        )


async def test_a_workspaces_knowledge_base_is_for_a_key_with_all_rights_and_not_for_stdio(api):
    with api.app.database.write() as connection:
        theirs = str(knowledge_bases.create(connection, "slack:T1", "default", api.app.settings).id)
    async with connected(api) as client:
        [other] = (await call(client, "list_documents"))["other_knowledge_bases"]
        assert other["knowledge_base"] == theirs
        empty = await call(client, "ask", question=HOMEWORK, knowledge_base=theirs)
        assert empty["note"] == "This knowledge base has no documents yet; try `knowledge_base` “default”."
    async with Client(server_for(LocalCaller(api.app, None))) as client:
        assert theirs not in await refusal(client, "list_documents", knowledge_base=theirs)


async def test_a_key_that_may_only_ask_neither_lists_nor_reads_nor_learns_of_causes(api, monkeypatch):
    async with connected(api.with_key(ask_only=True)) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == TOOLS[:2]
        [found, *_] = (await call(client, "search", query="homework"))["results"]
        assert "may only ask" in await refusal(client, "list_documents")
        assert "may only ask" in await refusal(client, "read_section", chunk_id=found["chunk_id"])
        for error, sentence in [(UnavailableError("db.internal"), OUTAGE), (KeyError("secret"), OUR_FAULT)]:

            def fail(*_, error=error):
                raise error

            monkeypatch.setattr(api.app.answer_retriever, "search", fail)
            monkeypatch.setattr(api.app.retriever, "search", fail)
            assert await refusal(client, "search", query="homework") == sentence
            assert await refusal(client, "ask", question=HOMEWORK) == sentence


async def test_keys_bodies_and_rates_are_limited_together_with_the_apis(make_app, serve):
    api = serve(make_app(FOOTNOTE_KEY_RATE="3"), workers=False)
    stranger = SimpleNamespace(address=api.address, key=None)
    assert post(stranger, "ask").headers["WWW-Authenticate"] == "Bearer"
    stranger.key = "wrong"
    assert [post(stranger, "ask").status_code for _ in range(31)] == [401] * rates.WRONG_KEYS + [429]
    assert post(api, "ask", question="?" * 2**20).status_code == 413

    api.ask("Why?")
    async with connected(api) as client:
        await call(client, "ask", question="Why?")
        await call(client, "search", query="why")
        with pytest.raises(MCPError, match="3 requests in a minute"):
            await client.call_tool("ask", {"question": "Why?"})
        await call(client, "list_documents")
    assert 1 <= int(post(api, "search", query="why").headers["Retry-After"]) <= 60
    asker = api.with_key(ask_only=True)
    assert [post(asker, "ask", question="Why?").status_code for _ in range(4)] == [200] * 3 + [429]


@pytest.fixture
def slow(make_app, serve, monkeypatch):
    """A server with one thread, whose questions that start with "Slow" are held until they are released."""
    api = serve(make_app(FOOTNOTE_WORKER_THREADS="1", FOOTNOTE_KEY_CONCURRENCY="2"), workers=False)
    api.kb_id()
    draft, slow = api.app.pipeline.draft, SimpleNamespace(api=api, begun=[], released=Event())

    def held(request, asker):
        slow.begun.append(request.question)
        if request.question.startswith("Slow"):
            slow.released.wait(60)
        return draft(request, asker)

    monkeypatch.setattr(api.app.pipeline, "draft", held)
    yield slow
    slow.released.set()


def test_a_full_line_holds_up_no_other_key_and_abandoned_questions_are_dropped(slow, caplog):
    api, turns = slow.api, slow.api.app.web_services.turns
    connections = [HTTPConnection(api.address.removeprefix("http://")) for _ in range(2)]
    for count, connection in enumerate(connections, 1):
        connection.request("POST", "/mcp", *request_of(api, "ask", question=f"Slow {count}?"))
        wait_until(lambda count=count: turns.count("operator") == count and slow.begun)
    assert post(api, "search", query="more").status_code == 429
    assert post(api.with_key(), "ask", question="Quick?").ok
    for connection in connections:
        connection.close()
    wait_until(lambda: turns.count("operator") == 1)
    slow.released.set()
    wait_until(lambda: turns.count("operator") == 0)
    assert (slow.begun, [each[0] for each in recorded(api)]) == (["Slow 1?", "Quick?"], ["Quick?"])
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


async def test_a_question_that_a_stop_cuts_short_is_told_to_try_again(slow, web_app, monkeypatch):
    monkeypatch.setattr("bots.web.server.DRAIN_SECONDS", 0.01)
    with WebServer(web_app, slow.api.app.settings).listening() as address:
        there = SimpleNamespace(address=address, key=slow.api.key)
        asked = asyncio.create_task(asyncio.to_thread(post, there, "ask", question="Slow?"))
        await asyncio.to_thread(wait_until, lambda: slow.begun)
    assert (await asked).status_code == 503


async def test_a_local_question_that_is_cancelled_is_not_stored(slow):
    app = slow.api.app
    async with Client(server_for(LocalCaller(app, None)), mode="legacy") as client:
        asked = asyncio.create_task(client.call_tool("ask", {"question": "Slow?"}))
        await asyncio.to_thread(wait_until, lambda: slow.begun)
        asked.cancel()
        await asyncio.wait([asked])
        await call(client, "list_documents")  # So the cancellation, sent before it, has arrived.
        slow.released.set()
        await call(client, "ask", question="Quick?")
    assert len(rows(app, tables.interactions)) == 1


def test_nothing_else_loads_the_sdk():
    modules = "footnote.cli.main, footnote.serving, bots.web.app, bots.slack.adapter, bots.discord.adapter"
    script = f"import sys, {modules}; print(*{{'mcp', 'mcp_types'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).strip() == ""
