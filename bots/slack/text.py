"""What someone typed and attached, from the way Slack sends it."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from html import unescape
from typing import Any

from bots.phrases import without_address_mark
from core.jobs import Attachment
from core.language.text import clean

_TAG = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)
_BOLD_OR_STRUCK = re.compile(r"(?<![\w*~/])([*~])(?=\S)([^*~\n]+)(?<=\S)\1(?![\w*~])")
# Each is a call to Slack, within the three seconds that there are to open a dialog.
NAMES_LOOKED_UP = 3


def typed_text(text: str, bot_user_id: str, *, keep_addresses: bool = False) -> str:
    """Without the mention of the bot, and with Slack's tags and escapes undone."""

    def untag(match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        if target == f"@{bot_user_id}":
            return ""
        if target.startswith("@"):
            return f"@{label or 'someone'}"
        if target.startswith("#"):
            return f"#{label or 'channel'}"
        if keep_addresses and label and "://" in target and not target.endswith(f"//{label}"):
            return target
        return label or target.replace("!", "@", target.startswith("!"))

    plain = _TAG.sub(untag, text)
    return without_address_mark(clean(plain).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))


def as_markdown(text: str, name_of: Callable[[str], str], channel_name: Callable[[str], str]) -> str:
    """A message with its links and emphasis kept, and people and channels by name."""
    for mark, id_ in list(dict.fromkeys(re.findall(r"<([@#])(\w+)\|?>", text)))[:NAMES_LOOKED_UP]:
        name = escape((name_of if mark == "@" else channel_name)(id_))
        text = text.replace(f"<{mark}{id_}>", f"<{mark}{id_}|>").replace(
            f"<{mark}{id_}|>", f"<{mark}{id_}|{name}>"
        )
    pieces = _CODE.split(text)
    for position, piece in enumerate(pieces):
        if piece.startswith("```") and position % 2:
            pieces[position] = "\n```\n" + piece[3:-3].strip("\n") + "\n```\n"
        elif position % 2 == 0:
            piece = re.sub(r"<(https?://[^<>|]+)\|([^<>]+)>", r"[\2](\1)", piece)
            pieces[position] = re.sub(r"(?m)^( *)[•◦] ", r"\1- ", _BOLD_OR_STRUCK.sub(r"\1\1\2\1\1", piece))
    return typed_text("".join(pieces), "")


def time_of(ts: str) -> datetime:
    return datetime.fromtimestamp(float(ts), UTC)


def attachments_of(files: list[dict[str, Any]]) -> tuple[Attachment, ...]:
    return tuple(
        Attachment(
            id=file["id"],
            name=clean(_file_name(file)),
            url=file.get("url_private_download") or file.get("url_private"),
            size=file.get("size"),
        )
        for file in files
    )


def _file_name(file: dict[str, Any]) -> str:
    if file.get("filetype") in ("quip", "canvas"):  # A canvas has only a title, and downloads as HTML.
        return f"{unescape(file.get('title') or 'Canvas').replace('/', '∕')}.html"
    return str(file.get("name") or file["id"])


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
