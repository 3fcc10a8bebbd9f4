"""Walking an admin through the first start."""

import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

import click
from dotenv import dotenv_values, set_key

from core.errors import FootnoteError, UnavailableError
from core.settings import Settings
from footnote.cli.common import tell

ENV_FILE = Path(".env")
TRIES = 3


def set_up_slack(settings: Settings, url: str | None) -> None:
    from bots.slack import checks
    from bots.slack.manifest import create_link, manifest
    from bots.slack.over_http import PATH

    if url and not url.startswith("https://"):
        raise FootnoteError("Slack sends requests only to an https:// address.")
    app_manifest = manifest(url and url.rstrip("/").removesuffix(PATH) + PATH)
    click.echo(json.dumps(app_manifest, indent=2))
    click.echo(
        f"\n1. Open this link, pick your workspace and create the app:\n\n{create_link(app_manifest)}\n"
    )
    click.echo(
        "2. Under OAuth & Permissions, choose Install to Workspace, and copy the Bot User OAuth Token."
    )
    bot_token = _secret(
        "Bot token (xoxb-…)",
        lambda t: checks.check_bot_token(settings.slack.model_copy(update={"bot_token": t})),
    )
    slack = settings.slack.model_copy(update={"bot_token": bot_token})
    try:
        checks.check_scopes(slack)
    except FootnoteError as error:
        tell(f"Some things won't work yet. {error}")
    if url:
        click.echo("\n3. Under Basic Information, copy the Signing Secret.")
        connection = {
            "SLACK_SIGNING_SECRET": _secret("Signing secret", lambda _: "saved"),
            "SLACK_APP_TOKEN": "",
        }
    else:
        click.echo(
            "\n3. Under Basic Information, generate an App-Level Token with the scope connections:write."
        )
        app_token = _secret(
            "App token (xapp-…)", lambda t: checks.check_connection(slack.model_copy(update={"app_token": t}))
        )
        connection = {"SLACK_APP_TOKEN": app_token}
    _save({"SLACK_BOT_TOKEN": bot_token} | connection)
    click.echo("Run `footnote serve`, /invite the bot to a channel, and add documents with /kb upload.")


def set_up_discord(settings: Settings) -> None:
    from bots.discord import checks

    click.echo("1. Open https://discord.com/developers/applications and choose New Application.")
    click.echo("2. Under Bot, switch on Message Content Intent, then choose Reset Token and copy the token.")
    token = _secret(
        "Bot token", lambda t: checks.look_up(settings.discord.model_copy(update={"token": t})).name
    )
    _save({"DISCORD_TOKEN": token})
    discord = settings.discord.model_copy(update={"token": token})
    bot = checks.look_up(discord)
    click.echo(f"\n3. Open this link and add the bot to your server:\n\n{bot.invite_link}\n")
    while not bot.servers:
        click.prompt("Press Enter once it is added", default="", show_default=False, err=True)
        bot = checks.look_up(discord)
    click.echo("The bot is in: " + ", ".join(f"{name} ({id_})" for id_, name in bot.servers.items()))
    # Anyone with the link may have added it, so only a single server is taken for granted.
    suggested = ",".join(sorted(discord.guild_ids or (bot.servers if len(bot.servers) == 1 else ())))
    while True:
        typed = click.prompt("Ids of the servers that may use your documents", suggested or None, err=True)
        if (ids := re.findall(r"[^\s,;]+", typed)) and all(id_.isdecimal() for id_ in ids):
            break
        tell("A server's id is the number in brackets above.")
    _save({"DISCORD_GUILD_IDS": ",".join(ids)})
    try:
        checks.check_intent(bot)
    except FootnoteError as error:
        tell(str(error))
    click.echo("Run `footnote serve`, and add documents with /kb upload.")


def _secret(label: str, check: Callable[[str], str]) -> str:
    for _ in range(TRIES):
        value: str = click.prompt(label, hide_input=sys.stdin.isatty(), err=True).strip().strip("\"'")
        try:
            if not re.fullmatch(r"[!-~]+", value):
                raise FootnoteError("That has spaces or unusual characters in it; copy it again.")
            tell(f"OK: {check(value)}")
        except UnavailableError:
            raise
        except FootnoteError as error:
            tell(str(error))
        else:
            return value
    raise FootnoteError("No working token was given, so nothing was saved.")


def _save(values: dict[str, str]) -> None:
    try:
        ENV_FILE.touch(mode=0o600)
        before = dotenv_values(ENV_FILE, encoding="utf-8-sig", interpolate=False)
        for name, value in values.items():
            # No quotes: `docker run --env-file` would keep them, and no token or id needs them.
            set_key(ENV_FILE, name, value, quote_mode="never", follow_symlinks=True)
            if os.environ.get(name, value) not in (value, before.get(name)):
                tell(f"{name} is also set in your shell, which wins over .env; unset it there.")
        ENV_FILE.chmod(0o600)
    except OSError as error:
        raise FootnoteError(f"Can't write {ENV_FILE.absolute()} ({error.strerror}).") from error
    click.echo(f"Saved {' and '.join(name for name in values if values[name])} in {ENV_FILE.absolute()}.")
