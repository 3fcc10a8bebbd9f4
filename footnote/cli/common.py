"""What the commands share: settings, the wired app and options."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from core.errors import FootnoteError

if TYPE_CHECKING:
    from core.settings import Settings
    from footnote.wiring import App

kb_option = click.option("--kb", "kb_name", default="default", metavar="NAME", help="The knowledge base.")


def json_option(shape: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option("--json", "as_json", is_flag=True, help=f"Print one {shape} per line, as JSON.")


def load_settings(*, for_server: bool = False) -> Settings:
    """Read .env and the environment, which wins, and set up logging."""
    from dotenv import load_dotenv

    from core.settings import read_settings
    from footnote.logs import set_up_logging

    try:
        # No interpolation: a password may hold "${".
        load_dotenv(Path(".env"), encoding="utf-8-sig", interpolate=False)
    except (OSError, UnicodeError) as error:
        raise FootnoteError(f"Can't read .env ({error}); it must be a readable UTF-8 file.") from error
    settings = read_settings(os.environ)
    set_up_logging(settings, for_server=for_server)
    return settings


def open_app(settings: Settings | None = None) -> App:
    """The app, which is closed when the command ends."""
    from footnote.wiring import App

    return click.get_current_context().with_resource(App(settings or load_settings()))


def tell(sentence: str) -> None:
    """Say something that is not the command's result."""
    click.echo(sentence, err=True)
