"""Which knowledge base a channel may see."""

from core.errors import FootnoteError
from core.jobs import Place
from core.settings import Settings
from core.store import channels, knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import DEFAULT_NAME, OPERATOR, StoredKb


def knowledge_base_for(database: Database, place: Place, settings: Settings) -> StoredKb:
    if not place.home:
        raise FootnoteError(
            f"This bot is private; its operator can let this server in by adding {place.workspace_id}"
            " to DISCORD_GUILD_IDS."
        )
    with database.read() as connection:
        if kb := channels.bound_kb(connection, place.workspace, place.channel_id):
            return kb
        if place.shared:
            raise FootnoteError(
                "This channel is shared with another company,"
                " so it has no knowledge base until an admin binds one."
            )
        if kb := knowledge_bases.find(connection, OPERATOR, DEFAULT_NAME):
            return kb
    with database.write() as connection:
        return knowledge_bases.find_or_create(connection, OPERATOR, DEFAULT_NAME, settings)
