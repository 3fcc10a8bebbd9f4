"""Users, guilds, channels and threads, and the events that changing them sends to the bot."""

import copy
import time
from datetime import UTC, datetime
from typing import NamedTuple

from tests.standins.discord import permissions
from tests.standins.discord.attachments import Attachments
from tests.standins.discord.errors import refused
from tests.standins.discord.gateway import GUILDS, Gateway

TEXT, DM, THREAD, FORUM = 0, 1, 11, 15
EPOCH_MILLISECONDS = 1_420_070_400_000


class Guild(NamedTuple):
    id: str
    general: str
    forum: str
    bot_role: str
    admin_role: str


def now():
    return datetime.now(UTC).isoformat()


class World:
    def __init__(self, server):
        self.server = server
        self.gateway = Gateway(server, self)
        self.attachments = Attachments(server, self.new_id)
        self.users = {}
        self.guilds = {}
        self.channels = {}
        self.messages = {}
        self.nonces = {}
        self.commands = {}
        self.interactions = {}
        self.syncs = []
        self.typing = []
        self._last_id = 0

    def new_id(self):
        self._last_id = max(self._last_id + 1, (time.time_ns() // 10**6 - EPOCH_MILLISECONDS) << 22)
        return str(self._last_id)

    def announce(self, name, guild_id, data):
        self.gateway.dispatch(name, guild_id, GUILDS, lambda session: copy.deepcopy(data))

    def add_user(self, name, bot=False):
        user_id = self.new_id()
        profile = {"username": name, "global_name": None, "discriminator": "0", "avatar": None}
        self.users[user_id] = {"id": user_id, **profile, **({"bot": True} if bot else {})}
        return user_id

    def add_guild(self, name):
        server = self.server
        # Shards go by an id's milliseconds, so this puts consecutive guilds on consecutive shards.
        guild_id = str((10**11 + len(self.guilds)) << 22)
        self.guilds[guild_id] = {"id": guild_id, "name": name, "owner_id": server.owner, "roles": {}}
        self.add_role(guild_id, "@everyone", permissions.ORDINARY, id=guild_id, position=0)
        bot_role = self.add_role(guild_id, "Footnote", 0, managed=True, tags={"bot_id": server.bot_user})
        admin_role = self.add_role(guild_id, "admins", permissions.bits("manage_guild"))
        ordinary = {user: [] for user in (server.owner, server.member, server.other_bot)}
        self.guilds[guild_id]["members"] = {
            **ordinary,
            server.bot_user: [bot_role],
            server.admin: [admin_role],
        }
        general, forum = (
            self.add_channel(guild_id, "general", TEXT),
            self.add_channel(guild_id, "help", FORUM),
        )
        self.announce("GUILD_CREATE", guild_id, self.full_guild(guild_id))
        return Guild(guild_id, general, forum, bot_role, admin_role)

    def add_role(self, guild_id, name, granted, **fields):
        role = {"id": self.new_id(), "name": name, "permissions": str(granted), "position": 1, **fields}
        self.guilds[guild_id]["roles"][role["id"]] = role
        return role["id"]

    def add_channel(self, guild_id, name, kind):
        channel = {"id": self.new_id(), "guild_id": guild_id, "name": name, "type": kind, "position": 0}
        self.channels[channel["id"]] = channel | {"permission_overwrites": [], "last_message_id": None}
        return channel["id"]

    def dm(self, user):
        recipients = [self.users[user]]
        channel = next((c for c in self.channels.values() if c.get("recipients") == recipients), None)
        channel = channel or {
            "id": self.new_id(),
            "type": DM,
            "recipients": recipients,
            "last_message_id": None,
        }
        return self.channels.setdefault(channel["id"], channel)

    def add_thread(self, parent, name, owner, thread_id=None):
        metadata = {
            "archived": False,
            "locked": False,
            "auto_archive_duration": 1440,
            "archive_timestamp": now(),
        }
        thread = {
            "id": thread_id or self.new_id(),
            "type": THREAD,
            "guild_id": parent["guild_id"],
            "parent_id": parent["id"],
            "owner_id": owner,
            "name": name,
            "last_message_id": None,
            "message_count": 0,
            "member_count": 1,
            "thread_metadata": metadata | {"create_timestamp": now()},
        }
        self.channels[thread["id"]] = thread
        if parent["type"] == FORUM:
            parent["last_message_id"] = thread["id"]
        self.announce_channel("THREAD_CREATE", thread | {"newly_created": True})
        return thread

    def update_thread(self, thread, **metadata):
        thread["thread_metadata"].update(
            metadata, **({"archive_timestamp": now()} if "archived" in metadata else {})
        )
        self.announce_channel("THREAD_UPDATE", thread)

    def announce_channel(self, name, channel):
        if channel["type"] != THREAD or self.can(channel, "view_channel"):
            self.announce(name, channel["guild_id"], channel)

    def permissions_of(self, user, channel):
        if channel["type"] == DM:
            return permissions.ORDINARY
        governing = self.channels[channel["parent_id"]] if channel["type"] == THREAD else channel
        return permissions.in_channel(self.guilds[channel["guild_id"]], governing, user)

    def can(self, channel, permission, user=None):
        return bool(self.permissions_of(user or self.server.bot_user, channel) & permissions.bits(permission))

    def require(self, channel, permission):
        if not self.can(channel, permission):
            raise refused(50013)

    def visible_channel(self, channel_id):
        if channel_id not in self.channels:
            raise refused(10003)
        if not self.can(self.channels[channel_id], "view_channel"):
            raise refused(50001)
        return self.channels[channel_id]

    def active_threads(self, guild_id):
        return [
            channel
            for channel in self.channels.values()
            if channel["type"] == THREAD
            and channel["guild_id"] == guild_id
            and not channel["thread_metadata"]["archived"]
            and self.can(channel, "view_channel")
        ]

    def guild_channels(self, guild_id):
        return [c for c in self.channels.values() if c.get("guild_id") == guild_id and c["type"] != THREAD]

    def member(self, guild_id, user):
        roles = list(self.guilds[guild_id]["members"][user])
        joined = {"joined_at": "2026-01-01T00:00:00+00:00", "flags": 0, "deaf": False, "mute": False}
        return {"user": self.users[user], "roles": roles, **joined}

    def guild(self, guild_id):
        guild = self.guilds[guild_id]
        described = {key: guild[key] for key in ("id", "name", "owner_id")}
        return described | {"roles": list(guild["roles"].values()), "features": [], "icon": None}

    def full_guild(self, guild_id):
        """Without the privileged members intent, the only member listed is the bot."""
        contents = {
            "member_count": len(self.guilds[guild_id]["members"]),
            "members": [self.member(guild_id, self.server.bot_user)],
            "channels": self.guild_channels(guild_id),
            "threads": self.active_threads(guild_id),
        }
        return copy.deepcopy(self.guild(guild_id) | contents)
