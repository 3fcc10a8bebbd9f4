"""The key that Footnote makes for an operator who has none."""

import logging
import os

import click

from core.errors import FootnoteError
from core.store import keys
from footnote.wiring import App

log = logging.getLogger(__name__)

NAME = "first"


def make_first_key(app: App) -> None:
    """Unless there is a key with all rights already. Only its hash is stored, so it is told once."""
    if app.settings.api_key:
        return
    with app.database.write() as connection:
        if any(key.kb_id is None and not key.ask_only for key in keys.list_all(connection)):
            return
        # Told before the commit: a key that nobody was given would stop the next start from making one.
        _tell(app, keys.create(connection, NAME))


def _tell(app: App, key: str) -> None:
    if app.settings.log_format == "text":
        click.echo(f"Your key for the dashboard and the API, shown only this once: {key}")
        return
    # JSON logs are there to be shipped, and collectors take stdout along with them.
    file = app.settings.home / "first-key"
    try:
        app.settings.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        file.unlink(missing_ok=True)
        with open(file, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as opened:
            opened.write(f"{key}\n")
    except OSError as error:
        raise FootnoteError(
            f"Can't write a new key to {file} ({error.strerror}); set FOOTNOTE_API_KEY."
        ) from error
    log.warning("Your key for the dashboard and the API is in %s; keep it safe and delete that file.", file)
