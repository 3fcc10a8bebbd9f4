"""Checking the content of a message that the app sends, by whichever route."""

import json

from tests.standins.slack.blocks import MAX_MARKDOWN, message_problems
from tests.standins.slack.errors import malformed
from tests.standins.slack.workspace import with_ids

# Slack truncates a longer post; losing text in silence is as bad as a rejection.
MAX_POSTED_TEXT = 40_000
MAX_UPDATED_TEXT = 4_000


def flag(value):
    return value in (True, "1", "true", "True")


def structured(arguments, key):
    """Form bodies carry objects as JSON strings."""
    value = arguments.get(key)
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise malformed(f"invalid_{key}_format", f"{key} is not JSON") from None


def content_of(arguments, text_limit=MAX_POSTED_TEXT):
    text, blocks = arguments.get("text") or "", structured(arguments, "blocks")
    if markdown := arguments.get("markdown_text"):
        if text or blocks:
            raise malformed("markdown_text_conflict", "markdown_text excludes text and blocks")
        if len(markdown) > MAX_MARKDOWN:
            raise malformed("msg_too_long", f"markdown_text has {len(markdown)} characters")
        blocks = [{"type": "markdown", "text": markdown}]
    attachments = structured(arguments, "attachments")
    if not (text or blocks or attachments):
        raise malformed("no_text", "the message is empty")
    if len(text) > text_limit:
        raise malformed("msg_too_long", f"text has {len(text)} characters; the limit is {text_limit}")
    content = {"text": text}
    if blocks:
        if problems := list(message_problems(blocks)):
            raise malformed("invalid_blocks", "; ".join(problems))
        content["blocks"] = with_ids(blocks)
    if attachments:
        content["attachments"] = attachments
    if "parse" in arguments:
        content["parse"] = arguments["parse"]
    switches = [key for key in ("unfurl_links", "unfurl_media", "link_names") if key in arguments]
    return content | {key: flag(arguments[key]) for key in switches} | _metadata(arguments)


def _metadata(arguments):
    if not (metadata := structured(arguments, "metadata")):
        return {}
    if not isinstance(metadata.get("event_type"), str) or not isinstance(metadata.get("event_payload"), dict):
        raise malformed("invalid_metadata_schema", "metadata needs event_type and event_payload")
    # Slack posts the message and drops such metadata, with no more than a warning.
    return {} if "." in metadata["event_type"] else {"metadata": metadata}
