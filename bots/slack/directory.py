"""Asking Slack who someone is and what kind of channel they are in."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from slack_sdk import WebClient

from bots.commands.context import Caller
from bots.slack import blocks
from bots.slack.api import SlackRefusalError, explained, group_members
from core.errors import FootnoteError
from core.jobs import Place


@dataclass(frozen=True, slots=True)
class Channel:
    direct: bool  # a DM, or a conversation that the bot isn't let into and so can't vouch for
    shared: bool
    known: bool = True
    private: bool = False
    public_name: str = ""  # a private channel's is not for everyone to know


class Directory:
    def __init__(self, client: WebClient, team_id: str, bot_user_id: str) -> None:
        self.team_id = team_id
        self.bot_user_id = bot_user_id
        self._client = client
        self._kinds: dict[str, Channel] = {}

    def channel(self, channel_id: str) -> Channel:
        try:
            with explained():
                info = self._client.conversations_info(channel=channel_id)["channel"]
        except SlackRefusalError:
            return Channel(direct=True, shared=False, known=False)
        is_direct = bool(info.get("is_im") or info.get("is_mpim"))
        return Channel(
            direct=is_direct,
            private=bool(info.get("is_private")) and not is_direct,
            shared=bool(info.get("is_ext_shared")),
            public_name="" if info.get("is_private") else info.get("name", ""),
        )

    def public_name(self, channel_id: str) -> str:
        return self.channel(channel_id).public_name

    def kind_of(self, event: dict[str, Any]) -> Channel:
        """An app_mention doesn't say, so it goes by the channel's last message. Files are worth a look-up."""
        channel_id = event["channel"]
        if kind := event.get("channel_type"):
            self._kinds[channel_id] = Channel(kind in ("im", "mpim"), False, private=kind == "group")
        elif channel_id not in self._kinds or event.get("files"):
            self._kinds[channel_id] = self.channel(channel_id)
        return self._kinds[channel_id]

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
            outsider=channel.direct and not self._is_full_member(self._user(user_id)),
            **fields,
        )
        return Caller(
            place,
            lambda: self._is_admin(user_id),
            lambda group: user_id in group_members(self._client, group),
            fits=blocks.fits,
            is_guest=lambda: not self._is_full_member(self._user(user_id)),
            may_read=lambda other: self._may_read(user_id, other),
            display_name=lambda: self.name_of(user_id),
            as_if_in=lambda _team_id, other: self.caller(
                self.channel(other), **fields | {"channel_id": other}
            ),
        )

    def name_of(self, user_id: str) -> str:
        user = self._user(user_id)
        profile = user.get("profile", {})
        return str(profile.get("display_name") or profile.get("real_name") or user.get("name") or "")

    def _may_read(self, user_id: str, channel_id: str) -> bool:
        if (channel := self.channel(channel_id)).known and not (channel.private or channel.direct):
            return True
        with suppress(SlackRefusalError), explained():
            pages = self._client.conversations_members(channel=channel_id, limit=1000)
            return any(user_id in page["members"] for page in pages)
        return False

    def _is_admin(self, user_id: str) -> bool:
        user = self._user(user_id)
        # In a shared channel, the other company's admins carry these flags too.
        is_admin = user.get("is_admin") or user.get("is_owner") or user.get("is_primary_owner")
        return bool(is_admin) and self._is_full_member(user)

    def _is_full_member(self, user: dict[str, Any]) -> bool:
        teams = [user.get("team_id"), *user.get("enterprise_user", {}).get("teams", [])]
        is_guest = user.get("is_restricted") or user.get("is_ultra_restricted") or user.get("is_stranger")
        return self.team_id in teams and not is_guest

    def _user(self, user_id: str) -> dict[str, Any]:
        try:
            with explained():
                user: dict[str, Any] = self._client.users_info(user=user_id)["user"]
        except SlackRefusalError as error:
            if error.code in ("user_not_found", "user_not_visible"):
                return {}
            raise FootnoteError(f"I can't check who you are. {error}") from error
        return user
