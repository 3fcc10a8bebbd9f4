"""Slack's events that concern followed channels."""

from contextlib import suppress
from threading import Event
from typing import Any

from slack_bolt import App

from bots.following import Change, Watcher
from core.errors import UnavailableError

RETRY_SECONDS = 5
_CONVERTED = {"channel_convert_to_private": True, "channel_convert_to_public": False}


class Watching:
    def __init__(self, watcher: Watcher, team_id: str, bot_user_id: str) -> None:
        self._watcher = watcher
        self._workspace = f"slack:{team_id}"
        self._bot_user_id = bot_user_id

    def register(self, app: App) -> None:
        for name in ("pin_added", "pin_removed"):
            app.event(name)(self._on_pin)
        for name in ("channel_deleted", "group_deleted"):
            app.event(name)(self._on_deleted)

    def catch_up(self, stopping: Event) -> None:
        """Slack sends an event again only for some minutes."""
        while not stopping.is_set():
            with suppress(UnavailableError):
                self._watcher.read_again(self._workspace)
                return
            stopping.wait(RETRY_SECONDS)

    def on_message(self, event: dict[str, Any]) -> None:
        subtype, kind = event.get("subtype"), event.get("channel_type")
        if subtype in _CONVERTED:
            self._watcher.privacy_is(self._workspace, event["channel"], is_private=_CONVERTED[subtype])
            return
        before = event.get("previous_message", {})
        message = event.get("message") or before or event
        is_new = subtype not in ("message_changed", "message_deleted")
        # A link's preview or a new reply changes a message too.
        is_same = subtype == "message_changed" and message.get("text") == before.get("text")
        is_ours = message.get("user") == self._bot_user_id
        is_for_us = is_new and f"<@{self._bot_user_id}" in message.get("text", "")
        if kind not in ("channel", "group") or is_same or is_ours or is_for_us:
            return
        ts = event.get("deleted_ts") or message["ts"]
        thread_ts = message.get("thread_ts", ts)
        change = Change(
            ts, thread_ts * (thread_ts != ts), is_new, message.get("subtype") == "thread_broadcast"
        )
        self._watcher.changed(self._workspace, event["channel"], change, is_private=kind == "group")

    def _on_pin(self, event: dict[str, Any]) -> None:
        self._watcher.read_again(self._workspace, event["channel_id"], only=["pins"])

    def _on_deleted(self, event: dict[str, Any]) -> None:
        self._watcher.channel_deleted(self._workspace, event["channel"])
