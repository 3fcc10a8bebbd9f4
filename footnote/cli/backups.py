"""footnote export, import and forget."""

from __future__ import annotations

import re
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from core.errors import FootnoteError
from footnote.cli.common import load_settings, open_app, tell

if TYPE_CHECKING:
    from core.store.backup import Contents

_file_argument = click.argument("file", type=click.Path(path_type=Path, readable=False))


@click.command()
@_file_argument
def export(file: Path) -> None:
    """Back everything up to FILE. The bot can keep running."""
    from core.sealing import key_file
    from core.store.backup import export_to
    from kb.sources import secret_addresses

    if str(file) == "-":
        raise FootnoteError("A backup can't go to standard output; give the name of a file.")
    app = open_app()
    click.echo(f"Exported {_described(export_to(app.database, file))} to {file}.")
    if secret_addresses.encrypted(app.database):
        key = "FOOTNOTE_SECRET_KEY" if app.settings.secret_keys else key_file(app.settings)
        tell(f"Some sources' addresses are encrypted, and the key is not in the backup; keep {key} too.")


@click.command("import")
@_file_argument
def import_(file: Path) -> None:
    """Load a backup into an empty database, SQLite or Postgres."""
    from core.store.backup import import_from
    from core.store.database import Database
    from kb.sources import secret_addresses

    settings = load_settings()
    # Not the app's database, which insists on tables that a new Postgres lacks.
    with closing(Database(settings)) as database:
        click.echo(f"Imported {_described(import_from(database, file))}.")
        secret_addresses.seal_stored(database, settings)
        for line in secret_addresses.locked_out(database, settings):
            tell(line)


@click.command()
@click.argument("user")
def forget(user: str) -> None:
    """Erase one user's questions and indexed messages. USER is like slack:U0123 or discord:456."""
    from core.language.text import counted
    from core.store import chat_posts, retention

    user = _full_id(user)
    with open_app().database.write() as connection:
        count = retention.forget(connection, user)
        messages = chat_posts.forget(connection, user)
    if count is None:
        click.echo(f"No question of {user} is stored.")
    else:
        click.echo(f"Erased {counted(count, 'question')} of {user}.")
    if messages:
        click.echo(f"Erased {counted(messages, 'message')} of theirs that answers were drawn from.")


def _described(contents: Contents) -> str:
    from core.language.text import counted

    return (
        f"{counted(contents.knowledge_bases, 'knowledge base')}, {counted(contents.documents, 'document')}"
        f" and {counted(contents.questions, 'question')}"
    )


def _full_id(typed: str) -> str:
    """A bare id or a pasted mention will do, since the two platforms' ids look nothing alike."""
    platform, _, user_id = typed.rpartition(":")
    platform, user_id = platform.strip().lower(), user_id.strip(" <@!>").partition("|")[0]
    if platform in ("", "discord") and re.fullmatch("[0-9]+", user_id):
        return f"discord:{user_id}"
    # Without a digit, it is a name such as "Wendy".
    if platform in ("", "slack") and re.fullmatch("(?=.*[0-9])[UW][A-Z0-9]+", user_id.upper()):
        return f"slack:{user_id.upper()}"
    if platform == "slack" and re.fullmatch("[UW][A-Z]+", user_id):
        return f"slack:{user_id}"
    raise FootnoteError(
        f"{typed!r} is not a user's id; give one like slack:U0123 (“Copy member ID” in their profile)"
        " or discord:456 (“Copy User ID”, in Developer Mode)."
    )


COMMANDS = [export, import_, forget]
