"""The Web API methods. Each takes the workspace and the request's arguments."""

import json
import time

from tests.standins.slack.blocks import view_problems
from tests.standins.slack.content import MAX_UPDATED_TEXT, content_of, flag, structured
from tests.standins.slack.errors import malformed, refused
from tests.standins.slack.workspace import BOT_ID, on_the_wire

METHODS = {}


def method(name, scope=None, required=()):
    def register(handler):
        def checked(workspace, arguments):
            if scope:
                _require_scope(workspace, scope)
            if missing := [key for key in required if arguments.get(key) is None]:
                raise malformed("invalid_arguments", f"missing required field: {', '.join(missing)}")
            if floats := [key for key in ("ts", "thread_ts") if isinstance(arguments.get(key), float)]:
                raise malformed("invalid_arguments", f"{floats[0]} must be a string")
            return handler(workspace, arguments)

        METHODS[name] = checked
        return handler

    return register


def _require_scope(workspace, scope):
    if scope not in workspace.server.scopes:
        raise refused("missing_scope", needed=scope, provided=",".join(sorted(workspace.server.scopes)))


def _visible_channel(workspace, channel_id):
    channel = workspace.channels.get(channel_id)
    if not channel or (channel.get("is_private") and not workspace.has_bot(channel_id)):
        raise refused("channel_not_found")
    return channel_id


def _writable_channel(workspace, channel_id):
    channel_id = workspace.dm(channel_id) if channel_id in workspace.users else channel_id
    _visible_channel(workspace, channel_id)
    if not workspace.has_bot(channel_id) and "chat:write.public" not in workspace.server.scopes:
        raise refused("not_in_channel")
    if workspace.channels[channel_id]["is_archived"]:
        raise refused("is_archived")
    return channel_id


def _readable_channel(workspace, channel_id):
    _require_scope(workspace, f"{workspace.kind_of(_visible_channel(workspace, channel_id))}:history")
    if not workspace.has_bot(channel_id):
        raise refused("not_in_channel")
    return channel_id


def _message(workspace, channel, ts, error="message_not_found"):
    if not (message := workspace.find(_visible_channel(workspace, channel), ts)):
        raise refused(error)
    return message


def _own_message(workspace, arguments, error):
    message = _message(workspace, arguments["channel"], arguments["ts"])
    if message.get("bot_id") != BOT_ID:
        raise refused(error)
    return message


@method("auth.test")
def auth_test(workspace, arguments):
    server = workspace.server
    team = {"url": f"{server.url}/", "team": "workspace", "team_id": server.team_id}
    return {
        **team,
        "user": "footnote",
        "user_id": server.bot_user,
        "bot_id": BOT_ID,
        "is_enterprise_install": False,
    }


@method("apps.connections.open")
def open_connection(workspace, arguments):
    return {"url": workspace.server.courier.new_socket_url()}


@method("chat.postMessage", "chat:write", ["channel"])
def post_message(workspace, arguments):
    channel = _writable_channel(workspace, arguments["channel"])
    broadcast = flag(arguments.get("reply_broadcast"))
    message = workspace.post_as_bot(channel, content_of(arguments), arguments.get("thread_ts"), broadcast)
    return {"channel": channel, "ts": message["ts"], "message": on_the_wire(message)}


@method("chat.postEphemeral", "chat:write", ["channel", "user"])
def post_ephemeral(workspace, arguments):
    channel = _writable_channel(workspace, arguments["channel"])
    if arguments["user"] not in workspace.users:
        raise refused("user_not_in_channel")
    content = content_of(arguments)
    message = workspace.post_ephemeral(channel, arguments["user"], content, arguments.get("thread_ts"))
    return {"message_ts": message["ts"]}


@method("chat.update", "chat:write", ["channel", "ts"])
def update_message(workspace, arguments):
    message = _own_message(workspace, arguments, "cant_update_message")
    workspace.change(message, content_of(arguments, MAX_UPDATED_TEXT))
    place = {"channel": message["channel"], "ts": message["ts"]}
    return {**place, "text": message["text"], "message": on_the_wire(message)}


@method("chat.delete", "chat:write", ["channel", "ts"])
def delete_message(workspace, arguments):
    workspace.remove(_own_message(workspace, arguments, "cant_delete_message"))
    return {"channel": arguments["channel"], "ts": arguments["ts"]}


@method("chat.getPermalink", required=["channel", "message_ts"])
def permalink(workspace, arguments):
    message = _message(workspace, arguments["channel"], arguments["message_ts"])
    link = f"{workspace.server.url}/archives/{message['channel']}/p{message['ts'].replace('.', '')}"
    return {"channel": message["channel"], "permalink": link}


@method("conversations.history", required=["channel"])
def history(workspace, arguments):
    messages = workspace.top_level(_readable_channel(workspace, arguments["channel"]))
    return _page(workspace, _in_range(messages, arguments)[::-1], arguments)


@method("conversations.replies", required=["channel", "ts"])
def replies(workspace, arguments):
    channel = _readable_channel(workspace, arguments["channel"])
    first = _message(workspace, channel, arguments["ts"], "thread_not_found")
    # The message that was asked for comes first, whatever the range.
    return _page(
        workspace, [first, *_in_range(workspace.thread(channel, first["ts"])[1:], arguments)], arguments
    )


def _in_range(messages, arguments):
    oldest, latest = float(arguments.get("oldest") or 0), float(arguments.get("latest") or "inf")
    bounds = (oldest, latest) if flag(arguments.get("inclusive")) else ()
    return [m for m in messages if oldest < float(m["ts"]) < latest or float(m["ts"]) in bounds]


def _page(workspace, messages, arguments):
    stamps = [message["ts"] for message in messages]
    cursor = arguments.get("cursor")
    if cursor and cursor not in stamps:
        raise refused("invalid_cursor")
    start = stamps.index(cursor) if cursor else 0
    end = start + min(int(arguments.get("limit") or 100), workspace.server.limits.page_size)
    page = [on_the_wire(message) for message in messages[start:end]]
    if not flag(arguments.get("include_all_metadata")):
        for message in page:
            message.get("metadata", {}).pop("event_payload", None)
    has_more = end < len(messages)
    return {
        "messages": page,
        "has_more": has_more,
        "response_metadata": {"next_cursor": stamps[end] if has_more else ""},
    }


@method("pins.list", "pins:read", ["channel"])
def list_pins(workspace, arguments):
    channel = _visible_channel(workspace, arguments["channel"])
    if not workspace.has_bot(channel):
        raise refused("not_in_channel")
    pinned = [m for m in workspace.messages.values() if channel in m.get("pinned_to", ())]
    return {"items": [{"type": "message", "channel": channel, "message": on_the_wire(m)} for m in pinned]}


@method("files.list", "files:read")
def list_files(workspace, arguments):
    channel, page = _visible_channel(workspace, arguments["channel"]), int(arguments.get("page") or 1)
    files = [info for info, _ in workspace.files.values() if channel in info.get("channels", ())]
    files = [info for info in files if arguments.get("types") != "canvas" or info["filetype"] == "quip"]
    size = min(100, workspace.server.limits.page_size)
    paging = {"count": size, "total": len(files), "page": page, "pages": -(-len(files) // size)}
    return {"files": files[(page - 1) * size : page * size], "paging": paging}


@method("canvases.getContent", "canvases:read", ["canvas_id"])
def canvas_content(workspace, arguments):
    if arguments["canvas_id"] not in workspace.files:
        raise refused("canvas_not_found")
    return {"content": workspace.files[arguments["canvas_id"]][1].decode()}


@method("conversations.members", required=["channel"])
def channel_members(workspace, arguments):
    channel = _visible_channel(workspace, arguments["channel"])
    _require_scope(workspace, f"{workspace.kind_of(channel)}:read")
    return {"members": workspace.channel_members[channel], "response_metadata": {"next_cursor": ""}}


@method("conversations.info", required=["channel"])
def channel_info(workspace, arguments):
    channel = _visible_channel(workspace, arguments["channel"])
    _require_scope(workspace, f"{workspace.kind_of(channel)}:read")
    return {"channel": workspace.channels[channel]}


@method("conversations.list", "channels:read")
def list_channels(workspace, arguments):
    kinds = {"channels"}
    if "private_channel" in arguments.get("types", ""):
        _require_scope(workspace, "groups:read")
        kinds.add("groups")
    listed = [
        channel
        for channel in workspace.channels.values()
        if workspace.kind_of(channel["id"]) in kinds and (channel["is_member"] or not channel["is_private"])
    ]
    start = int(arguments.get("cursor") or 0)
    end = start + min(int(arguments.get("limit") or 100), workspace.server.limits.page_size)
    cursor = str(end) if listed[end:] else ""
    return {"channels": listed[start:end], "response_metadata": {"next_cursor": cursor}}


@method("conversations.open", required=["users"])
def open_conversation(workspace, arguments):
    users = arguments["users"].split(",")
    _require_scope(workspace, "mpim:write" if users[1:] else "im:write")
    if len(users) > 8:
        raise malformed("too_many_users", "a group takes up to 8 users")
    if not workspace.users.keys() >= set(users):
        raise refused("user_not_found")
    return {"channel": {"id": workspace.group_message(users) if users[1:] else workspace.dm(users[0])}}


@method("users.info", "users:read", ["user"])
def user_info(workspace, arguments):
    if arguments["user"] not in workspace.users:
        raise refused("user_not_found")
    return {"user": workspace.users[arguments["user"]]}


@method("usergroups.users.list", "usergroups:read", ["usergroup"])
def usergroup_members(workspace, arguments):
    if arguments["usergroup"] not in workspace.usergroups:
        raise refused("no_such_subteam")
    return {"users": workspace.usergroups[arguments["usergroup"]]}


@method("files.info", "files:read", ["file"])
def file_info(workspace, arguments):
    if arguments["file"] not in workspace.files:
        raise refused("file_not_found")
    if not workspace.shows_file(arguments["file"]):
        raise refused("not_visible")
    return {"file": workspace.files[arguments["file"]][0]}


@method("files.delete", "files:write", ["file"])
def delete_file(workspace, arguments):
    if arguments["file"] not in workspace.files:
        raise refused("file_not_found")
    info, _ = workspace.files.pop(arguments["file"])
    # The message that shared it stays.
    info.clear()
    info |= {"id": arguments["file"], "mode": "tombstone"}
    return {}


@method("files.getUploadURLExternal", "files:write", ["filename", "length"])
def start_upload(workspace, arguments):
    workspace.uploads[file_id := workspace.new_id("F")] = [arguments["filename"], int(arguments["length"])]
    return {"file_id": file_id, "upload_url": f"{workspace.server.url}/upload/{file_id}"}


@method("files.completeUploadExternal", "files:write", ["files"])
def complete_upload(workspace, arguments):
    files = []
    for file in json.loads(arguments["files"]):
        name, length, *content = workspace.uploads.pop(file["id"])
        if list(map(len, content)) != [length]:
            raise malformed("file_upload_not_found", "the file's bytes were not sent, or had another length")
        files.append(workspace.add_file((name, *content), workspace.server.bot_user))
    channel = _writable_channel(workspace, arguments["channel_id"])
    workspace.post_as_bot(channel, {"text": arguments.get("initial_comment", ""), "files": files})
    return {"files": files}


def checked_view(workspace, view):
    if problems := list(view_problems(view)):
        raise malformed("invalid_arguments", "; ".join(problems))
    if any(block.get("element", {}).get("type") == "file_input" for block in view["blocks"]):
        _require_scope(workspace, "files:read")
    return view


@method("views.open", required=["trigger_id", "view"])
def open_view(workspace, arguments):
    view = checked_view(workspace, structured(arguments, "view"))
    if not (trigger := workspace.triggers.get(arguments["trigger_id"])):
        raise malformed("invalid_trigger_id", "no such trigger_id")
    if trigger["used"]:
        raise malformed("exchanged_trigger_id", "the trigger_id was already used")
    if (age := time.monotonic() - trigger["issued_at"]) > workspace.server.limits.trigger:
        raise malformed("expired_trigger_id", f"the trigger_id is {age:.1f} s old")
    trigger["used"] = True
    return {"view": workspace.show_view(view, trigger["user"])}


@method("views.update", required=["view_id", "view"])
def update_view(workspace, arguments):
    view = checked_view(workspace, structured(arguments, "view"))
    if arguments["view_id"] not in workspace.views:
        raise refused("not_found")
    user, current = workspace.views[arguments["view_id"]]
    if arguments.get("hash", current["hash"]) != current["hash"]:
        raise refused("hash_conflict")
    return {"view": workspace.show_view(view, user, current["id"])}


@method("reactions.add", "reactions:write", ["channel", "timestamp", "name"])
def add_reaction(workspace, arguments):
    reactions = _message(workspace, arguments["channel"], arguments["timestamp"]).setdefault("reactions", [])
    if any(reaction["name"] == arguments["name"] for reaction in reactions):
        raise refused("already_reacted")
    reactions.append({"name": arguments["name"], "users": [workspace.server.bot_user], "count": 1})
    return {}


@method("reactions.remove", "reactions:write", ["channel", "timestamp", "name"])
def remove_reaction(workspace, arguments):
    message = _message(workspace, arguments["channel"], arguments["timestamp"])
    kept = [reaction for reaction in message.get("reactions", []) if reaction["name"] != arguments["name"]]
    if kept == message.get("reactions", []):
        raise refused("no_reaction")
    message["reactions"] = kept
    return {}
