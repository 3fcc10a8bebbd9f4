"""Asking from the terminal."""

import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

import click
from pydantic import BaseModel, ConfigDict, ValidationError

from bots.phrases import ABOUT_SELECTION
from bots.replies.layout import HINTS
from core.answering.overview.requests import summary_request
from core.errors import FootnoteError
from core.excerpts import best_excerpt
from core.language.text import clean
from core.outcomes import Hint, Reply, error_reply
from core.questions import checked_question
from core.schemas import Citation, QueryRequest
from core.store import documents
from footnote.cli.common import tell
from footnote.terminal.output import answer_text
from footnote.wiring import App
from kb.study.requests import quiz_request

TERMINAL_HINTS: dict[Hint, str] = {
    "empty": "The knowledge base has no documents yet; add some with `footnote add PATH`.",
    "undated": "A calendar would tell; add an .ics file or a calendar's address with `footnote add`.",
    "language": "This knowledge base is searched in English; `footnote kb language multi` changes that.",
}


class _BatchLine(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    question: str
    session_id: str | None = None


class Terminal:
    def __init__(self, app: App, kb_name: str) -> None:
        self._app = app
        self._kb_name = kb_name

    def ask(self, question: str, session_id: str | None, files: Sequence[Path] = ()) -> Reply:
        try:
            kb = self._app.knowledge_base(self._kb_name)
            if quiz := quiz_request(question):
                command = shlex.join(filter(None, ["footnote", "quiz", quiz[0]]))
                raise FootnoteError(f"A quiz has a command of its own: {command}")
            if files and (asked := summary_request(question)) and asked.is_explicit and not asked.subject:
                raise FootnoteError(
                    "To sum up a file here, add it with `footnote add` and ask for it by name."
                )
            question = question.strip() or ABOUT_SELECTION * bool(files)
            about = self._attached(files, question) if files else None
        except FootnoteError as error:
            return error_reply(str(error))
        session = f"terminal:{clean(session_id)}" if session_id else None
        request = QueryRequest(
            knowledge_base_id=kb.id, question=clean(question), session_id=session, selected_text=about
        )
        return self._app.pipeline.ask(request)

    def _attached(self, files: Sequence[Path], question: str) -> str:
        from kb.attachments import read_attached
        from kb.files import read_file

        contents = [(file.name, read_file(file)) for file in files]
        attached = read_attached(contents, question, self._app.settings.limits.selected_text_chars)
        if attached.is_partial:
            tell(HINTS["partial"])
        return attached.text

    def ask_lines(self, lines: BinaryIO, session_id: str | None) -> Iterator[Reply]:
        """One response for each line that isn't blank, so that the two files stay in step."""
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                asked = _BatchLine.model_validate_json(line.removeprefix(b"\xef\xbb\xbf"))
            except ValidationError:
                sentence = f'Line {number} must be UTF-8 JSON such as {{"question": "When is the exam?"}}.'
                yield error_reply(sentence)
            else:
                yield self.ask(asked.question, asked.session_id or session_id)

    def search(self, query: str) -> list[Citation]:
        query = checked_question(query, self._app.settings.limits)
        kb = self._app.knowledge_base(self._kb_name)
        with self._app.database.read() as connection:
            if not documents.any_in(connection, kb.id, "indexed"):
                tell(TERMINAL_HINTS["empty"])
                return []
        hits = self._app.retriever.search(kb, query).hits
        return [hit.citation(best_excerpt(hit.chunk.passage.content, query)) for hit in hits]


def show(reply: Reply, *, as_json: bool) -> None:
    response = reply.response
    if as_json:
        click.echo(response.model_dump_json())
    elif response.error:
        tell(f"Error: {response.error}")
    else:
        click.echo(answer_text(response))
    for hint in reply.hints:
        tell(TERMINAL_HINTS.get(hint, HINTS[hint]))


def converse(ask: Callable[[str, str], None]) -> None:
    """Read questions until the user leaves, and pass each on with its session's id."""
    on_terminal = sys.stdin.isatty()
    if on_terminal:
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives input() line editing and history.
        tell('Ask about the documents. "reset" starts afresh; "quit" or Ctrl-D leaves.')
    session_id = str(uuid4())
    with suppress(EOFError, KeyboardInterrupt):
        while (line := input("\nYou: " if on_terminal else "").strip()).lower() not in ("quit", "exit"):
            if line.lower() == "reset":
                session_id = str(uuid4())
                tell("Starting afresh.")
            elif line:
                ask(line, session_id)
