"""The `footnote` command."""

import sys
from io import TextIOWrapper
from typing import Any

import click

from core.errors import FootnoteError
from footnote.cli import (
    administration,
    backups,
    cards,
    documents,
    evaluation,
    glossary,
    keys,
    processes,
    questions,
    quiz,
)

_MODULES = (documents, questions, cards, quiz, glossary, evaluation, administration, keys, backups, processes)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FootnoteError as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    commands=[command for module in _MODULES for command in module.COMMANDS],
)
@click.version_option(package_name="footnote-bot", prog_name="footnote")
def main() -> None:
    """Answers from your own documents, in Slack and Discord, with the page they came from."""
    import truststore

    # Every client then trusts what the system does. It comes first, since aiohttp sets up TLS at import.
    truststore.inject_into_ssl()
    # Documents and the JSON are Unicode whatever the locale says, and printing them must not fail.
    if isinstance(sys.stdout, TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(encoding="utf-8")
