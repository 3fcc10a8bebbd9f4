"""footnote kb, setup and doctor."""

import click

from footnote.cli.common import load_settings, open_app


@click.command("kb")
@click.argument("words", metavar="COMMAND [ARGUMENT]...", nargs=-1)
@click.option("--kb", "kb_name", metavar="NAME", help="The knowledge base, in place of the channel's.")
@click.option("--channel", metavar="PLATFORM:WORKSPACE:CHANNEL", help="Act as if typed in this channel.")
@click.option("--yes", is_flag=True, help="Don't ask for confirmation.")
def manage(words: tuple[str, ...], kb_name: str | None, channel: str | None, yes: bool) -> None:
    """Do what /kb does in chat. `footnote kb help` lists the commands."""
    from footnote.terminal.kb_command import run_kb_command

    if not run_kb_command(open_app(), words, kb_name, channel, confirmed=yes):
        raise click.exceptions.Exit(1)


@click.group()
def setup() -> None:
    """Create the bot on a platform, check its tokens and write them to .env."""


@setup.command("slack")
@click.option(
    "--url", metavar="URL", help="This bot's public https address, to use HTTP and not Socket Mode."
)
def setup_slack(url: str | None) -> None:
    """Set up the Slack app."""
    from footnote.terminal.setting_up import set_up_slack

    set_up_slack(load_settings(), url)


@setup.command("discord")
def setup_discord() -> None:
    """Set up the Discord bot."""
    from footnote.terminal.setting_up import set_up_discord

    set_up_discord(load_settings())


@click.command()
@click.option(
    "--live",
    "channel",
    metavar="CHANNEL",
    help="Also post, upload and delete in this Slack or Discord channel (its link, id or name), and ask the"
    " chat model a question.",
)
def doctor(channel: str | None) -> None:
    """Check tokens, scopes, intents, services and models, and say how to fix each."""
    from footnote.doctor import examine

    if not examine(open_app(), channel):
        raise click.exceptions.Exit(1)


COMMANDS = [manage, setup, doctor]
