"""footnote add, list, remove, sources, sync and reindex."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from core.errors import FootnoteError
from footnote.cli.common import json_option, kb_option, open_app, tell

if TYPE_CHECKING:
    from core.store.knowledge_bases import Language


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@kb_option
@click.option(
    "--language",
    type=click.Choice(["auto", "english", "multi"], case_sensitive=False),
    help="Set the knowledge base's models: by its documents (auto, at first), English or multilingual.",
)
@click.option(
    "--crawl", is_flag=True, help="Follow a web page's links to the pages and files under its path."
)
@json_option("Document")
def add(paths: tuple[str, ...], kb_name: str, language: Language | None, crawl: bool, as_json: bool) -> None:
    """Index files, folders, sites, calendars, git repositories, Google Drive, Notion and Confluence.

    A file replaces its earlier version. All but single files are followed: see `sync`.
    """
    from footnote.terminal.adding import add_paths

    app = open_app()
    if not add_paths(
        app,
        paths,
        app.knowledge_base(kb_name, create=True).id,
        as_json=as_json,
        language=language,
        crawl=crawl,
    ):
        raise click.exceptions.Exit(1)


@click.command("list")
@kb_option
@json_option("Document")
def list_documents(kb_name: str, as_json: bool) -> None:
    """Show the documents and their status."""
    from core.store import documents
    from footnote.terminal.output import document_line

    app = open_app()
    kb = app.knowledge_base(kb_name)
    with app.database.read() as connection:
        listed = documents.list_in(connection, kb.id)
    for document in listed:
        click.echo(document.model_dump_json() if as_json else document_line(document))
        for warning in () if as_json else document.warnings:
            click.echo(f"{'':<10} {warning}")
    if not listed:
        tell("There are no documents yet; add some with `footnote add PATH`.")


@click.command()
@click.argument("name", metavar="FILENAME|SOURCE")
@kb_option
def remove(name: str, kb_name: str) -> None:
    """Remove a document, or stop following a source and remove its documents."""
    from core.store import documents, versions
    from kb import actions
    from kb.files import document_name
    from kb.sources.locations import is_address, shown

    app = open_app()
    kb = app.knowledge_base(kb_name)
    filename = document_name(name)
    actor = actions.TERMINAL
    with app.database.write() as connection:
        stored = versions.under_name(connection, kb.id, filename, members=filename.lower().endswith(".zip"))
        listed = documents.list_in(connection, kb.id)
        uploads = [row for row in listed if row.filename == filename and row.status != "indexed"]
        for upload in uploads:
            actions.cancel_upload(connection, actor, kb, upload)
        is_removed = bool(uploads) or actions.remove_document(connection, actor, kb, filename)
    is_followed = any(version.source_id or version.stands_in_for for version in stored)
    if uploads and any(version.status == "indexed" for version in stored):
        click.echo(f"Dropped the unfinished or failed upload of {filename}.")
        tell("The earlier version stays; run this again to remove that too.")
    elif is_removed:
        click.echo(f"Removed {filename}.")
        if is_followed:
            tell("The next sync brings it back if its source still has it; see `footnote sources`.")
    elif name.strip() and app.sources.forget(kb.id, name):
        click.echo(f"Stopped following {shown(filename)} and removed its documents.")
    elif is_address(name):
        raise FootnoteError("No source has that address; `footnote sources` shows them.")
    else:
        raise FootnoteError(f"There is no document named {filename!r}; `footnote list` shows the names.")


@click.command("sources")
@kb_option
def list_sources(kb_name: str) -> None:
    """Show the folders, sites, repositories and services that are followed."""
    from core.language.text import counted
    from core.store import sources, versions
    from kb.sources.locations import shown

    app = open_app()
    kb = app.knowledge_base(kb_name)
    with app.database.read() as connection:
        followed = sources.list_in(connection, kb.id)
        width = max([6, *(len(source.kind) for source in followed)])
        for source in followed:
            count = sum(v.status == "indexed" for v in versions.from_source(connection, source.id))
            when = f"{source.synced_at or source.created_at:%Y-%m-%d %H:%M} UTC"
            state = f"{counted(count, 'document')}, last tried {when}"
            line = f"{source.kind:<{width}} {shown(source.location)}: {state}."
            click.echo(f"{line} {source.error}" if source.error else line)
    if not followed:
        tell("There are no sources yet; add a folder or an address with `footnote add`.")


@click.command()
@kb_option
def sync(kb_name: str) -> None:
    """Read the sources again, and index what changed."""
    from footnote.terminal.adding import sync_sources

    app = open_app()
    if not sync_sources(app, app.knowledge_base(kb_name)):
        raise click.exceptions.Exit(1)


@click.command()
@kb_option
def reindex(kb_name: str) -> None:
    """Update the documents after an upgrade or a change of model.

    Files that an earlier release read are read again, and the knowledge base moves to the models now in the
    settings. It goes on answering meanwhile.

    Files that failed for a reason that may have passed, such as a full disk, are tried again.
    """
    from footnote.terminal.adding import progress_bar
    from footnote.terminal.output import document_line
    from kb.retrying import retry_unfinished

    app = open_app()
    with progress_bar() as progress:
        kb = app.ingester.reindex(app.knowledge_base(kb_name).id, progress)
    for result in retry_unfinished(app.database, app.ingester, kb.id):
        click.echo(document_line(result.document))
    app.index.catch_up(app.knowledge_base(kb_name))
    click.echo(f"{kb.name} uses {kb.embedding_model} and {kb.reranker_model}.")


COMMANDS = [add, list_documents, remove, list_sources, sync, reindex]
