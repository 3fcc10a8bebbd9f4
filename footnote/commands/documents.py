"""footnote add, list and remove."""

from pathlib import Path

import click

from core.errors import FootnoteError
from footnote.commands.common import json_option, kb_option, open_app, tell


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@kb_option
@json_option("Document")
def add(paths: tuple[str, ...], kb_name: str, as_json: bool) -> None:
    """Index files and folders. A file replaces an earlier one of the same name."""
    from footnote.adding import add_paths

    if not add_paths(open_app(), [Path(path).expanduser() for path in paths], kb_name, as_json=as_json):
        raise click.exceptions.Exit(1)


@click.command("list")
@kb_option
@json_option("Document")
def list_documents(kb_name: str, as_json: bool) -> None:
    """Show the documents and their status."""
    from core.store import documents
    from footnote.output import document_line

    app = open_app()
    kb = app.knowledge_base(kb_name)
    with app.database.read() as connection:
        listed = documents.list_in(connection, kb.id)
    for document in listed:
        click.echo(document.model_dump_json() if as_json else document_line(document))
    if not listed:
        tell("There are no documents yet; add some with `footnote add PATH`.")


@click.command()
@click.argument("filename")
@kb_option
def remove(filename: str, kb_name: str) -> None:
    """Remove a document, by the name that `footnote list` shows."""
    from core.store import documents
    from kb.files import document_name

    app = open_app()
    kb = app.knowledge_base(kb_name)
    name = document_name(filename)
    with app.database.write() as connection:
        if not documents.remove(connection, kb.id, name):
            raise FootnoteError(f"There is no document named {name!r}; `footnote list` shows the names.")
    click.echo(f"Removed {name}.")


COMMANDS = [add, list_documents, remove]
