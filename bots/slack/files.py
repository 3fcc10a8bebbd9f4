"""Downloading a file that someone shared in Slack, and sending one."""

from slack_sdk import WebClient
from slack_sdk.errors import SlackRequestError

from bots.downloads import fetch, origin
from bots.slack.api import SlackRefusalError, explained
from bots.slack.text import attachments_of, escape
from core.errors import UnavailableError, UnreadableFileError
from core.jobs import Attachment

FILE_HOSTS = ("https://files.slack.com", "https://files.slack-gov.com")
NO_SCOPE = (
    "Slack sent its login page in place of the file; give the app the scope files:read and reinstall it."
)


def download(client: WebClient, attachment: Attachment) -> tuple[str, bytes]:
    if not attachment.url:
        attachment = _looked_up(client, attachment)
    got = fetch(
        attachment, (*FILE_HOSTS, origin(client.base_url)), {"Authorization": f"Bearer {client.token}"}
    )
    if got.status in (404, 410):
        raise UnreadableFileError("Slack no longer has the file; share it again.")
    # The login page comes with status 200. A real HTML file has the size that Slack announced.
    if got.status != 200 or (got.content_type == "text/html" and len(got.body) != attachment.size):
        raise UnreadableFileError(NO_SCOPE)
    return attachment.name, got.body


def upload(client: WebClient, channel_id: str, name: str, content: bytes, caption: str) -> None:
    try:
        client.files_upload_v2(
            channel=channel_id, filename=name, file=content, initial_comment=escape(caption)
        )
    except SlackRequestError as error:
        raise UnavailableError("Slack did not take the file.") from error


def _looked_up(client: WebClient, stub: Attachment) -> Attachment:
    """In a channel shared with another company, an event gives only a file's id."""
    try:
        with explained():
            return attachments_of([client.files_info(file=stub.id)["file"]])[0]
    except SlackRefusalError as error:
        raise UnreadableFileError(f"I can't get at the file. {error}") from error
