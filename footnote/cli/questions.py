"""footnote ask, chat, search and mcp."""

import signal
from pathlib import Path
from typing import BinaryIO

import click

from core.errors import FootnoteError
from footnote.cli.common import json_option, kb_option, load_settings, open_app


@click.command()
@click.argument("words", metavar="QUESTION", nargs=-1)
@kb_option
@click.option("--session", "session_id", metavar="ID", help="The same id continues a conversation.")
@click.option(
    "--batch",
    type=click.File("rb"),
    help='Answer the questions in a JSON Lines file: {"question": …, "session_id": …}.',
)
@click.option(
    "--about",
    "files",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A screenshot or a file that the question is about. It is not indexed.",
)
@json_option("QueryResponse")
def ask(
    words: tuple[str, ...],
    kb_name: str,
    session_id: str | None,
    batch: BinaryIO | None,
    files: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Answer a question from the documents, with its sources."""
    from footnote.terminal.asking import Terminal, show

    if batch and words:
        raise FootnoteError("Give either a question or --batch, not both.")
    terminal = Terminal(open_app(), kb_name)
    replies = (
        terminal.ask_lines(batch, session_id) if batch else [terminal.ask(" ".join(words), session_id, files)]
    )
    failed = False
    for reply in replies:
        show(reply, as_json=as_json)
        failed |= reply.response.status == "error"
    if failed:
        raise click.exceptions.Exit(1)


@click.command()
@kb_option
def chat(kb_name: str) -> None:
    """Have a conversation with the documents."""
    from footnote.terminal.asking import Terminal, converse, show

    app = open_app()
    app.knowledge_base(kb_name)
    terminal = Terminal(app, kb_name)
    converse(lambda question, session_id: show(terminal.ask(question, session_id), as_json=False))


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1)
@kb_option
@json_option("Citation")
def search(words: tuple[str, ...], kb_name: str, as_json: bool) -> None:
    """Show the passages that match best, without an answer."""
    from footnote.terminal.asking import Terminal
    from footnote.terminal.output import passage_text

    terminal = Terminal(open_app(), kb_name)
    for rank, citation in enumerate(terminal.search(" ".join(words)), 1):
        click.echo(citation.model_dump_json() if as_json else passage_text(rank, citation))


@click.command()
@click.option("--kb", "kb_name", metavar="NAME", help="Offer only this knowledge base.")
def mcp(kb_name: str | None) -> None:
    """Let another assistant ask, search and read the documents, by MCP on stdin and stdout."""
    import anyio

    from footnote.mcp_stdio import serve

    app = open_app(load_settings(for_server=True))
    # Python's own handler would wait for the thread that is reading stdin.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    anyio.run(serve, app, kb_name)


COMMANDS = [ask, chat, search, mcp]
