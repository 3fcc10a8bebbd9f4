"""The limits that hold with or without the OpenAPI file. Each function yields the problems it finds."""

import re

from tests.standins.discord.rendering import (
    ACTION_ROW,
    BUTTON,
    COMPONENTS_V2,
    TEXT_DISPLAY,
    components_of,
    embed_texts,
)

LINK_STYLE = 5
SLASH_COMMAND, MESSAGE_COMMAND = 1, 3
COMMAND_NAME = re.compile(r"[-_'\w]{1,32}")


def message_problems(message):
    yield from _length(message.get("content"), "content", 2000)
    embeds = message.get("embeds") or []
    yield from _count(embeds, "embeds", 10)
    yield from _length("".join(text for embed in embeds for text in embed_texts(embed)), "all embeds", 6000)
    for embed in embeds:
        yield from _embed_problems(embed)
    parts = list(components_of(message))
    if (message.get("flags") or 0) & COMPONENTS_V2:
        if message.get("content") or embeds:
            yield "a Components V2 message can't have content or embeds"
        yield from _count(parts, "components", 40)
        text = "".join(part["content"] for part in parts if part["type"] == TEXT_DISPLAY)
        yield from _length(text, "all text displays", 4000)
    else:
        rows = message.get("components") or []
        yield from _count(rows, "action rows", 5)
        if any(row["type"] != ACTION_ROW for row in rows):
            yield "without the Components V2 flag, components must be action rows"
    yield from _component_problems(parts)


def send_option_problems(body):
    yield from _length(str(body.get("nonce") or ""), "nonce", 25)
    allowed = body.get("allowed_mentions") or {}
    for kind in ("users", "roles"):
        if allowed.get(kind) and kind in (allowed.get("parse") or []):
            yield f"allowed_mentions both parses and lists {kind}"


def modal_problems(modal):
    yield from _length(modal.get("title"), "modal title", 45, required=True)
    yield from _length(modal.get("custom_id"), "modal custom_id", 100, required=True)
    yield from _count(modal.get("components") or [], "modal components", 5, required=True)
    parts = list(components_of(modal))
    for part in parts:
        yield from _length(part.get("label"), "modal label", 45)
    yield from _component_problems(parts)


def choice_problems(choices):
    yield from _count(choices, "choices", 25)
    for choice in choices:
        yield from _length(choice.get("name"), "choice name", 100, required=True)
        yield from _length(str(choice.get("value")), "choice value", 100)


def thread_name_problems(name):
    yield from _length(name, "thread name", 100, required=True)


def command_problems(commands):
    slash = [command for command in commands if command.get("type", SLASH_COMMAND) == SLASH_COMMAND]
    yield from _count(slash, "slash commands", 100)
    yield from _count([c for c in commands if c.get("type") == MESSAGE_COMMAND], "message commands", 15)
    yield from _option_problems(slash)
    for command in commands:
        yield from _length(command.get("name"), "command name", 32, required=True)


def _option_problems(siblings):
    names = [option.get("name", "") for option in siblings]
    if len(set(names)) < len(names):
        yield f"names repeat among {names}"
    required = [bool(option.get("required")) for option in siblings]
    if required != sorted(required, reverse=True):
        yield f"required options must come first among {names}"
    for name, option in zip(names, siblings, strict=True):
        if not COMMAND_NAME.fullmatch(name) or name != name.lower():
            yield f"{name!r} is not a valid command or option name"
        yield from _length(option.get("description"), f"description of {name}", 100, required=True)
        yield from _count(option.get("options") or [], f"options of {name}", 25)
        yield from _option_problems(option.get("options") or [])


def _embed_problems(embed):
    yield from _length(embed.get("title"), "embed title", 256)
    yield from _length(embed.get("description"), "embed description", 4096)
    yield from _length((embed.get("footer") or {}).get("text"), "embed footer", 2048)
    yield from _length((embed.get("author") or {}).get("name"), "embed author", 256)
    yield from _count(embed.get("fields") or [], "embed fields", 25)
    for field in embed.get("fields") or []:
        yield from _length(field.get("name"), "field name", 256)
        yield from _length(field.get("value"), "field value", 1024)


def _component_problems(parts):
    custom_ids = [part["custom_id"] for part in parts if part.get("custom_id")]
    if len(set(custom_ids)) < len(custom_ids):
        yield "a custom_id repeats"
    for part in parts:
        yield from _length(part.get("custom_id"), "custom_id", 100)
        yield from _count(part.get("options") or [], "select options", 25)
        if part["type"] == ACTION_ROW:
            yield from _count(part.get("components") or [], "components in a row", 5, required=True)
        if part["type"] == BUTTON:
            yield from _length(part.get("label"), "button label", 80, required=not part.get("emoji"))
            yield from _length(part.get("url"), "button url", 512)
            is_link = part.get("style") == LINK_STYLE
            if bool(part.get("url")) != is_link or bool(part.get("custom_id")) == is_link:
                yield "a link button needs a url, any other a custom_id, and none both"


def _length(text, what, limit, required=False):
    if len(text or "") > limit:
        yield f"{what} has {len(text)} characters; the limit is {limit}"
    elif required and not (text or "").strip():
        yield f"{what} is empty"


def _count(items, what, limit, required=False):
    if len(items) > limit or (required and not items):
        yield f"there are {len(items)} {what}; {int(required)} to {limit} are allowed"
