"""REST routes for channels, messages and threads."""

import time

from tests.standins.discord import messages
from tests.standins.discord.errors import invalid_form, rate_limited, refused, reject_problems
from tests.standins.discord.limits import thread_name_problems
from tests.standins.discord.routing import route
from tests.standins.discord.world import FORUM, TEXT, THREAD
from tests.standins.server import json_response

# Waits of 219 to 280 s are reported (discord-api-docs#7816). The window's size is assumed.
THREAD_WINDOW_SECONDS = 250
THREADS_PER_WINDOW = 50


def _shown(world, message):
    return messages.payload(world, message, world.server.message_content)


def _message(world, channel_id, message_id):
    world.visible_channel(channel_id)
    if not (message := messages.find(world, channel_id, message_id)):
        raise refused(10008)
    return message


def _writable_channel(world, channel_id):
    channel = world.visible_channel(channel_id)
    if channel["type"] == FORUM:
        raise refused(40058)
    world.require(channel, "send_messages_in_threads" if channel["type"] == THREAD else "send_messages")
    if channel.get("thread_metadata", {}).get("locked") and not world.can(channel, "manage_threads"):
        raise refused(160005)
    return channel


def _require_unarchived(world, channel_id):
    if world.channels[channel_id].get("thread_metadata", {}).get("archived"):
        raise refused(50083)


def _reply_fields(world, channel, reference):
    if not reference:
        return {}
    if not world.can(channel, "read_message_history"):
        raise refused(160002)
    if str(reference.get("channel_id") or channel["id"]) != channel["id"]:
        raise invalid_form("Cannot reply to a message in a different channel", "message_reference")
    if target := messages.find(world, channel["id"], reference["message_id"]):
        return messages.reply_fields(target)
    if reference.get("fail_if_not_exists", True):
        raise invalid_form("Unknown message", "message_reference", is_violation=False)
    return {}


@route("GET /channels/{channel_id}")
def get_channel(world, call, channel_id):
    return world.visible_channel(channel_id)


@route("PATCH /channels/{channel_id}")
def edit_thread(world, call, channel_id):
    thread = world.visible_channel(channel_id)
    if thread["type"] != THREAD:
        raise refused(50013)
    only_reopens = call.body == {"archived": False}
    is_own = thread["owner_id"] == world.server.bot_user
    if thread["thread_metadata"]["locked"] or "locked" in call.body or not (only_reopens or is_own):
        world.require(thread, "manage_threads")
    if call.body.get("archived") is not False:
        _require_unarchived(world, channel_id)
    reject_problems(thread_name_problems(name := call.body.get("name", thread["name"])))
    thread["name"] = name
    world.update_thread(thread, **{key: call.body[key] for key in ("archived", "locked") if key in call.body})
    return thread


@route("DELETE /channels/{channel_id}")
def delete_channel(world, call, channel_id):
    """Having opened a thread gives no right to delete it."""
    channel = world.visible_channel(channel_id)
    world.require(channel, "manage_threads" if channel["type"] == THREAD else "manage_channels")
    world.server.delete_channel(channel_id)
    return channel


@route("POST /channels/{channel_id}/typing")
def start_typing(world, call, channel_id):
    world.typing.append(_writable_channel(world, channel_id)["id"])


@route("GET /channels/{channel_id}/messages")
def history(world, call, channel_id):
    channel, limit = world.visible_channel(channel_id), int(call.query.get("limit", 50))
    if not 1 <= limit <= 100:
        raise invalid_form("limit must be 1 to 100", "limit")
    found = messages.in_channel(world, channel_id) if world.can(channel, "read_message_history") else []
    if "after" in call.query:
        found = [m for m in found if int(m["id"]) > int(call.query["after"])][:limit]
    elif "around" in call.query:
        middle = sum(int(m["id"]) < int(call.query["around"]) for m in found)
        found = found[max(0, middle - limit // 2) :][:limit]
    else:
        found = [m for m in found if int(m["id"]) < int(call.query.get("before", 2**64))][-limit:]
    return [_shown(world, message) for message in reversed(found)]


@route("GET /channels/{channel_id}/messages/pins")
def pins(world, call, channel_id):
    may_read = world.can(world.visible_channel(channel_id), "read_message_history")
    pinned = [m for m in messages.in_channel(world, channel_id) if m["pinned"] and may_read]
    items = [{"pinned_at": m["pinned_at"], "message": _shown(world, m)} for m in pinned]
    page, has_more = _newest(items, lambda item: item["pinned_at"], call, 50)
    return {"items": page, "has_more": has_more}


@route("GET /channels/{channel_id}/threads/archived/public")
def archived_threads(world, call, channel_id):
    if not world.can(world.visible_channel(channel_id), "read_message_history"):
        raise refused(50001)
    threads = [c for c in world.channels.values() if c["type"] == THREAD and c["parent_id"] == channel_id]
    archived = [thread for thread in threads if thread["thread_metadata"]["archived"]]
    page, has_more = _newest(
        archived, lambda thread: thread["thread_metadata"]["archive_timestamp"], call, 100
    )
    return {"threads": page, "members": [], "has_more": has_more}


def _newest(items, time_of, call, most):
    earlier = [item for item in items if time_of(item) < call.query.get("before", "9")]
    limit = min(int(call.query.get("limit", most)), most)
    return sorted(earlier, key=time_of, reverse=True)[:limit], len(earlier) > limit


@route("POST /channels/{channel_id}/messages")
def create_message(world, call, channel_id):
    channel, body = _writable_channel(world, channel_id), call.body
    nonce = None if body.get("nonce") is None else str(body["nonce"])
    fields = _reply_fields(world, channel, body.get("message_reference"))
    message = messages.draft(world, channel, world.server.bot_user, body, **fields)
    message["flags"] &= ~messages.EPHEMERAL
    messages.check(message, body)
    if body.get("enforce_nonce") and nonce in world.nonces:
        earlier, sent_at = world.nonces[nonce]
        if time.monotonic() - sent_at < world.server.limits.nonce:
            return _shown(world, earlier)
    if message["attachments"]:
        world.require(channel, "attach_files")
    if message["embeds"] and not world.can(channel, "embed_links"):
        if not message["content"]:
            raise refused(50013)
        message["embeds"] = []
    messages.publish(world, message, messages.allowed_in(body, messages.ALL_MENTIONS))
    if nonce is None:
        return _shown(world, message)
    world.nonces[nonce] = (message, time.monotonic())
    # A message that is fetched later no longer shows its nonce.
    return _shown(world, message) | {"nonce": body["nonce"]}


@route("GET /channels/{channel_id}/messages/{message_id}")
def get_message(world, call, channel_id, message_id):
    if not world.can(world.visible_channel(channel_id), "read_message_history"):
        raise refused(50001)
    return _shown(world, _message(world, channel_id, message_id))


@route("PATCH /channels/{channel_id}/messages/{message_id}")
def edit_message(world, call, channel_id, message_id):
    message = _message(world, channel_id, message_id)
    if message["author"]["id"] != world.server.bot_user:
        raise refused(50005)
    _require_unarchived(world, channel_id)
    return _shown(world, messages.edit(world, message, call.body, messages.ALL_MENTIONS))


@route("DELETE /channels/{channel_id}/messages/{message_id}")
def delete_message(world, call, channel_id, message_id):
    message = _message(world, channel_id, message_id)
    if message["author"]["id"] != world.server.bot_user:
        world.require(world.channels[channel_id], "manage_messages")
    messages.delete(world, message)


@route("PUT /channels/{channel_id}/messages/{message_id}/reactions/{emoji_name}/@me")
@route("DELETE /channels/{channel_id}/messages/{message_id}/reactions/{emoji_name}/@me")
def react(world, call, channel_id, message_id, emoji_name):
    message = _message(world, channel_id, message_id)
    _require_unarchived(world, channel_id)
    reactions = [r for r in message.get("reactions", []) if r["emoji"]["name"] != emoji_name]
    if call.method == "PUT":
        world.require(world.channels[channel_id], "add_reactions")
        reactions.append({"emoji": {"id": None, "name": emoji_name}, "count": 1, "me": True})
    message["reactions"] = reactions


@route("POST /channels/{channel_id}/messages/{message_id}/threads")
def thread_from_message(world, call, channel_id, message_id):
    # A limit comes before any look at the request, so it hides that the thread exists.
    if not (left := world.server.threads_left.get(channel_id, THREADS_PER_WINDOW)):
        return rate_limited(THREAD_WINDOW_SECONDS)
    reject_problems(thread_name_problems(call.body.get("name")))
    channel = world.visible_channel(channel_id)
    if channel["type"] != TEXT:
        raise refused(50024)
    world.require(channel, "create_public_threads")
    _message(world, channel_id, message_id)
    if message_id in world.channels:
        raise refused(160004)
    thread = world.add_thread(channel, call.body["name"], world.server.bot_user, message_id)
    if channel_id in world.server.threads_left:
        world.server.threads_left[channel_id] = left - 1
    window = {"Limit": THREADS_PER_WINDOW, "Remaining": left - 1, "Reset-After": THREAD_WINDOW_SECONDS}
    return json_response(
        thread, headers={f"X-RateLimit-{name}": str(value) for name, value in window.items()}
    )


@route("POST /channels/{channel_id}/threads")
def thread_without_message(world, call, channel_id):
    reject_problems(thread_name_problems(call.body.get("name")))
    channel, bot = world.visible_channel(channel_id), world.server.bot_user
    if channel["type"] not in (TEXT, FORUM):
        raise refused(50024)
    if channel["type"] == TEXT:
        if call.body.get("type") != THREAD:
            raise refused(50013)  # The default is a private thread, which the bot may not create.
        world.require(channel, "create_public_threads")
        return world.add_thread(channel, call.body["name"], bot)
    world.require(channel, "send_messages")
    body = call.body.get("message") or {}
    first = messages.draft(world, channel, bot, body)
    messages.check(first, body)
    thread = world.add_thread(channel, call.body["name"], bot, first["id"])
    first["channel_id"] = thread["id"]
    messages.publish(world, first, messages.allowed_in(body, messages.ALL_MENTIONS))
    return thread | {"message": _shown(world, first)}


@route("PUT /channels/{channel_id}/thread-members/@me")
def join_thread(world, call, channel_id):
    if world.visible_channel(channel_id)["type"] != THREAD:
        raise refused(50024)
    _require_unarchived(world, channel_id)
