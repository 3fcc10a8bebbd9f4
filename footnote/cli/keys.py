"""footnote key: the keys to the HTTP API and the dashboard."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING
from uuid import UUID

import click

from core.errors import FootnoteError
from footnote.cli.common import open_app, tell

if TYPE_CHECKING:
    from footnote.wiring import App


@click.group()
def key() -> None:
    """Make, list and revoke keys to the HTTP API and the dashboard."""


@key.command()
@click.argument("name", default="")
@click.option("--kb", "kb_name", metavar="NAME", help="Limit it to this knowledge base, by name or id.")
@click.option("--ask-only", is_flag=True, help="Let it only ask, and vote on its own answers.")
def create(name: str, kb_name: str | None, ask_only: bool) -> None:
    """Print a new key. NAME says what it is for."""
    from core.store import knowledge_bases
    from kb import actions

    app = open_app()
    # Not `if kb_name`: an unset shell variable must not make a key to everything.
    kb_id = None if kb_name is None else _kb_id(app, kb_name)
    with app.database.write() as connection:
        kb = knowledge_bases.lock(connection, kb_id) if kb_id else None
        made = actions.create_key(connection, actions.TERMINAL, kb, name, ask_only=ask_only)
    click.echo(made)
    tell("Keep it safe: only its hash is stored, so it can't be shown again.")


@key.command("list")
def list_keys() -> None:
    """Show each key's id, name and rights."""
    from core.store import keys, knowledge_bases

    app = open_app()
    with app.database.read() as connection:
        stored = keys.list_all(connection)
        names: dict[UUID | None, str] = {kb.id: kb.name for kb in knowledge_bases.list_all(connection)}
    width = max((len(each.name) for each in stored), default=0)
    for each in stored:
        reach = names.get(each.kb_id, "every knowledge base")
        rights = f"{'ask only' if each.ask_only else 'all rights'} in {reach}"
        click.echo(
            f"{each.id.hex[: keys.ID_CHARS]}  {each.created_at:%Y-%m-%d}  {each.name:{width}}  {rights}"
        )
    if app.settings.api_key:
        tell("FOOTNOTE_API_KEY is set, and has all rights.")
    elif not stored:
        tell("There are no keys; `footnote key create NAME` makes one.")


@key.command()
@click.argument("which", metavar="KEY")
def revoke(which: str) -> None:
    """End a key at once. KEY is its id, its name, or the key itself."""
    from core.store import keys
    from kb import actions

    app = open_app()
    if which == app.settings.api_key:
        raise FootnoteError("That is FOOTNOTE_API_KEY; change or unset the variable and restart.")
    with app.database.write() as connection:
        found = [
            each
            for each in keys.list_all(connection)
            if which in (each.id.hex[: keys.ID_CHARS], each.name) or each.key_hash == keys.hash_of(which)
        ]
        if len(found) != 1:
            problem = "Several keys have that name" if found else "There is no such key"
            raise FootnoteError(f"{problem}; give an id from `footnote key list`.")
        actions.revoke_key(connection, actions.TERMINAL, found[0])
    click.echo(f"Revoked {found[0].name}.")


def _kb_id(app: App, name_or_id: str) -> UUID:
    """A workspace's own knowledge base can be named only by its id."""
    from core.store import knowledge_bases

    with suppress(ValueError):
        kb_id = UUID(name_or_id)
        with app.database.read() as connection:
            if knowledge_bases.get(connection, kb_id):
                return kb_id
    return app.knowledge_base(name_or_id).id


COMMANDS = [key]
