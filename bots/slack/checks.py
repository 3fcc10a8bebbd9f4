"""Checking the Slack set-up, for `footnote setup` and `footnote doctor`."""

from bots.slack.api import checking_token, header, signed_in, web_client
from bots.slack.manifest import SCOPES
from core.errors import FootnoteError
from core.settings import SlackSettings


def check_bot_token(settings: SlackSettings) -> str:
    identity = signed_in(settings)
    if not identity.get("bot_id"):
        raise FootnoteError(
            "SLACK_BOT_TOKEN is a person's token; use the Bot User OAuth Token, which starts xoxb-."
        )
    return f"signed in to {identity.get('team')} ({identity['team_id']})"


def check_scopes(settings: SlackSettings) -> str:
    granted = {scope.strip() for scope in header(signed_in(settings).headers, "x-oauth-scopes").split(",")}
    if missing := [f"{scope} (for {purpose})" for scope, purpose in SCOPES.items() if scope not in granted]:
        raise FootnoteError(f"Add {', '.join(missing)} under OAuth & Permissions, then reinstall the app.")
    return f"all {len(SCOPES)} granted"


def check_connection(settings: SlackSettings) -> str:
    if not settings.app_token:
        if settings.signing_secret:
            return "over HTTP; the signing secret can be checked only by a request from Slack"
        raise FootnoteError("Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.")
    with checking_token("SLACK_APP_TOKEN", "Basic Information"):
        web_client(settings).apps_connections_open(app_token=settings.app_token)
    return "Socket Mode"
