"""Real processes, real models and real client libraries, from a mention to the reply."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from core.schemas import UNKNOWN_ANSWER
from tests.helpers import EXAMPLES, ROOT
from tests.running import Process
from tests.servers import free_port


def add_lecture_notes(env):
    with Process(env, "add", EXAMPLES / "lecture-notes.pdf") as adding:
        assert adding.popen.wait(60) == 0


def converse(chat):
    chat.ready()
    question = chat.ask("What does binary search require?")
    first = chat.reply_to(question)
    assert "requires the list to be sorted" in first
    assert "[1] lecture-notes.pdf › Binary search, page 3" in first
    chat.ask("What is its running time?", thread=question)
    assert "O(log n)" in chat.reply_to(question, 2)
    chat.ask("Who won the 2018 World Cup?", thread=question)
    assert chat.reply_to(question, 3) == UNKNOWN_ANSWER


def test_one_process_on_the_defaults_serves_both_platforms(env, slack, discord):
    with Process(env | slack.env | discord.env, "serve") as server:
        server.wait_for_log("Connected to Slack")
        add_lecture_notes(env)
        for chat in (slack, discord):
            converse(chat)
        # SIGTERM lets a reply that is on its way arrive.
        with slack.faults.hold("chat.postMessage") as posting:
            slack.ask("Who invented merge sort?")
            posting.wait_until_reached()
            server.popen.terminate()
            slack.until(lambda: not slack.connections, "the adapter to stop")
            assert server.popen.poll() is None
        assert server.popen.wait(40) == 0
        assert "Traceback" not in server.log
    assert [len(chat.bot_messages()) for chat in (slack, discord)] == [4, 3]


def get(url, key=None):
    request = Request(url, headers={"Authorization": f"Bearer {key}"} if key else {})
    try:
        with urlopen(request, timeout=30) as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        with error:
            return error.code, error.read().decode()


def test_honcho_runs_the_procfile_on_postgres_and_redis(env, postgres, on_redis, slack, discord):
    port = free_port()
    env |= slack.env | discord.env | {"DATABASE_URL": postgres.create_database(), "PORT": str(port)}
    env |= {"FOOTNOTE_API_KEY": "a-long-key", "FOOTNOTE_LOG_FORMAT": "json"}
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
    commands = dict(line.split(": ", 1) for line in (ROOT / "Procfile").read_text().splitlines())
    # Honcho has no release phase: it would stop everything when that process ends.
    subprocess.run(commands.pop("release"), shell=True, env=env, check=True)
    start = ["-f", ROOT / "Procfile", "start", "--no-prefix", *commands]
    with Process(env, *start, module="honcho") as honcho:
        add_lecture_notes(env)
        for chat in (slack, discord):
            converse(chat)
        assert "notes.md: indexed" in slack.upload([("notes.md", b"Some text.")], slack.admin, slack.general)

        honcho.wait_for_log("Listening on http://0.0.0.0")
        web = f"http://127.0.0.1:{port}"
        assert [get(f"{web}{path}", "wrong")[0] for path in ("/live", "/health", "/metrics")] == [
            200,
            401,
            401,
        ]
        health = json.loads(get(f"{web}/health", "a-long-key")[1])
        assert (health["status"], health["services"][0]["circuit_state"]) == ("healthy", "closed")
        metrics = get(f"{web}/metrics", "a-long-key")[1]
        for sample in (
            'footnote_questions_total{outcome="answered"} 4.0',
            'footnote_questions_total{outcome="unknown"} 2.0',
            'footnote_stage_seconds_count{stage="answer"} 6.0',
            'footnote_circuit{service="database",state="closed"} 1.0',
            "footnote_cache_hits_total 1.0",
            "footnote_queue_depth",
        ):
            assert sample in metrics
        honcho.stop()
        log = honcho.log
    assert log.count("(rc=0)") + log.count("(rc=-15)") == len(commands)
    entries = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert len({entry["interaction_id"] for entry in entries if "interaction_id" in entry}) == 6
    assert not [
        text for text in ("Traceback", "binary search", slack.bot_token, discord.token) if text in log
    ]
    assert [len(chat.bot_messages()) for chat in (slack, discord)] == [4, 3]


def test_the_demo_shows_an_answer_a_follow_up_and_a_refusal(env):
    demo = subprocess.run(
        [sys.executable, "-m", "footnote.demo", EXAMPLES],
        env=env | {"DATABASE_URL": "postgres://ignored", "PYTHONPATH": str(ROOT)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    )
    _, answer, follow_up, refusal, study = demo.stdout.split("You: ")
    assert "lecture-notes.pdf › Merge sort, page 3" in answer
    assert "O(n log n)" in follow_up
    assert UNKNOWN_ANSWER in refusal
    assert ("Summary of" in study, "Answer: " in study) == (True, True)


def test_an_adapter_loads_no_model_library():
    check = (
        "import sys, footnote.cli.main, footnote.serving, bots.slack.adapter, bots.discord.adapter;"
        "print(*{'ctranslate2', 'tokenizers', 'qdrant_edge', 'openai', 'numpy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], cwd=ROOT, text=True).strip() == ""
