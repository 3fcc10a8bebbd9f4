"""What someone typed, from the way Slack sends it."""

import re

_TAG = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")


def typed_text(text: str, bot_user_id: str) -> str:
    """Without the mention of the bot, and with Slack's tags and escapes undone."""

    def untag(match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        if target == f"@{bot_user_id}":
            return ""
        if target.startswith("@"):
            return f"@{label or 'someone'}"
        if target.startswith("#"):
            return f"#{label or 'channel'}"
        return label or target.replace("!", "@", target.startswith("!"))

    plain = _TAG.sub(untag, text)
    return plain.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip().lstrip(":, ")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
