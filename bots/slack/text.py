"""What someone typed and attached, from the way Slack sends it."""

import re
from typing import Any

from bots.phrases import without_address_mark
from core.jobs import Attachment
from core.text import clean

_TAG = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")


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


def attachments_of(files: list[dict[str, Any]]) -> tuple[Attachment, ...]:
    return tuple(
        Attachment(
            id=file["id"],
            name=clean(file.get("name") or file["id"]),
            url=file.get("url_private_download") or file.get("url_private"),
            size=file.get("size"),
        )
        for file in files
    )


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
