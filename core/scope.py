"""Which knowledge bases a channel may see and change."""

from core.errors import FootnoteError
from core.outcomes import Audience
from core.places import Place, Platform
from core.settings import Settings
from core.store import channels, knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import DEFAULT_NAME, OPERATOR, StoredKb


def is_home(platform: str, workspace_id: str, settings: Settings) -> bool:
    """Whether it is the operator's own workspace. A Slack token belongs to only one."""
    return platform != "discord" or workspace_id in settings.discord.guild_ids


def check_welcome(place: Place, settings: Settings) -> None:
    if not place.workspace_id:
        raise FootnoteError(
            "I answer from a server's documents, and I found none for you; ask in one of its channels."
        )
    if not (place.home or settings.discord.public):
        raise FootnoteError(
            f"This bot is private; its owner can let this server in by adding {place.workspace_id}"
            " to DISCORD_GUILD_IDS."
        )
    if place.outsider:
        raise FootnoteError("Guests and people from other companies can ask me only in their channels.")


def knowledge_base_for(database: Database, place: Place, settings: Settings) -> StoredKb:
    check_welcome(place, settings)
    with database.read() as connection:
        if kb := channels.bound_kb(
            connection, place.workspace, place.as_in_channel or place.channel_id, shared=place.shared
        ):
            return kb if place.home else _without_operators_default(database, kb, place, settings)
    if place.shared:
        raise FootnoteError(
            "This channel is shared with another company,"
            " so it has no knowledge base until an admin binds one with /kb use."
        )
    return default_for(database, place, settings)


def default_for(database: Database, place: Place, settings: Settings) -> StoredKb:
    owner = _default_owner(place)
    with database.read() as connection:
        if kb := knowledge_bases.find(connection, owner, DEFAULT_NAME):
            return kb
    with database.write() as connection:
        return knowledge_bases.find_or_create(connection, owner, DEFAULT_NAME, settings)


def check_writable(kb: StoredKb, place: Place, settings: Settings) -> None:
    if kb.owner != place.workspace and (
        not place.home or place.workspace_id in settings.read_only_workspaces
    ):
        raise FootnoteError(
            f"This bot's owner has made “{kb.name}” read-only here; /kb create makes one of your own."
        )


def audience_of(database: Database, kb: StoredKb, place: Place, settings: Settings) -> Audience:
    is_default = (kb.owner, kb.name) == (_default_owner(place), DEFAULT_NAME)
    with database.read() as connection:
        # The default is open to everyone anyway, so private channels that also search it go unnamed.
        reaching = [kb.id] if is_default else knowledge_bases.with_narrower(connection, kb.id)
        bound = [each for id_ in reaching for each in channels.bound_to(connection, place.workspace, id_)]
    others: list[Platform] = ["slack"] if settings.slack.is_set_up and place.platform != "slack" else []
    others += ["discord" for server_id in settings.discord.guild_ids if server_id != place.workspace_id]
    return Audience(
        kb_name=kb.name,
        is_default=is_default,
        channel_ids=tuple(bound),
        platform=place.platform,
        elsewhere=tuple(others) if kb.owner == OPERATOR else (),
        wider_name=kb.wider.name if kb.wider else None,
    )


def _without_operators_default(
    database: Database, kb: StoredKb, place: Place, settings: Settings
) -> StoredKb:
    """A server that the operator no longer lists must not reach it through a channel's own knowledge base."""
    for layer in kb.layers:
        is_theirs = layer.owner == place.workspace
        if is_theirs and layer.wider and (layer.wider.owner, layer.wider.name) == (OPERATOR, DEFAULT_NAME):
            own_default = default_for(database, place, settings)
            with database.write() as connection:
                knowledge_bases.set_wider(connection, layer.id, own_default.id)
                return knowledge_bases.lock(connection, kb.id)
    return kb


def _default_owner(place: Place) -> str:
    return OPERATOR if place.home else place.workspace
