"""Deciding which followed sources a change in a channel concerns. Written once for both platforms."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection

from bots.commands.context import CommandServices
from core.chats import Followable
from core.jobs import chat_reading
from core.protocols import JobQueue
from core.store import chat_posts, followed_chats
from core.store.followed_chats import Followed


@dataclass(frozen=True, slots=True)
class Change:
    """A message has been posted, edited or deleted. A change to a thread is one to its first message."""

    message_id: str
    thread_id: str = ""  # of a reply
    is_new: bool = False
    is_broadcast: bool = False  # a reply that is shown in the channel too


class Watcher:
    """Its jobs carry no text: a worker reads what the platform has by then, so their order is no matter."""

    def __init__(self, services: CommandServices, queue: JobQueue) -> None:
        self._database = services.database
        self._queue = queue

    def changed(self, workspace: str, channel_id: str, change: Change, *, is_private: bool = False) -> None:
        with self._database.read() as connection:
            here = followed_chats.in_channel(connection, workspace, channel_id)
            parts = {each: _part(connection, each, change) for each in here}
        if is_private and not all(each.is_private for each in here):
            self.privacy_is(workspace, channel_id, is_private=True)
        for each, part in parts.items():
            if part is not None:
                self._submit(each, part or None)

    def changed_in_thread(self, workspace: str, thread_id: str, change: Change) -> None:
        """Where the platform doesn't say which channel the thread is in."""
        with self._database.read() as connection:
            channel_id = followed_chats.channel_with_thread(connection, workspace, thread_id)
        if channel_id:
            self.changed(workspace, channel_id, change)

    def read_again(self, workspace: str, channel_id: str = "", only: Collection[Followable] = ()) -> None:
        """Without a channel, all of the workspace's, as after a time away."""
        with self._database.read() as connection:
            found = followed_chats.list_all(connection, workspace)
        for each in found:
            if channel_id in ("", each.target.channel_id) and (not only or each.target.what in only):
                self._submit(each, None)

    def privacy_is(self, workspace: str, channel_id: str, *, is_private: bool) -> None:
        with self._database.read() as connection:
            here = followed_chats.in_channel(connection, workspace, channel_id)
        if any(each.is_private != is_private for each in here):
            # Not left to a job, which may wait behind a long upload.
            with self._database.write() as connection:
                followed_chats.note_privacy(connection, workspace, channel_id, is_private=is_private)
            self.read_again(workspace, channel_id)

    def channel_deleted(self, workspace: str, channel_id: str) -> None:
        with self._database.write() as connection:
            for each in followed_chats.in_channel(connection, workspace, channel_id):
                followed_chats.stop(connection, each)

    def _submit(self, followed: Followed, part: str | None) -> None:
        target = followed.target
        self._queue.submit(chat_reading(target.workspace, target.channel_id, followed.source_id, part))


def _part(connection: Connection, followed: Followed, change: Change) -> str | None:
    """What to read again: that message or thread, "" for all of the source, or None for nothing."""
    target, thread_id = followed.target, change.thread_id or change.message_id
    match target.what:
        case "announcements" if change.is_broadcast or not change.thread_id:
            return change.message_id
        case "answers" if change.thread_id or not change.is_new:
            return thread_id
        case "thread" if thread_id == target.thread_id:
            return ""
        case "message" if change.message_id in (target.message_id, target.thread_id):
            return ""
        case "pins" if not change.is_new and chat_posts.has(
            connection, followed.source_id, change.message_id
        ):
            return ""
    return None
