"""`make demo`: the bot's whole path, with the terminal in the place of a chat."""

import logging
import os
import sys
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from uuid import uuid4

import click

from bots.replies.layout import lay_out
from core import clock
from core.errors import FootnoteError
from core.jobs import Job, Question
from core.language.text import clean
from core.outcomes import Notice, Reply
from core.places import Place
from core.store.knowledge_bases import DEFAULT_NAME
from footnote.background import start_workers
from footnote.cli.common import load_settings
from footnote.cli.quiz import answer_text, question_text
from footnote.terminal.adding import add_paths
from footnote.terminal.asking import converse
from footnote.terminal.output import terminal_text
from footnote.wiring import App
from workers.silent import SilentReplier

SCRIPT = (
    ("An answer cites its page", "Who invented merge sort?"),
    ("A follow-up is read in context", "What is its running time?"),
    ("What the documents don't say is refused", "Who won the 2018 World Cup?"),
    ("A summary cites each section", "Summarise the lecture notes"),
)
# The demo leaves the user's own database, queue and paid model alone.
_IGNORED_VARIABLES = ("DATABASE_URL", "REDIS_URL", "QDRANT_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL")


@dataclass
class _TerminalReplier(SilentReplier):
    replies: SimpleQueue[Reply | Notice] = field(default_factory=SimpleQueue)

    def deliver(self, job: Job, content: Reply | Notice, since: datetime | None) -> None:
        self.replies.put(content)


def run(app: App, folder: Path) -> None:
    click.secho(f"Indexing {folder}", bold=True)
    if not add_paths(app, [folder], app.knowledge_base(DEFAULT_NAME).id, as_json=False):
        raise FootnoteError("Some examples could not be indexed.")
    terminal = _TerminalReplier()
    start_workers(app, {"terminal": terminal}, uploads=False)

    def ask(question: str, thread_id: str) -> None:
        place = Place(
            platform="terminal",
            workspace_id="demo",
            channel_id="demo",
            user_id="you",
            message_id=str(uuid4()),
            thread_id=thread_id,
            home=True,
        )
        app.queue.submit(Job(place=place, asked_at=clock.now(), request=Question(text=clean(question))))
        click.echo(terminal_text(lay_out(terminal.replies.get())))

    click.echo("\nEach question becomes a job in the queue, and a worker posts the reply.")
    for caption, question in SCRIPT:
        click.secho(f"\n{caption}", bold=True)
        click.echo(f"You: {question}")
        ask(question, "script")
    click.secho("\nA quiz item comes with its source", bold=True)
    [item] = app.quiz_maker.make(app.knowledge_base(DEFAULT_NAME), "lecture notes", 1, seed=0)
    click.echo(f"{question_text(1, item)}\nAnswer: {answer_text(item)}")
    if sys.stdin.isatty():
        click.secho("\nYour turn", bold=True)
        converse(ask)


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ.update(dict.fromkeys(_IGNORED_VARIABLES, ""), FOOTNOTE_HOME=home)
        # The worker's log lines would come between the replies.
        logging.getLogger("workers.reporting").setLevel(logging.WARNING)
        try:
            with App(load_settings()) as demo_app:
                run(demo_app, Path(sys.argv[1]))
        except FootnoteError as error:
            sys.exit(f"Error: {error}")
