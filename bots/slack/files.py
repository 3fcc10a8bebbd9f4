"""Downloading a file that someone shared in Slack, and sending one."""

from urllib.parse import urlsplit

from slack_sdk import WebClient
from slack_sdk.errors import SlackRequestError

from bots.downloads import fetch, origin
from bots.slack.api import SlackRefusalError, explained
from bots.slack.text import attachments_of, escape
from core.errors import UnavailableError, UnreadableFileError
from core.jobs import Attachment

# Enterprise Grid redirects from the first to the second, which wants the token again.
FILE_HOSTS = ("https://files.slack.com", "https://files-origin.slack.com", "https://files.slack-gov.com")
GONE = "Slack no longer has the file; share it again."
NOT_VISIBLE = "I can't see that file; /invite me to the channel that it is in, or add it with /kb upload."
_REFUSALS = {
    "missing_scope": "I may not read files; give the app the scope files:read and reinstall it.",
    "file_deleted": GONE,
    **dict.fromkeys(("file_not_found", "not_visible", "access_denied", "no_permission"), NOT_VISIBLE),
}


def download(client: WebClient, attachment: Attachment) -> tuple[str, bytes]:
    if not attachment.url:  # In a channel shared with another company, an event gives only a file's id.
        attachment = _looked_up(client, attachment)
    got = fetch(
        attachment, (*FILE_HOSTS, origin(client.base_url)), {"Authorization": f"Bearer {client.token}"}
    )
    if got.status in (404, 410):
        raise UnreadableFileError(GONE)
    # The login page comes with status 200. An uploaded web page has the size that Slack announced.
    if got.status == 200 and (got.content_type != "text/html" or len(got.body) == attachment.size):
        return attachment.name, got.body
    # The file host doesn't say why it refuses, but the API does.
    name = _looked_up(client, attachment).name
    if got.redirect and "redir=" not in got.redirect:
        host = urlsplit(got.redirect).hostname or "one address after another"
        raise UnreadableFileError(f"Slack sent me on to {host}, where I don't send my token.")
    if got.status != 200 or not name.lower().endswith((".html", ".htm")) or _is_login_page(got.body):
        raise UnreadableFileError(
            "Slack sent its login page in place of the file; download it and add it with /kb upload."
        )
    return name, got.body


def upload(client: WebClient, channel_id: str, name: str, content: bytes, caption: str) -> str:
    """Returns the file's id."""
    try:
        response = client.files_upload_v2(
            channel=channel_id, filename=name, file=content, initial_comment=escape(caption)
        )
    except SlackRequestError as error:
        raise UnavailableError("Slack did not take the file.") from error
    return str(response["files"][0]["id"])


def _looked_up(client: WebClient, attachment: Attachment) -> Attachment:
    try:
        with explained():
            [found] = attachments_of([client.files_info(file=attachment.id)["file"]])
    except SlackRefusalError as error:
        raise UnreadableFileError(_REFUSALS.get(error.code, f"I can't get at the file. {error}")) from error
    if not found.url:  # A free workspace hides its old files.
        raise UnreadableFileError(GONE)
    return found


def _is_login_page(page: bytes) -> bool:
    """It loads its styles from that host, as a canvas does its emoji."""
    return b".slack-edge.com" in page and b"quip-canvas-content" not in page
