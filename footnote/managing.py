"""The /kb commands, from the terminal. The operator is an admin everywhere."""

import re
import sys
from collections.abc import Sequence
from typing import cast

import click

from bots.commands import registry
from bots.commands.appointing import OPERATOR_ID
from bots.commands.calls import Caller, Screen, current_kb, log_change
from bots.replies.plain import plain_text
from core.errors import FootnoteError
from core.jobs import Place, Task
from core.store.knowledge_bases import OPERATOR, Language
from footnote.wiring import App


def run_kb_command(
    app: App, words: Sequence[str], kb_name: str | None, channel: str | None, *, confirmed: bool
) -> bool:
    """Return whether it succeeded."""
    caller = Caller(
        _place(app, channel),
        is_platform_admin=lambda: True,
        is_operator=True,
        chosen_kb=app.knowledge_base(kb_name) if kb_name else None,
    )
    if words and words[0] in ("upload", "add"):
        return _add(app, caller, words[1:])
    result = registry.run_words(app.desk, caller, words)
    if isinstance(result, Task):
        return _run_task(app, caller, result)
    screen: Screen | None = cast(Screen, result)
    while screen:
        click.echo(plain_text(screen.paragraphs))
        screen = _next_screen(app, caller, screen, confirmed)
    return True


def _place(app: App, channel: str | None) -> Place:
    match = re.fullmatch(r"(slack|discord):(\w+):(\w+)", channel or "")
    if channel and not match:
        raise FootnoteError("--channel takes ids, as in slack:T0123:C0456 or discord:SERVER_ID:CHANNEL_ID.")
    platform, workspace_id, channel_id = match.groups() if match else ("terminal", OPERATOR, "")
    return Place.model_validate(
        {
            "platform": platform,
            "workspace_id": workspace_id,
            "channel_id": channel_id,
            "user_id": OPERATOR_ID,
            "message_id": "",
            "home": platform != "discord" or workspace_id in app.settings.discord.guild_ids,
        }
    )


def _next_screen(app: App, caller: Caller, screen: Screen, confirmed: bool) -> Screen | None:
    """A terminal has no buttons: it asks before a confirming one, and turns every page."""
    for button in screen.buttons:
        if button.confirms and not confirmed:
            if not sys.stdin.isatty():
                raise FootnoteError("Nothing was changed; add --yes to confirm.")
            click.confirm(f"{button.label}?", abort=True, err=True)
        if button.confirms or button.label == "Next":
            return registry.press(app.desk, caller, button.action)
    return None


def _add(app: App, caller: Caller, locations: Sequence[str]) -> bool:
    from footnote.adding import add_paths

    if not locations:
        raise FootnoteError("Name what to add, as in: footnote kb upload notes.pdf")
    kb = current_kb(app.desk, caller)
    all_indexed = add_paths(app, locations, kb.id, as_json=False)
    _log(app, caller, f"added documents to {kb.name}")
    return all_indexed


def _run_task(app: App, caller: Caller, task: Task) -> bool:
    from footnote.adding import progress_bar, sync_sources

    kb = current_kb(app.desk, caller)
    if task.action == "sync":
        _log(app, caller, f"synced {kb.name}")
        return sync_sources(app, kb)
    with progress_bar() as progress:
        kb = app.ingester.set_language(kb.id, cast(Language, task.argument), progress)
    _log(app, caller, f"set the language of {kb.name} to {kb.language}")
    click.echo(f"{kb.name} is now searched with {kb.embedding_model}.")
    return True


def _log(app: App, caller: Caller, action: str) -> None:
    with app.database.write() as connection:
        log_change(connection, caller, action)
