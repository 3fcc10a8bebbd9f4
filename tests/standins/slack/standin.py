"""The test-facing side of the Slack stand-in. The package's docstring describes it."""

import contextlib
import math
import re
import time
from collections import defaultdict
from dataclasses import dataclass

from aiohttp import web

from tests.standins.faults import Fault
from tests.standins.server import StandIn, json_response, snapshot
from tests.standins.slack import endpoints, interactions
from tests.standins.slack.delivery import Courier, Delivery
from tests.standins.slack.workspace import BOT_ID, Workspace
from tests.standins.waiting import DEFAULT_TIMEOUT

SCOPES = (
    "app_mentions:read", "channels:history", "channels:read", "chat:write", "commands", "files:read",
    "groups:history", "groups:read", "im:history", "im:read", "reactions:write", "usergroups:read",
    "users:read",
)  # fmt: skip
SUBSCRIPTIONS = ("app_mention", "message.channels", "message.groups", "message.im")
# slack-sdk's own client can't close a socket until a read returns, which on a silent one takes 3 s.
PING_SECONDS = 0.05
# The calls in a minute that Slack promises. Posts are counted for each channel.
PER_MINUTE = {
    **dict.fromkeys(["usergroups.users.list", "reactions.remove", "pins.list"], 20),
    **dict.fromkeys(["conversations.info", "conversations.history", "conversations.replies"], 50),
    **dict.fromkeys(["chat.update", "chat.delete", "reactions.add", "conversations.open", "files.list"], 50),
    **dict.fromkeys(["users.info", "files.info", "views.open", "chat.postEphemeral"], 100),
    "conversations.members": 100,
    "chat.postMessage": 60,
}
TYPED_SPECIALS = re.compile(r"(<(?:[@#!]|https?://)[^<>]*>)|(https?://[^\s<>]+)|[&<>]")
ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


@dataclass
class Limits:
    """Slack's own values; times are in seconds."""

    ack: float = 3
    trigger: float = 3
    response_url: float = 30 * 60
    response_uses: int = 5
    page_size: int = 1000
    metered: bool = False  # whether PER_MINUTE holds; tests do in seconds what people do in an hour


def _as_sent(typed):
    def convert(match):
        return match[1] or (f"<{match[2].replace('&', '&amp;')}>" if match[2] else ESCAPES[match[0]])

    return TYPED_SPECIALS.sub(convert, typed)


def _root_ts(message):
    return message.get("thread_ts", message["ts"])


class FileHost(StandIn):
    """Another host with a workspace's files, which wants the token too, like files-origin.slack.com."""

    def __init__(self, workspace):
        super().__init__()
        self._workspace = workspace

    def respond(self, call):
        return endpoints.download(self._workspace, call)


class SlackStandIn(StandIn):
    def __init__(self, team_id="T0000000001", scopes=SCOPES, subscriptions=SUBSCRIPTIONS, **limits):
        super().__init__()
        self.team_id = team_id
        self.bot_token = f"xoxb-stand-in-{team_id}"
        self.app_token = f"xapp-stand-in-{team_id}"
        self.signing_secret = f"signing-secret-{team_id}"
        self.scopes = set(scopes)
        self.subscriptions = set(subscriptions)
        self.limits = Limits(**limits)
        self.courier = Courier(self)
        self.file_host = None
        self._metered_calls = defaultdict(list)
        self._workspace = Workspace(self)
        self.bot_user = self.add_user("footnote", bot=True)
        self.mention = f"<@{self.bot_user}>"
        self._other_bot = self.add_user("otherbot", bot=True)
        self.owner = self.add_user("owner", owner=True)
        self.admin = self.add_user("admin", admin=True)
        self.member = self.add_user("member")
        self.guest = self.add_user("guest", guest=True)
        self.stranger = self.add_user("stranger", stranger=True)
        self.general = self.add_channel("general")
        self.private = self.add_channel("private", private=True)
        self.without_bot = self.add_channel("without-bot", bot=False)
        self.shared = self.add_channel("shared", shared=True)

    # Set-up

    @property
    def api_url(self):
        return f"{self.url}/api/"

    @property
    def env(self):
        return {
            "SLACK_BOT_TOKEN": self.bot_token,
            "SLACK_APP_TOKEN": self.app_token,
            "SLACK_API_URL": self.api_url,
        }

    @property
    def http_env(self):
        secret = {"SLACK_SIGNING_SECRET": self.signing_secret}
        return {"SLACK_BOT_TOKEN": self.bot_token, "SLACK_API_URL": self.api_url, **secret}

    def deliver_over_http(self, url):
        self.courier.http_url = url

    @snapshot
    def add_user(self, name, **kinds):
        return self._workspace.add_user(name, **kinds)

    @contextlib.contextmanager
    def redirecting_files(self):
        """As on Enterprise Grid."""
        with FileHost(self._workspace) as self.file_host:
            try:
                yield self.file_host
            finally:
                self.file_host = None

    @snapshot
    def update_user(self, user, **fields):
        self._workspace.users[user].update(fields)

    @snapshot
    def add_usergroup(self, users):
        self._workspace.usergroups[group := self._workspace.new_id("S")] = list(users)
        return group

    @snapshot
    def set_usergroup(self, group, users):
        self._workspace.usergroups[group] = list(users)
        self._workspace.announce("subteam_members_changed", "usergroups:read", None, {"subteam_id": group})

    @snapshot
    def add_channel(self, name, **kinds):
        return self._workspace.add_channel(name, **kinds)

    def add_private_channel(self, name, members):
        return self.add_channel(name, private=True, members=members)

    @snapshot
    def update_channel(self, channel, **fields):
        self._workspace.channels[channel].update(fields)
        if "is_ext_shared" in fields:
            name = "channel_shared" if fields["is_ext_shared"] else "channel_unshared"
            self._workspace.announce(name, f"{self._workspace.kind_of(channel)}:read", channel, {})

    @snapshot
    def dm(self, user=None):
        return self._workspace.dm(user or self.member)

    @snapshot
    def members(self, group_message):
        return self._workspace.channels[group_message]["members"]

    # What users do

    @snapshot
    def say(self, text, *, user=None, channel=None, thread=None, files=(), broadcast=False, **extra_fields):
        workspace = self._workspace
        channel = thread["channel"] if thread else channel or self.general
        user = user or workspace.channels[channel].get("user", self.member)
        team = workspace.users[user]["team_id"]
        fields = {"user": user, "text": _as_sent(text), "team": team}
        is_shared = workspace.channels[channel].get("is_ext_shared")
        if is_shared:
            fields |= {"user_team": team, "source_team": team}
        if files:
            infos = [file if isinstance(file, dict) else workspace.add_file(file, user) for file in files]
            workspace.shared_in |= {info["id"]: channel for info in infos}
            stubs = [
                {"id": info["id"], "mode": "file_access", "file_access": "check_file_info"} for info in infos
            ]
            fields |= {"subtype": "file_share", "files": stubs if is_shared else infos}
        return workspace.post(channel, fields | extra_fields, thread and _root_ts(thread), broadcast)

    def ask(self, text, **where):
        return self.say(f"{self.mention} {text}".strip(), **where)

    def bot_says(self, text, **where):
        return self.say(text, user=self._other_bot, bot_id="B0000000002", app_id="A0000000002", **where)

    @snapshot
    def edit(self, message, text):
        self._workspace.change(stored := self._stored(message), {"text": _as_sent(text)})
        return stored

    @snapshot
    def delete(self, message):
        self._workspace.remove(self._stored(message))

    @snapshot
    def pin(self, message, pinned=True):
        self._workspace.set_pinned(self._stored(message), pinned)

    @snapshot
    def canvas(self, title, markdown, *, channel=None):
        return self._workspace.write_canvas(channel or self.general, title, markdown)

    @snapshot
    def make_private(self, channel, members=()):
        self._workspace.channels[channel]["is_private"] = True
        self._workspace.channel_members[channel] = list(members)
        told = {
            "subtype": "channel_convert_to_private",
            "user": self.admin,
            "text": "made this channel private.",
        }
        self._workspace.post(channel, told)

    @contextlib.contextmanager
    def unheard(self):
        """What happens inside reaches no app, as when Slack has given up sending it again."""
        subscriptions, self.subscriptions = self.subscriptions, set()
        try:
            yield
        finally:
            self.subscriptions = subscriptions

    def command(self, name, text="", *, user=None, channel=None, wait=True):
        place = (user or self.member, channel or self.general)
        return self._interact(
            lambda: interactions.command(self._workspace, name, _as_sent(text), *place), wait
        )

    def shortcut(self, callback_id, message, *, user=None, wait=True):
        user = user or self.member
        return self._interact(
            lambda: interactions.shortcut(self._workspace, callback_id, self._stored(message), user), wait
        )

    def click(self, holder, which, *, user=None, wait=True):
        def build():
            if holder["type"] == "modal":
                viewer, shown = self._workspace.views[holder["id"]]
            else:
                viewer, shown = holder.get("recipient", self.member), self._stored(holder)
            return interactions.click(self._workspace, shown, which, user or viewer)

        return self._interact(build, wait)

    def submit(self, view, values=None, *, files=()):
        return self._interact(
            lambda: interactions.submission(self._workspace, view["id"], values or {}, files)
        ).ack

    def _interact(self, build, wait=True):
        __tracebackhide__ = True
        self.wait_until_connected()
        with self.lock:
            delivery = self.courier.send(build())
        if wait:
            self.wait_until(lambda: delivery.acked, self.limits.ack + 0.5, f"the app to ack {delivery.type}")
        return delivery

    def _stored(self, message):
        stored = self._find(message)
        assert stored, f"The message {message['ts']} is gone"
        return stored

    def _find(self, message):
        if message.get("is_ephemeral"):
            return next((other for other in self._workspace.ephemerals if other["ts"] == message["ts"]), None)
        return self._workspace.find(message["channel"], message["ts"])

    # Delivery

    @property
    def connections(self):
        with self.lock:
            return len(self.courier.peers)

    @property
    def deliveries(self):
        with self.lock:
            return list(self.courier.deliveries.values())

    def deliveries_of(self, message):
        return [d for d in self.deliveries if d.payload.get("event", {}).get("ts") == message["ts"]]

    def unacked(self):
        return [delivery for delivery in self.deliveries if not delivery.acked]

    def redeliver(self, what):
        """Send a Delivery, or each event of a message, again. Returns the new deliveries."""
        with self.lock:
            originals = (
                [what]
                if isinstance(what, Delivery)
                else [d for d in self.deliveries_of(what) if not d.attempt]
            )
            retries = [
                Delivery(
                    d.type, d.payload, d.on_ack, sum(other.payload is d.payload for other in self.deliveries)
                )
                for d in originals
            ]
            return [self.courier.send(retry) for retry in retries]

    def wait_for_acks(self, message=None, timeout=DEFAULT_TIMEOUT):
        awaited = self.deliveries_of(message) if message else self.deliveries
        self.wait_until(lambda: all(d.acked for d in awaited), timeout, "every delivery to be acknowledged")
        return awaited

    def wait_until_connected(self, timeout=DEFAULT_TIMEOUT):
        self.wait_until(
            lambda: self.courier.http_url or self.connections, timeout, "a Socket Mode connection"
        )

    @snapshot
    def disconnect(self, abruptly=False):
        self.courier.disconnect(abruptly)

    # What users see

    @snapshot
    def reload(self, message):
        """The message as it is now, or None once deleted."""
        return self._find(message)

    @snapshot
    def messages(self, channel=None):
        return self._workspace.top_level(channel or self.general)

    @snapshot
    def thread(self, message):
        return self._workspace.thread(message["channel"], _root_ts(message))

    def replies(self, message):
        """The bot's posts in the message's thread that came after it."""
        return [m for m in self.thread(message) if m.get("bot_id") == BOT_ID and m["ts"] > message["ts"]]

    @snapshot
    def bot_messages(self, channel=None):
        """The bot's posts in one channel or in all, threads included."""
        messages = self._workspace.messages.values()
        return [m for m in messages if m.get("bot_id") == BOT_ID and channel in (None, m["channel"])]

    @snapshot
    def ephemerals(self, user=None):
        return [m for m in self._workspace.ephemerals if m["recipient"] == (user or self.member)]

    @snapshot
    def modals(self, user=None):
        return [view for viewer, view in self._workspace.views.values() if viewer == (user or self.member)]

    @snapshot
    def reactions(self, message):
        return [reaction["name"] for reaction in self._stored(message).get("reactions", [])]

    def wait_for_replies(self, message, count=1, timeout=DEFAULT_TIMEOUT):
        return self.wait_for_count(
            lambda: self.replies(message), count, timeout, f"replies to {message['text']!r}"
        )

    def wait_for_bot_messages(self, channel=None, count=1, timeout=DEFAULT_TIMEOUT):
        return self.wait_for_count(lambda: self.bot_messages(channel), count, timeout, "posts by the bot")

    def wait_for_ephemerals(self, user=None, count=1, timeout=DEFAULT_TIMEOUT):
        return self.wait_for_count(lambda: self.ephemerals(user), count, timeout, "ephemeral messages")

    def wait_for_modal(self, user=None, timeout=DEFAULT_TIMEOUT):
        return self.wait_until(lambda: self.modals(user), timeout, "a modal to open")[-1]

    # The server's side

    def route_of(self, request):
        return endpoints.route_of(request.path)

    def respond(self, call):
        return endpoints.respond(self._workspace, call)

    def over_limit(self, call):
        """The refusal of a call that is one too many for its minute."""
        if not (self.limits.metered and call.route in PER_MINUTE):
            return None
        now = time.monotonic()
        times = self._metered_calls[call.route, call.route == "chat.postMessage" and call.body.get("channel")]
        times[:] = [at for at in times if at > now - 60]
        if len(times) >= PER_MINUTE[call.route]:
            return self.fault_response(Fault(429, retry_after=times[0] + 60 - now))
        times.append(now)
        return None

    def fault_response(self, fault):
        if fault.status != 429:
            return json_response({"ok": False, "error": "internal_error"}, fault.status)
        seconds = 1 if fault.retry_after is None else math.ceil(fault.retry_after)
        return json_response({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": str(seconds)})

    async def websocket(self, request):
        if not self.courier.admits(request.query.get("ticket")):
            raise web.HTTPForbidden
        courier = self.courier
        return await self.converse(request, courier.on_open, courier.on_frame, courier.on_close, PING_SECONDS)
