"""The state of one workspace, and the events that changing it sends to the app."""

import copy
import itertools
import time
import uuid
from dataclasses import dataclass
from urllib.parse import quote

from tests.standins.slack.delivery import Delivery
from tests.standins.uploads import as_upload

APP_ID = "A0000000001"
BOT_ID = "B0000000001"
OTHER_TEAM = "T0000OUTSIDE"
# Kept with a message for tests to inspect, though Slack doesn't send them back.
UNSENT_FIELDS = ("channel", "unfurl_links", "unfurl_media", "link_names", "parse", "recipient")


@dataclass
class ResponseUrl:
    user: str
    channel: str
    source: dict | None
    issued_at: float
    uses: int = 0


def on_the_wire(message):
    return copy.deepcopy({key: value for key, value in message.items() if key not in UNSENT_FIELDS})


def with_ids(blocks):
    """Slack gives ids to the blocks and elements that came without."""
    blocks = copy.deepcopy(blocks)
    for block in blocks:
        block.setdefault("block_id", uuid.uuid4().hex[:5])
        elements = block["elements"] if block["type"] in ("actions", "context_actions") else []
        for element in filter(None, [*elements, block.get("element"), block.get("accessory")]):
            element.setdefault("action_id", uuid.uuid4().hex[:5])
    return blocks


class Workspace:
    def __init__(self, server):
        self.server = server
        self.channel_members = {}
        self.uploads = {}
        self.users = {}
        self.usergroups = {}
        self.channels = {}
        self.messages = {}
        self.ephemerals = []
        self.files = {}
        self.views = {}
        self.shared_in = {}  # a file's channel
        self.triggers = {}
        self.response_urls = {}
        self._numbers = itertools.count(1)
        self._last_microsecond = 0

    def new_id(self, prefix):
        return f"{prefix}{next(self._numbers):010d}"

    def new_ts(self):
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        return "{}.{:06d}".format(*divmod(self._last_microsecond, 10**6))

    def add_user(self, name, admin=False, owner=False, guest=False, stranger=False, bot=False):
        user_id = self.new_id("U")
        self.users[user_id] = {
            "id": user_id,
            "team_id": OTHER_TEAM if stranger else self.server.team_id,
            "name": name,
            "profile": {"display_name": name, "real_name": name},
            "deleted": False,
            "is_bot": bot,
            "is_admin": admin or owner,
            "is_owner": owner,
            "is_primary_owner": owner,
            "is_restricted": guest,
            "is_ultra_restricted": False,
            **({"is_stranger": True} if stranger else {}),
        }
        return user_id

    def add_channel(self, name, private=False, bot=True, shared=False, members=()):
        channel_id = self.new_id("C")
        self.channel_members[channel_id] = list(members)
        self.channels[channel_id] = {
            "id": channel_id,
            "name": name,
            "is_channel": True,
            "is_im": False,
            "is_mpim": False,
            "is_private": private,
            "is_member": bot,
            "is_archived": False,
            "is_shared": shared,
            "is_ext_shared": shared,
        }
        return channel_id

    def dm(self, user):
        channel_id = f"D{user[1:]}"
        self.channels.setdefault(
            channel_id, {"id": channel_id, "is_im": True, "is_archived": False, "user": user}
        )
        return channel_id

    def group_message(self, users):
        """The same people always get the same conversation."""
        members = sorted(users)
        channel_id = next((c["id"] for c in self.channels.values() if c.get("members") == members), None)
        if channel_id is None:
            channel_id = self.add_channel("mpdm", private=True)
            self.channels[channel_id] |= {"is_channel": False, "is_mpim": True, "members": members}
        return channel_id

    def kind_of(self, channel_id):
        """The word that Slack's scopes and event subscriptions use for this channel."""
        channel = self.channels[channel_id]
        if channel.get("is_mpim"):
            return "mpim"
        return "im" if channel["is_im"] else "groups" if channel["is_private"] else "channels"

    def has_bot(self, channel_id):
        return self.channels[channel_id].get("is_member", True)

    def add_file(self, file, user):
        name, content, content_type = as_upload(file)
        file_id = self.new_id("F")
        folder = f"{self.server.url}/files-pri/{self.server.team_id}-{file_id}"
        info = {
            "id": file_id,
            "name": name,
            "title": name,
            "user": user,
            "mimetype": content_type,
            "filetype": name.rpartition(".")[2].lower(),
            "size": len(content),
            "mode": "hosted",
            "is_external": False,
            "file_access": "visible",
            "url_private": f"{folder}/{quote(name, safe='')}",
            "url_private_download": f"{folder}/download/{quote(name, safe='')}",
        }
        self.files[file_id] = (info, content)
        return info

    def shows_file(self, file_id):
        return file_id not in self.shared_in or self.has_bot(self.shared_in[file_id])

    def new_trigger(self, user):
        trigger_id = f"{self.new_ts()}.{uuid.uuid4().hex}"
        self.triggers[trigger_id] = {"user": user, "issued_at": time.monotonic(), "used": False}
        return trigger_id

    def new_response_url(self, user, channel, source=None):
        key = uuid.uuid4().hex
        self.response_urls[key] = ResponseUrl(user, channel, source, time.monotonic())
        return f"{self.server.url}/response/{key}"

    def find(self, channel, ts):
        return self.messages.get((channel, ts))

    def top_level(self, channel):
        return [
            message
            for message in self.messages.values()
            if message["channel"] == channel
            and (message.get("thread_ts", message["ts"]) == message["ts"] or "root" in message)
        ]

    def thread(self, channel, root_ts):
        return [
            message
            for message in self.messages.values()
            if message["channel"] == channel and message.get("thread_ts", message["ts"]) == root_ts
        ]

    def post(self, channel, fields, thread_ts=None, broadcast=False):
        message = {"type": "message", "channel": channel, "ts": self.new_ts(), **fields}
        # A reply to a message that is gone lands in the channel.
        if parent := self.find(channel, thread_ts):
            root = self.find(channel, parent.get("thread_ts")) or parent
            root |= {
                "thread_ts": root.get("thread_ts", root["ts"]),
                "reply_count": root.get("reply_count", 0) + 1,
            }
            message |= {"thread_ts": root["thread_ts"], "parent_user_id": root.get("user")}
            if broadcast:
                message |= {"subtype": "thread_broadcast", "root": on_the_wire(root)}
        self.messages[channel, message["ts"]] = message
        self._announce_mention(message)
        self._announce_message(channel, on_the_wire(message))
        return message

    def post_as_bot(self, channel, content, thread_ts=None, broadcast=False):
        author = {
            "user": self.server.bot_user,
            "bot_id": BOT_ID,
            "app_id": APP_ID,
            "team": self.server.team_id,
        }
        return self.post(channel, {**author, **content}, thread_ts, broadcast)

    def post_ephemeral(self, channel, user, content, thread_ts=None):
        message = {"type": "message", "channel": channel, "ts": self.new_ts(), **content}
        message |= {
            "is_ephemeral": True,
            "recipient": user,
            **({"thread_ts": thread_ts} if thread_ts else {}),
        }
        self.ephemerals.append(message)
        return message

    def change(self, message, content):
        previous = on_the_wire(message)
        if "blocks" not in content:
            message.pop("blocks", None)
        message |= content
        if message.get("is_ephemeral"):
            return
        message["edited"] = {"user": message.get("user"), "ts": self.new_ts()}
        self._announce_mention(message)
        changed = {
            "subtype": "message_changed",
            "message": on_the_wire(message),
            "previous_message": previous,
        }
        self._announce_message(message["channel"], {"hidden": True, "ts": self.new_ts(), **changed})

    def remove(self, message):
        if message.get("is_ephemeral"):
            self.ephemerals = [other for other in self.ephemerals if other is not message]
        elif self.thread(message["channel"], message["ts"])[1:] and message.get("subtype") != "tombstone":
            # The first message of a thread that has replies stays, without its words.
            previous = on_the_wire(message)
            message.pop("blocks", None)
            message.pop("pinned_to", None)
            message |= {"subtype": "tombstone", "text": "This message was deleted.", "user": "USLACKBOT"}
            changed = {"message": on_the_wire(message), "previous_message": previous, "hidden": True}
            self._announce_message(
                message["channel"], {"subtype": "message_changed", "ts": self.new_ts(), **changed}
            )
        elif self.messages.pop((message["channel"], message["ts"]), None):
            deleted = {"deleted_ts": message["ts"], "previous_message": on_the_wire(message), "hidden": True}
            self._announce_message(
                message["channel"], {"subtype": "message_deleted", "ts": self.new_ts(), **deleted}
            )

    def set_pinned(self, message, pinned):
        channel = message["channel"]
        message["pinned_to"] = [channel] * pinned
        name = "pin_added" if pinned else "pin_removed"
        item = {"type": "message", "channel": channel, "message": on_the_wire(message)}
        event = {"type": name, "user": self.server.admin, "channel_id": channel, "item": item}
        self.announce(name, "pins:read", channel, event)

    def write_canvas(self, channel, title, markdown):
        """No event tells of it."""
        same = (i for i, _ in self.files.values() if (i["title"], i.get("channels")) == (title, [channel]))
        info = next(same, None) or self.add_file((title, b""), self.server.admin)
        link = f"{self.server.url}/docs/{self.server.team_id}/{info['id']}"
        info.setdefault("created", int(time.time()))
        info |= {"filetype": "quip", "channels": [channel], "permalink": link, "updated": int(time.time())}
        info |= {"mimetype": "application/vnd.slack-docs", "mode": "quip", "name": title.replace(" ", "_")}
        self.files[info["id"]] = (info, markdown.encode())
        return info

    def show_view(self, view, user, view_id=None):
        view_id = view_id or self.new_id("V")
        shown = {"private_metadata": "", "callback_id": "", **view, "blocks": with_ids(view["blocks"])}
        shown |= {
            "id": view_id,
            "team_id": self.server.team_id,
            "hash": self.new_ts(),
            "state": {"values": {}},
        }
        self.views[view_id] = (user, shown)
        return shown

    def _announce_mention(self, message):
        channel = message["channel"]
        if f"<@{self.server.bot_user}>" in message.get("text", "") and self.kind_of(channel) != "im":
            event = on_the_wire(message) | {"type": "app_mention"}
            if event.get("subtype") == "file_share":
                del event["subtype"]
            self.announce("app_mention", "app_mentions:read", channel, event)

    def _announce_message(self, channel, event):
        kind = self.kind_of(channel)
        event |= {"type": "message", "channel_type": kind.removesuffix("s")}
        self.announce(f"message.{kind}", f"{kind}:history", channel, event)

    def announce(self, subscription, scope, channel, event):
        server = self.server
        if (
            subscription not in server.subscriptions
            or scope not in server.scopes
            or (channel and not self.has_bot(channel))
        ):
            return
        where = {} if "channel_id" in event or not channel else {"channel": channel}
        installation = {"team_id": server.team_id, "user_id": server.bot_user, "is_bot": True}
        payload = {
            "type": "event_callback",
            "team_id": server.team_id,
            "context_team_id": server.team_id,
            "api_app_id": APP_ID,
            "event": {"type": subscription, **event, **where, "event_ts": event.get("ts") or self.new_ts()},
            "event_id": self.new_id("Ev"),
            "event_time": int(time.time()),
            "authorizations": [{**installation, "enterprise_id": None, "is_enterprise_install": False}],
            "is_ext_shared_channel": self.channels.get(channel, {}).get("is_ext_shared", False),
        }
        server.courier.send(Delivery("events_api", payload))
