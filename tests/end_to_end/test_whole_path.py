"""Real processes, real models and real client libraries, from a mention to the reply."""

import shlex
import subprocess
import sys
from contextlib import ExitStack

from core.schemas import UNKNOWN_ANSWER
from tests.helpers import EXAMPLES, ROOT
from tests.running import Process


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
        assert server.stop() == 0
        assert "Traceback" not in server.log
    assert [len(chat.bot_messages()) for chat in (slack, discord)] == [3, 3]


def test_the_procfiles_processes_serve_both_platforms_on_postgres_and_redis(
    env, postgres, on_redis, slack, discord
):
    env |= slack.env | discord.env | {"DATABASE_URL": postgres.create_database()}
    lines = [line.split(": ", 1) for line in (ROOT / "Procfile").read_text().splitlines()]
    commands = {name: shlex.split(command)[1:] for name, command in lines}
    with Process(env, *commands.pop("release")) as release:
        assert release.popen.wait(60) == 0
    with ExitStack() as stack:
        # Each has a home of its own, as on separate machines.
        processes = [
            stack.enter_context(Process(env | {"FOOTNOTE_HOME": f"{env['FOOTNOTE_HOME']}-{name}"}, *command))
            for name, command in commands.items()
        ]
        add_lecture_notes(env)
        for chat in (slack, discord):
            converse(chat)
        for process in processes:
            assert process.stop() == 0
            assert "Traceback" not in process.log
    assert [len(chat.bot_messages()) for chat in (slack, discord)] == [3, 3]


def test_the_demo_shows_an_answer_a_follow_up_and_a_refusal(env):
    demo = subprocess.run(
        [sys.executable, "-m", "footnote.demo", EXAMPLES],
        env=env | {"DATABASE_URL": "postgres://ignored", "PYTHONPATH": str(ROOT)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    )
    _, answer, follow_up, refusal = demo.stdout.split("You: ")
    assert "lecture-notes.pdf › Merge sort, page 3" in answer
    assert "O(n log n)" in follow_up
    assert UNKNOWN_ANSWER in refusal


def test_an_adapter_loads_no_model_library():
    check = (
        "import sys, footnote.cli, footnote.serving, bots.slack.adapter, bots.discord.adapter;"
        "print(*{'ctranslate2', 'tokenizers', 'qdrant_edge', 'openai', 'numpy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], cwd=ROOT, text=True).strip() == ""
