"""footnote define."""

import click

COMMANDS: list[click.Command] = []
