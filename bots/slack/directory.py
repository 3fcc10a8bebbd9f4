"""Asking Slack who someone is and what kind of channel they are in."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from threading import Lock
from typing import Any

from cachetools import LRUCache, TTLCache, cached
from slack_sdk import WebClient

from bots.commands.context import Caller
from bots.slack import blocks
from bots.slack.api import SlackRefusalError, channel_info, explained, group_members
from bots.slack.limits import MOST_REMEMBERED, LookUp
from core.errors import FootnoteError, UnavailableError
from core.places import Place

NAME_SECONDS = 600
# A quiz may want hundreds of names in a minute, which must not use up the calls that check an admin.
NAMES_SHARE = 0.7
_CHANNEL_CHANGES = (
    "channel_shared",
    "channel_unshared",
    "channel_convert_to_private",
    "channel_convert_to_public",
)


@dataclass(frozen=True, slots=True)
class Channel:
    direct: bool  # a DM, or a conversation that the bot isn't let into and so can't vouch for
    shared: bool
    known: bool = True
    private: bool = False
    public_name: str = ""  # a private channel's is not for everyone to know
    about_to_be_shared: bool = False  # another company is invited, and may come in at any moment


@dataclass(frozen=True, slots=True)
class User:
    name: str = ""
    is_full_member: bool = False
    is_admin: bool = False


class Directory:
    """A remembered answer may deny someone an admin's rights, but only a new one grants them."""

    def __init__(self, client: WebClient, team_id: str, bot_user_id: str = "") -> None:
        self.team_id = team_id
        self.bot_user_id = bot_user_id
        self._client = client
        self._channels = LookUp(self._ask_about_channel, 50, "who can read this channel")
        self._users = LookUp(self._ask_about_user, 100, "who you are")
        self._groups = LookUp(partial(group_members, client), 20, "which user groups you are in")
        self._names: TTLCache[str, str] = TTLCache(MOST_REMEMBERED, NAME_SECONDS)
        self._kinds: LRUCache[str, Channel] = LRUCache(MOST_REMEMBERED)
        self._lock = Lock()
        self.name_of = cached(self._names, str, self._lock)(lambda user_id: self._users.get(user_id).name)

    def notice(self, body: dict[str, Any]) -> None:
        """Forget whatever this event shows to have changed."""
        event = body.get("event", {})
        if event.get("type") == "subteam_members_changed":
            self._groups.forget(event["subteam_id"])
        elif event.get("subtype", event.get("type")) in _CHANNEL_CHANGES:
            self._channels.forget(event["channel"])
        elif "channel_type" in event and (old := self._channels.remembered(event["channel"])):
            now = (True, event["channel_type"] == "group", bool(body.get("is_ext_shared_channel")))
            if (old.known, old.private, old.shared) != now:
                self._channels.forget(event["channel"])

    def channel(self, channel_id: str, *, anew: bool = False) -> Channel:
        """`anew` is for adding knowledge, which must not leave a channel that has just become private."""
        return self._channels.get(
            channel_id, lambda old: not anew and (old.shared or not old.about_to_be_shared)
        )

    def public_name(self, channel_id: str) -> str:
        return self.channel(channel_id).public_name

    def kind_of(self, event: dict[str, Any]) -> Channel:
        """An app_mention doesn't say, so it goes by the channel's last message. Files are worth a look-up."""
        channel_id = event["channel"]
        with self._lock:
            if kind := event.get("channel_type"):
                self._kinds[channel_id] = Channel(kind in ("im", "mpim"), False, private=kind == "group")
            if channel_id in self._kinds and (kind or not event.get("files")):
                return self._kinds[channel_id]
        return self.channel(channel_id, anew=bool(event.get("files")))

    def caller(self, channel: Channel, **fields: Any) -> Caller:
        """`fields` are those of a Place that the event or the command supplies."""
        user_id = fields["user_id"]
        place = Place(
            platform="slack",
            workspace_id=self.team_id,
            home=True,
            shared=channel.shared,
            direct=channel.direct,
            private_channel=channel.private,
            outsider=channel.direct and not self._users.get(user_id).is_full_member,
            **fields,
        )
        # One command checks its caller several times, and one answer does for them all.
        return Caller(
            place,
            cache(lambda: self._users.get(user_id, lambda old: not old.is_admin).is_admin),
            cache(lambda group: user_id in self._groups.get(group, lambda old: user_id not in old)),
            fits=blocks.fits,
            is_guest=lambda: not self._users.get(user_id, lambda old: not old.is_full_member).is_full_member,
            may_read=lambda other: self._may_read(user_id, other),
            display_name=lambda: self._display_name(place),
            as_if_in=lambda _team_id, other: self.caller(
                self.channel(other), **fields | {"channel_id": other}
            ),
        )

    def _display_name(self, place: Place) -> str:
        with self._lock:
            is_known = place.user_id in self._names
        if is_known or self._users.meter.share_used < NAMES_SHARE:
            with suppress(UnavailableError):
                return self.name_of(place.user_id)
        return place.user_name

    def _may_read(self, user_id: str, channel_id: str) -> bool:
        channel = self._channels.get(channel_id, lambda old: old.private or old.direct)
        if not (channel.private or channel.direct):
            return True
        with suppress(SlackRefusalError), explained():
            pages = self._client.conversations_members(channel=channel_id, limit=1000)
            return any(user_id in page["members"] for page in pages)
        return False

    def _ask_about_channel(self, channel_id: str) -> Channel:
        try:
            info = channel_info(self._client, channel_id)
        except SlackRefusalError:
            return Channel(direct=True, shared=False, known=False)
        is_direct = bool(info.get("is_im") or info.get("is_mpim"))
        return Channel(
            direct=is_direct,
            private=bool(info.get("is_private")) and not is_direct,
            shared=bool(info.get("is_ext_shared")),
            public_name="" if info.get("is_private") else info.get("name", ""),
            about_to_be_shared=bool(info.get("is_pending_ext_shared")),
        )

    def _ask_about_user(self, user_id: str) -> User:
        try:
            with explained():
                user = self._client.users_info(user=user_id)["user"]
        except SlackRefusalError as error:
            if error.code in ("user_not_found", "user_not_visible"):
                return User()
            raise FootnoteError(f"I can't check who you are. {error}") from error
        profile = user.get("profile", {})
        teams = [user.get("team_id"), *user.get("enterprise_user", {}).get("teams", [])]
        is_full_member = self.team_id in teams and not any(
            map(user.get, ("is_restricted", "is_ultra_restricted", "is_stranger", "deleted"))
        )
        return User(
            name=profile.get("display_name") or profile.get("real_name") or user.get("name") or "",
            is_full_member=is_full_member,
            # In a shared channel, the other company's admins carry these flags too.
            is_admin=is_full_member and any(map(user.get, ("is_admin", "is_owner", "is_primary_owner"))),
        )
