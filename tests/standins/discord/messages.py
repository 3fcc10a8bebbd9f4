"""Creating, changing and showing messages, whoever writes them and by whichever route."""

import copy

from tests.standins.discord.errors import refused, reject_problems
from tests.standins.discord.gateway import DIRECT_MESSAGES, GUILD_MESSAGES, MESSAGE_CONTENT
from tests.standins.discord.limits import message_problems, send_option_problems
from tests.standins.discord.rendering import (
    COMPONENTS_V2,
    EPHEMERAL,
    LOADING,
    SUPPRESS_EMBEDS,
    is_ephemeral,
    mentions_in,
)
from tests.standins.discord.world import THREAD, now

ALL_MENTIONS = {"parse": ["users", "roles", "everyone"], "replied_user": True}
USER_MENTIONS = {"parse": ["users"]}
REPLY = 19
CONTENT_FIELDS = {"content": "", "embeds": [], "components": []}
# Kept with a message for tests to inspect, though Discord doesn't send them.
UNSENT_FIELDS = ("pinged", "recipient", "pinned_at")


def key_of(message):
    return message["channel_id"], message["id"]


def in_channel(world, channel_id):
    return [m for m in world.messages.values() if m["channel_id"] == channel_id and not is_ephemeral(m)]


def find(world, channel_id, message_id):
    message = world.messages.get((channel_id, str(message_id)))
    return message if message and not is_ephemeral(message) else None


def check(message, body):
    reject_problems([*message_problems(message), *send_option_problems(body)])
    has_content = message["content"].strip() or message["embeds"] or message["components"]
    if not (has_content or message["attachments"] or message["flags"] & LOADING):
        raise refused(50006, "the message is empty")


def draft(world, channel, author, body, **fields):
    message = {
        "id": world.new_id(),
        "channel_id": channel["id"],
        "author": world.users[author],
        "type": 0,
        "timestamp": now(),
        "edited_timestamp": None,
        "tts": False,
        "pinned": False,
        "flags": body.get("flags") or 0,
        "attachments": [world.attachments.add(file) for file in body.get("files", ())],
        "pinged": [],
        **{key: copy.deepcopy(body.get(key) or empty) for key, empty in CONTENT_FIELDS.items()},
    }
    return message | ({"guild_id": channel["guild_id"]} if "guild_id" in channel else {}) | fields


def reply_fields(target):
    reference = {"type": 0, "message_id": target["id"], "channel_id": target["channel_id"]}
    guild = {"guild_id": target["guild_id"]} if "guild_id" in target else {}
    return {"type": REPLY, "message_reference": reference | guild}


def publish(world, message, allowed_mentions):
    channel = world.channels[message["channel_id"]]
    _apply_mentions(world, message, allowed_mentions)
    world.messages[key_of(message)] = message
    if not is_ephemeral(message):
        channel["last_message_id"] = message["id"]
        if channel["type"] == THREAD:
            channel["message_count"] += 1
            if channel["thread_metadata"]["archived"]:
                world.update_thread(channel, archived=False)
    announce(world, "MESSAGE_CREATE", message)
    return message


def edit(world, message, body, default_mentions):
    changes = {key: copy.deepcopy(body[key] or empty) for key, empty in CONTENT_FIELDS.items() if key in body}
    flags = message["flags"] & ~LOADING
    if body.get("flags") is not None:
        # An edit can't change who sees a message, nor take Components V2 back.
        flags = flags & (EPHEMERAL | COMPONENTS_V2) | body["flags"] & (SUPPRESS_EMBEDS | COMPONENTS_V2)
    added = [world.attachments.add(file) for file in body.get("files", ())]
    changes |= {"flags": flags, "edited_timestamp": now(), "attachments": message["attachments"] + added}
    check(message | changes, body)
    message |= changes
    if "content" in body or flags & COMPONENTS_V2:
        _apply_mentions(world, message, allowed_in(body, default_mentions))
    announce(world, "MESSAGE_UPDATE", message)
    return message


def set_pinned(world, message, pinned):
    """Deleting a pinned message sends no such event."""
    message |= {"pinned": pinned, "pinned_at": now()}
    where = {key: message[key] for key in ("guild_id", "channel_id")}
    world.announce("CHANNEL_PINS_UPDATE", message["guild_id"], where | {"last_pin_timestamp": now()})
    announce(world, "MESSAGE_UPDATE", message)


def allowed_in(body, default):
    return default if body.get("allowed_mentions") is None else body["allowed_mentions"]


def delete(world, message):
    del world.messages[key_of(message)]
    announce(world, "MESSAGE_DELETE", message)


def announce(world, name, message):
    def build(session):
        if name == "MESSAGE_DELETE":
            return {key: message[key] for key in ("id", "channel_id", "guild_id") if key in message}
        data = payload(world, message, bool(session.intents & MESSAGE_CONTENT))
        if guild_id:
            data |= {"guild_id": guild_id, "member": world.member(guild_id, message["author"]["id"])}
            data["mentions"] = [
                user | {"member": world.member(guild_id, user["id"])}
                if user["id"] in world.guilds[guild_id]["members"]
                else user
                for user in data["mentions"]
            ]
        return data

    guild_id = message.get("guild_id")
    if not is_ephemeral(message) and world.can(world.channels[message["channel_id"]], "view_channel"):
        world.gateway.dispatch(name, guild_id, GUILD_MESSAGES if guild_id else DIRECT_MESSAGES, build)


def payload(world, message, has_intent, is_nested=False):
    """The message as the bot gets it. As on Discord, only gateway events name the guild."""
    data = copy.deepcopy(
        {key: value for key, value in message.items() if key not in (*UNSENT_FIELDS, "guild_id")}
    )
    data["attachments"] = [world.attachments.payload(identifier) for identifier in message["attachments"]]
    concerned = [user["id"] for user in (message["author"], *message["mentions"])]
    if not has_intent and "guild_id" in message and world.server.bot_user not in concerned:
        data |= {"content": "", "embeds": [], "components": [], "attachments": []}
    if message["id"] != message["channel_id"] and message["id"] in world.channels:
        data["thread"] = copy.deepcopy(world.channels[message["id"]])
    if "message_reference" in message and not is_nested:
        target = _replied_to(world, message)
        data["referenced_message"] = target and payload(world, target, has_intent, is_nested=True)
    return data


def _replied_to(world, message):
    reference = message.get("message_reference")
    return reference and find(world, reference["channel_id"], reference["message_id"])


def _apply_mentions(world, message, allowed):
    users, roles, broadcasts = mentions_in(message, allowed)
    if allowed.get("replied_user") and (target := _replied_to(world, message)):
        users = list(dict.fromkeys([*users, target["author"]["id"]]))
    if not world.can(world.channels[message["channel_id"]], "mention_everyone", message["author"]["id"]):
        broadcasts = []
    message |= {
        "mentions": [world.users[user] for user in users if user in world.users],
        "mention_roles": roles,
        "mention_everyone": bool(broadcasts),
        "pinged": sorted({*message["pinged"], *users, *roles, *broadcasts}),
    }
