"""The Discord stand-in's set-up and gateway controls. The package's docstring describes the API."""

import base64
import contextlib
from dataclasses import dataclass
from unittest import mock

import yarl

# Importing the route modules registers their handlers.
from tests.standins.discord import (  # noqa: F401
    account_routes,
    channel_routes,
    interaction_routes,
    messages,
    permissions,
    routing,
)
from tests.standins.discord.errors import rate_limited
from tests.standins.discord.gateway import INVALID_SESSION, RECONNECT
from tests.standins.discord.users import UserSide
from tests.standins.discord.world import FORUM, TEXT, THREAD, World
from tests.standins.server import StandIn, json_response, snapshot
from tests.standins.waiting import DEFAULT_TIMEOUT

MESSAGE_CONTENT_FLAG = 1 << 19


@dataclass
class Limits:
    """Discord's own values, in seconds. It promises "a few minutes" for a nonce."""

    response: float = 3
    token: float = 15 * 60
    nonce: float = 2 * 60
    attachment: float = 24 * 60 * 60


class DiscordStandIn(UserSide, StandIn):
    def __init__(self, message_content=True, shards=1, **limits):
        super().__init__()
        self.message_content = message_content
        self.shards = shards
        self.limits = Limits(**limits)
        self._world = world = World(self)
        self._gateway = world.gateway
        self._listed_guilds = []
        self.threads_left = {}
        self.bot_user = self.application_id = world.add_user("Footnote", bot=True)
        self.token = f"{base64.b64encode(self.bot_user.encode()).decode().rstrip('=')}.stand.in"
        self.other_bot = world.add_user("otherbot", bot=True)
        self.owner, self.admin, self.member = map(world.add_user, ("owner", "admin", "member"))
        self.guild = self.add_guild("Study group")
        self.general, self.forum = self.guild.general, self.guild.forum
        self.mention, self.role_mention = f"<@{self.bot_user}>", f"<@&{self.guild.bot_role}>"

    # Set-up

    @property
    def api_url(self):
        return self.url + routing.API_PREFIX

    @property
    def gateway_url(self):
        return f"{self.url.replace('http', 'ws')}/"

    @property
    def env(self):
        return {
            "DISCORD_TOKEN": self.token,
            "DISCORD_API_URL": self.api_url,
            "DISCORD_GATEWAY_URL": self.gateway_url,
            "DISCORD_GUILD_IDS": ",".join(self._listed_guilds),
        }

    @property
    def application_flags(self):
        return MESSAGE_CONTENT_FLAG if self.message_content else 0

    @contextlib.contextmanager
    def redirect_library(self):
        with (
            mock.patch("discord.http.Route.BASE", self.api_url),
            mock.patch("discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY", yarl.URL(self.gateway_url)),
        ):
            yield

    @snapshot
    def add_guild(self, name, listed=True):
        """`listed` says whether DISCORD_GUILD_IDS names it."""
        guild = self._world.add_guild(name)
        if listed:
            self._listed_guilds.append(guild.id)
        return guild

    @snapshot
    def add_user(self, name, *, guild=None, roles=()):
        self.set_roles(user := self._world.add_user(name), roles, guild=guild)
        return user

    @snapshot
    def set_roles(self, user, roles, *, guild=None):
        self._world.guilds[(guild or self.guild).id]["members"][user] = list(roles)

    @snapshot
    def add_role(self, name, *granted, guild=None):
        world, guild_id = self._world, (guild or self.guild).id
        role = world.add_role(guild_id, name, permissions.bits(*granted))
        created = {"guild_id": guild_id, "role": world.guilds[guild_id]["roles"][role]}
        world.announce("GUILD_ROLE_CREATE", guild_id, created)
        return role

    @snapshot
    def add_channel(self, name, *, guild=None, forum=False):
        channel = self._world.add_channel((guild or self.guild).id, name, FORUM if forum else TEXT)
        self._world.announce_channel("CHANNEL_CREATE", self._place(channel))
        return channel

    @snapshot
    def add_private_channel(self, name, members):
        place = self._place(self._world.add_channel(self.guild.id, name, TEXT))
        self._hide(place, members)
        self._world.announce_channel("CHANNEL_CREATE", place)
        return place["id"]

    @snapshot
    def make_private(self, channel, members=()):
        self._hide(place := self._place(channel), members)
        self._world.announce_channel("CHANNEL_UPDATE", place)

    def _hide(self, place, members):
        view = str(permissions.bits("view_channel"))
        place["permission_overwrites"] = [
            {"id": self.guild.id, "type": permissions.ROLE_OVERWRITE, "allow": "0", "deny": view},
            *(
                {"id": user, "type": permissions.MEMBER_OVERWRITE, "allow": view, "deny": "0"}
                for user in (self.bot_user, *members)
            ),
        ]

    @snapshot
    def delete_channel(self, channel):
        world, gone = self._world, self._place(channel)
        world.announce_channel("THREAD_DELETE" if gone["type"] == THREAD else "CHANNEL_DELETE", gone)
        world.channels = {
            key: c for key, c in world.channels.items() if channel not in (key, c.get("parent_id"))
        }
        world.messages = {key: m for key, m in world.messages.items() if m["channel_id"] in world.channels}

    @snapshot
    def dm(self, user=None):
        return self._world.dm(user or self.member)["id"]

    def deny(self, channel, *names):
        self._overwrite(channel, allow=0, deny=permissions.bits(*names))

    def allow(self, channel, *names):
        self._overwrite(channel, allow=permissions.bits(*names), deny=0)

    @snapshot
    def _overwrite(self, channel, allow, deny):
        place = self._place(channel)
        assert "permission_overwrites" in place, "A thread takes its permissions from its channel"
        for earlier in place["permission_overwrites"]:
            allow, deny = allow | int(earlier["allow"]) & ~deny, deny | int(earlier["deny"]) & ~allow
        place["permission_overwrites"] = [
            {
                "id": self.bot_user,
                "type": permissions.MEMBER_OVERWRITE,
                "allow": str(allow),
                "deny": str(deny),
            }
        ]
        self._world.announce_channel("CHANNEL_UPDATE", place)

    @snapshot
    def archive(self, thread, locked=False):
        self._world.update_thread(self._place(thread), archived=True, locked=locked)

    @snapshot
    def limit_threads(self, channel, left):
        self.threads_left[channel] = left

    @snapshot
    def expire_nonces(self):
        self._world.nonces.clear()

    @snapshot
    def expire_attachments(self):
        self._world.attachments.expire_links()

    @snapshot
    def commands(self, guild=None):
        return self._world.commands.get(guild and guild.id, [])

    @property
    def syncs(self):
        return list(self._world.syncs)

    def wait_for_commands(self, guild=None, timeout=DEFAULT_TIMEOUT):
        """Return the commands usable in a guild, its own and the global ones, once there are any."""
        return self.wait_until(
            lambda: self.commands(guild or self.guild) + self.commands(), timeout, "commands to be synced"
        )

    # The gateway

    @property
    @snapshot
    def connections(self):
        return len(self._gateway.connected())

    @property
    def identifies(self):
        return list(self._gateway.identifies)

    @property
    def resumes(self):
        return self._gateway.resumes

    def wait_until_connected(self, timeout=DEFAULT_TIMEOUT):
        def is_connected():
            with self.lock:
                return self._gateway.is_complete()

        self.wait_until(is_connected, timeout, "a gateway session on every shard")

    @snapshot
    def redeliver(self, message):
        messages.announce(self._world, "MESSAGE_CREATE", self._stored(message))

    @snapshot
    def reconnect(self):
        for peer in self._gateway.detach():
            peer.send({"op": RECONNECT, "d": None})

    @snapshot
    def disconnect(self, code=4000):
        """Close with a code, or with None cut the connection."""
        for peer in self._gateway.detach():
            peer.abort() if code is None else peer.close(code)

    @snapshot
    def invalidate_sessions(self):
        for peer in self._gateway.detach():
            peer.send({"op": INVALID_SESSION, "d": False})
        self._gateway.sessions.clear()

    @contextlib.contextmanager
    def away(self, resumable=True):
        with self.lock:
            self._gateway.postpone_logins()
            self.reconnect() if resumable else self.invalidate_sessions()
        try:
            yield
        finally:
            self._notify(self._gateway.admit_logins)

    # The server's side

    def route_of(self, request):
        return routing.route_of(request.method, request.path)

    def respond(self, call):
        return routing.respond(self._world, call)

    def fault_response(self, fault):
        if fault.status != 429:
            return json_response({"code": 0, "message": f"{fault.status}: Server Error"}, fault.status)
        return rate_limited(0.05 if fault.retry_after is None else fault.retry_after)

    async def websocket(self, request):
        return await self.converse(
            request, self._gateway.on_open, self._gateway.on_frame, self._gateway.on_close
        )
