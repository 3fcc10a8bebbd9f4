"""Slack's Web API client, and its failures as sentences."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.client import HTTPException
from typing import Any

from slack_sdk import WebClient, WebhookClient
from slack_sdk.errors import SlackApiError
from slack_sdk.web import SlackResponse

from core.errors import FootnoteError, UnavailableError
from core.settings import SlackSettings

TIMEOUT_SECONDS = 10
PAGE_SIZE = 200

BAD_TOKEN = frozenset(
    {
        "invalid_auth",
        "not_authed",
        "token_revoked",
        "token_expired",
        "account_inactive",
        "not_allowed_token_type",
    }
)
_PASSING = frozenset(
    {"ratelimited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}
)


class SlackRefusalError(FootnoteError):
    def __init__(self, code: str, needed_scope: str | None) -> None:
        super().__init__(
            f"Slack answered {code}{f' and asks for the scope {needed_scope}' if needed_scope else ''}."
        )
        self.code = code


def web_client(settings: SlackSettings, timeout: int = TIMEOUT_SECONDS) -> WebClient:
    if not settings.bot_token:
        raise FootnoteError("SLACK_BOT_TOKEN is not set; `footnote setup slack` shows how to get it.")
    # No retry handlers: the SDK's default resends a post after a dropped connection, which can double it.
    return WebClient(settings.bot_token, settings.api_url, timeout=timeout, retry_handlers=[])


@contextmanager
def explained() -> Iterator[None]:
    """Raises UnavailableError for what may pass, and SlackRefusalError for what won't."""
    try:
        yield
    except SlackApiError as error:
        status = getattr(error.response, "status_code", 500)
        data = getattr(error.response, "data", None)
        code = str(data.get("error")) if isinstance(data, dict) else ""
        if status != 200 or code in _PASSING or not isinstance(data, dict):
            raise _busy(status, getattr(error.response, "headers", {})) from error
        raise SlackRefusalError(code, data.get("needed")) from error
    except (OSError, HTTPException) as error:
        raise UnavailableError(f"Slack can't be reached ({error}).") from error


def header(headers: Mapping[str, Any], name: str) -> str:
    return next((str(value) for key, value in headers.items() if key.lower() == name), "")


def _busy(status: int, headers: Mapping[str, Any]) -> UnavailableError:
    wait = float(header(headers, "retry-after") or 0)
    return UnavailableError(f"Slack is busy or failing (status {status}).", wait)


@contextmanager
def checking_token(variable: str, page: str) -> Iterator[None]:
    try:
        with explained():
            yield
    except SlackRefusalError as error:
        raise FootnoteError(
            f"Slack refused {variable} ({error.code}); copy it again from the app's {page} page."
        ) from error


def signed_in(settings: SlackSettings) -> SlackResponse:
    with checking_token("SLACK_BOT_TOKEN", "OAuth & Permissions"):
        return web_client(settings).auth_test()


def channel_info(client: WebClient, channel_id: str) -> dict[str, Any]:
    with explained():
        return dict(client.conversations_info(channel=channel_id)["channel"])


def messages_in(
    client: WebClient, channel_id: str, thread_id: str | None, **bounds: Any
) -> list[dict[str, Any]]:
    """All of a thread's, oldest first, or without one the channel's, newest first."""
    where = {"channel": channel_id, "limit": PAGE_SIZE, "include_all_metadata": True, **bounds}
    with explained():
        pages = (
            client.conversations_replies(ts=thread_id, **where)
            if thread_id
            else client.conversations_history(**where)
        )
        return [message for page in pages for message in page["messages"]]


def permalink(client: WebClient, channel_id: str, ts: str) -> str | None:
    """None if the message is gone, or is in a conversation that the bot isn't let into."""
    with suppress(SlackRefusalError), explained():
        return str(client.chat_getPermalink(channel=channel_id, message_ts=ts)["permalink"])
    return None


def group_members(client: WebClient, group_id: str) -> list[str]:
    try:
        with explained():
            return list(client.usergroups_users_list(usergroup=group_id)["users"])
    except SlackRefusalError as error:
        if error.code == "missing_scope":
            raise FootnoteError(f"I can't check the user groups. {error}") from error
        return []


def respond(response_url: str, message: dict[str, Any], *, replace: bool = False) -> None:
    """Reply to a command or an interaction, for its user alone. It works where the bot is no member.

    Only the message that holds a pressed button can be replaced, and no reply to a command.
    """
    with explained():
        response = WebhookClient(response_url, timeout=TIMEOUT_SECONDS, retry_handlers=[]).send_dict(
            message | {"replace_original": replace}
        )
    if response.status_code == 429 or response.status_code >= 500:
        raise _busy(response.status_code, response.headers)
    if response.status_code != 200:
        raise SlackRefusalError("expired_url", None)
