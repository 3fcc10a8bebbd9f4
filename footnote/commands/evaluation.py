"""footnote eval."""

import click

COMMANDS: list[click.Command] = []
