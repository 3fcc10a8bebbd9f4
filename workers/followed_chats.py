"""Looking for what no event tells of: a canvas's edits, and a channel that has been hidden from the bot."""

import logging

from core import clock
from core.chats import OpenChannel
from core.errors import FootnoteError
from core.jobs import chat_reading
from core.protocols import JobQueue
from core.store import followed_chats
from core.store.database import Database

log = logging.getLogger(__name__)


def look_at_chats(database: Database, queue: JobQueue, open_channel: OpenChannel) -> None:
    with database.read() as connection:
        everything = followed_chats.list_all(connection)
    privacy: dict[tuple[str, str], bool] = {}
    for where in dict.fromkeys((each.target.workspace, each.target.channel_id) for each in everything):
        try:
            privacy[where] = open_channel(*where).is_private
        except FootnoteError as error:
            log.warning("Couldn't look at the followed channel %s: %s", where[1], error)
            continue
        with database.write() as connection:
            followed_chats.note_privacy(connection, *where, is_private=privacy[where])
    hour = f"{clock.now():%Y-%m-%dT%H}"
    for each in everything:
        where = each.target.workspace, each.target.channel_id
        if where in privacy and (each.target.what == "canvases" or each.error):
            queue.submit(chat_reading(*where, each.source_id, key=hour))
