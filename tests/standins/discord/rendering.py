"""What a message does in a Discord client: its text, buttons, pings and link previews."""

import re

SUPPRESS_EMBEDS = 1 << 2
EPHEMERAL = 1 << 6
LOADING = 1 << 7
COMPONENTS_V2 = 1 << 15

ACTION_ROW, BUTTON, TEXT_INPUT, TEXT_DISPLAY, LABEL, FILE_UPLOAD = 1, 2, 4, 10, 18, 19

CODE = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)
USER_MENTION = re.compile(r"<@!?(\d+)>")
ROLE_MENTION = re.compile(r"<@&(\d+)>")
BROADCAST = re.compile(r"@(everyone|here)")
UNBRACKETED_LINK = re.compile(r"<https?://[^\s>]+>|(https?://[^\s<>)\]]+)")


def components_of(holder):
    """Every component of a message, modal or component, at any depth."""
    children = [*(holder.get("components") or []), holder.get("accessory"), holder.get("component")]
    for child in filter(None, children):
        yield child
        yield from components_of(child)


def embed_texts(embed):
    fields = [field.get(key) for field in embed.get("fields") or [] for key in ("name", "value")]
    author, footer = (embed.get("author") or {}).get("name"), (embed.get("footer") or {}).get("text")
    return [text for text in (author, embed.get("title"), embed.get("description"), *fields, footer) if text]


def _body_texts(message):
    displays = [part["content"] for part in components_of(message) if part["type"] == TEXT_DISPLAY]
    return [text for text in (message.get("content"), *displays) if text]


def text_of(message):
    """Everything readable in a message, markup included: content, text components and embeds."""
    return "\n".join([*_body_texts(message), *(t for e in message.get("embeds", []) for t in embed_texts(e))])


def buttons(message):
    return [part for part in components_of(message) if part["type"] == BUTTON]


def is_ephemeral(message):
    return bool(message["flags"] & EPHEMERAL)


def pings(message):
    """Who the message, or any edit of it, notified: user and role ids, "everyone" and "here"."""
    return set(message["pinged"])


def previews(message):
    if message["flags"] & (SUPPRESS_EMBEDS | COMPONENTS_V2):
        return []
    return [link for link in UNBRACKETED_LINK.findall(CODE.sub("", message["content"])) if link]


def mentions_in(message, allowed):
    """The (users, roles, broadcasts) that `allowed_mentions` lets through. Code is no protection."""
    text = "\n".join(_body_texts(message))

    def permitted(kind, pattern):
        listed = [str(identifier) for identifier in allowed.get(kind) or []]
        found = dict.fromkeys(pattern.findall(text))
        return [name for name in found if kind in (allowed.get("parse") or []) or name in listed]

    return (
        permitted("users", USER_MENTION),
        permitted("roles", ROLE_MENTION),
        permitted("everyone", BROADCAST),
    )
