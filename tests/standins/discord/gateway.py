"""The gateway: sessions that identify, receive what their intents and shard allow, and resume."""

import uuid
from dataclasses import dataclass, field

from tests.standins.server import Peer

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, RECONNECT, INVALID_SESSION, HELLO, HEARTBEAT_ACK = (
    0,
    1,
    2,
    6,
    7,
    9,
    10,
    11,
)
HEARTBEAT_MILLISECONDS = 41_250

GUILDS = 1 << 0
GUILD_MEMBERS = 1 << 1
GUILD_PRESENCES = 1 << 8
GUILD_MESSAGES = 1 << 9
DIRECT_MESSAGES = 1 << 12
MESSAGE_CONTENT = 1 << 15

NOT_AUTHENTICATED, BAD_TOKEN, ALREADY_AUTHENTICATED = 4003, 4004, 4005
INVALID_SHARD, SHARDING_REQUIRED, DISALLOWED_INTENTS = 4010, 4011, 4014
SESSION_ENDING_CODES = (1000, 1001)


@dataclass
class Session:
    intents: int
    shard: tuple
    peer: Peer | None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    frames: list = field(default_factory=list)

    def covers(self, guild_id):
        index, count = self.shard
        return (int(guild_id or 0) >> 22) % count == index

    def dispatch(self, name, data):
        self.frames.append({"op": DISPATCH, "t": name, "s": len(self.frames) + 1, "d": data})
        if self.peer:
            self.peer.send(self.frames[-1])


class Gateway:
    def __init__(self, server, world):
        self._server, self._world = server, world
        self.sessions = {}
        self.identifies = []
        self.resumes = 0
        self._postponed = None

    def dispatch(self, name, guild_id, intent, build):
        """`build(session)` gives the event's data, which can depend on the session's intents."""
        for session in self.sessions.values():
            if session.covers(guild_id) and session.intents & intent == intent:
                session.dispatch(name, build(session))

    def connected(self):
        return [session for session in self.sessions.values() if session.peer]

    def is_complete(self):
        shards = {session.shard for session in self.connected()}
        return any(all((index, count) in shards for index in range(count)) for _, count in shards)

    def detach(self):
        """Stop sending to every connection, and return them. Their sessions go on collecting events."""
        peers = [session.peer for session in self.connected()]
        for session in self.sessions.values():
            session.peer = None
        return peers

    def postpone_logins(self):
        self._postponed = []

    def admit_logins(self):
        postponed, self._postponed = self._postponed, None
        for peer, frame in postponed:
            self.on_frame(peer, frame)

    def on_open(self, peer):
        peer.send({"op": HELLO, "d": {"heartbeat_interval": HEARTBEAT_MILLISECONDS}})

    def on_frame(self, peer, frame):
        operation, is_known = frame.get("op"), any(s.peer is peer for s in self.sessions.values())
        if operation == HEARTBEAT:
            peer.send({"op": HEARTBEAT_ACK})
        elif operation not in (IDENTIFY, RESUME):
            if not is_known:
                peer.close(NOT_AUTHENTICATED)
        elif is_known:
            self._server.record_violation("gateway", ALREADY_AUTHENTICATED, "a connection logged in twice")
            peer.close(ALREADY_AUTHENTICATED)
        elif self._postponed is not None:
            self._postponed.append((peer, frame))
        elif frame["d"].get("token", "").removeprefix("Bot ") != self._server.token:
            peer.close(BAD_TOKEN)
        elif operation == IDENTIFY:
            self._identify(peer, frame["d"])
        else:
            self._resume(peer, frame["d"])

    def on_close(self, peer, code):
        if self._postponed:
            self._postponed = [login for login in self._postponed if login[0] is not peer]
        for session in self.connected():
            if session.peer is peer:
                session.peer = None
                if code in SESSION_ENDING_CODES:
                    del self.sessions[session.id]

    def _identify(self, peer, data):
        self.identifies.append(data)
        index, count = data.get("shard") or (0, 1)
        disallowed = (
            GUILD_MEMBERS | GUILD_PRESENCES | (0 if self._server.message_content else MESSAGE_CONTENT)
        )
        if data["intents"] & disallowed:
            peer.close(DISALLOWED_INTENTS)
        elif not 0 <= index < count:
            peer.close(INVALID_SHARD)
        elif count < self._server.shards:
            peer.close(SHARDING_REQUIRED)
        else:
            self._start(Session(data["intents"], (index, count), peer))

    def _start(self, session):
        server, world = self._server, self._world
        self.sessions[session.id] = session
        guild_ids = [guild_id for guild_id in world.guilds if session.covers(guild_id)]
        ready = {
            "v": 10,
            "user": world.users[server.bot_user],
            "guilds": [{"id": guild_id, "unavailable": True} for guild_id in guild_ids],
            "session_id": session.id,
            "resume_gateway_url": server.gateway_url,
            "shard": session.shard,
            "application": {"id": server.application_id, "flags": server.application_flags},
        }
        session.dispatch("READY", ready)
        for guild_id in guild_ids if session.intents & GUILDS else ():
            session.dispatch("GUILD_CREATE", world.full_guild(guild_id) | {"unavailable": False})

    def _resume(self, peer, data):
        if not (session := self.sessions.get(data.get("session_id"))):
            peer.send({"op": INVALID_SESSION, "d": False})
            return
        self.resumes += 1
        session.peer = peer
        for frame in session.frames[data.get("seq") or 0 :]:
            peer.send(frame)
        session.dispatch("RESUMED", {})
