"""The channels, threads and messages that knowledge bases follow, and who may hear of them."""

from dataclasses import asdict, dataclass
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, insert, select, update

from core.chats import Followable
from core.errors import FootnoteError
from core.store import chat_posts, knowledge_bases, sources, tables
from core.store.sources import StoredSource
from core.store.tables import channel_bindings, followed_chats

KIND = "chat"
WITHHELD = (
    "The channel is private or hidden from me now, so its messages are kept out of this knowledge base."
    " /kb follow there keeps them to that channel."
)
_own = followed_chats.c


@dataclass(frozen=True, slots=True)
class Target:
    workspace: str
    channel_id: str
    what: Followable
    message_id: str = ""
    thread_id: str = ""

    @property
    def location(self) -> str:
        path = filter(None, (self.channel_id, self.what, self.message_id or self.thread_id))
        return "/".join([self.workspace.replace(":", "://"), *path])

    @property
    def is_picked(self) -> bool:
        return self.what in ("message", "thread")


@dataclass(frozen=True, slots=True)
class Followed:
    source_id: UUID
    kb_id: UUID
    target: Target
    is_private: bool
    error: str | None


def start(connection: Connection, kb_id: UUID, target: Target, *, is_private: bool) -> StoredSource:
    """Unless it is followed already. What an admin had removed from it comes back."""
    knowledge_bases.lock(connection, kb_id)
    for other in in_channel(connection, target.workspace, target.channel_id):
        if other.target == target and other.kb_id == kb_id and (source := source_of(connection, other)):
            chat_posts.drop_removed(connection, source.id)
            return source
        if other.target == target and is_exposed(connection, other):
            stop(connection, other)
    source = sources.create(connection, kb_id, KIND, target.location, trusted=False)
    connection.execute(
        insert(followed_chats).values(source_id=source.id, is_private=is_private, **asdict(target))
    )
    return source


def stop(connection: Connection, followed: Followed) -> None:
    """With its documents."""
    if source := source_of(connection, followed):
        sources.remove(connection, source)


def source_of(connection: Connection, followed: Followed) -> StoredSource | None:
    return next((s for s in sources.list_in(connection, followed.kb_id) if s.id == followed.source_id), None)


def get(connection: Connection, source_id: UUID) -> Followed | None:
    return next(iter(_found(connection, _own.source_id == source_id)), None)


def list_all(connection: Connection, workspace: str | None = None) -> list[Followed]:
    return _found(connection, *[_own.workspace == workspace] * bool(workspace))


def in_channel(connection: Connection, workspace: str, channel_id: str) -> list[Followed]:
    return _found(connection, _own.workspace == workspace, _own.channel_id == channel_id)


def channel_with_thread(connection: Connection, workspace: str, thread_id: str) -> str | None:
    """For an event that names only the thread."""
    posts = tables.chat_posts.c
    has_it = (_own.thread_id == thread_id) | _own.source_id.in_(
        select(posts.source_id).filter_by(part=thread_id)
    )
    channel_id: str | None = connection.scalar(
        select(_own.channel_id).filter_by(workspace=workspace).where(has_it)
    )
    return channel_id


def note_privacy(connection: Connection, workspace: str, channel_id: str, *, is_private: bool) -> None:
    """What a private channel has in a knowledge base that others can ask is erased at once."""
    here = update(followed_chats).filter_by(workspace=workspace, channel_id=channel_id)
    connection.execute(here.values(is_private=is_private))
    for followed in in_channel(connection, workspace, channel_id) if is_private else ():
        knowledge_bases.lock(connection, followed.kb_id)
        if is_exposed(connection, followed):
            chat_posts.erase_all(connection, followed.kb_id, followed.source_id)
            sources.mark_ended(connection, followed.source_id, WITHHELD)
        else:
            knowledge_bases.set_private_channel(connection, followed.kb_id, channel_id)


def is_exposed(connection: Connection, followed: Followed) -> bool:
    """Whether its channel is private, and its knowledge base can be asked anywhere else."""
    if not followed.is_private:
        return False
    target, ids = followed.target, knowledge_bases.with_narrower(connection, followed.kb_id)
    kbs = filter(None, (knowledge_bases.get(connection, id_) for id_ in ids))
    if any(kb.owner != target.workspace or kb.name == knowledge_bases.DEFAULT_NAME for kb in kbs):
        return True
    bound = connection.execute(select(channel_bindings).where(channel_bindings.c.kb_id.in_(ids)))
    return any((row.workspace, row.channel_id) != (target.workspace, target.channel_id) for row in bound)


def check_not_exposing(connection: Connection, kb_id: UUID) -> None:
    """For a transaction that has just given this knowledge base more readers."""
    layers = tables.sources.c.kb_id.in_(knowledge_bases.with_wider(connection, kb_id))
    has_posts = _own.source_id.in_(select(tables.chat_posts.c.source_id))
    for followed in _found(connection, layers, _own.is_private.is_(True), has_posts):
        if is_exposed(connection, followed):
            raise FootnoteError(
                "That knowledge base holds a private channel's messages, which no other channel may see;"
                " run /kb follow all off in that channel first."
            )


def _found(connection: Connection, *conditions: ColumnElement[bool]) -> list[Followed]:
    rows = connection.execute(
        select(followed_chats, tables.sources.c.kb_id, tables.sources.c.error)
        .join(tables.sources)
        .where(*conditions)
        .order_by(tables.sources.c.created_at)
    )
    return [
        Followed(
            row.source_id,
            row.kb_id,
            Target(row.workspace, row.channel_id, row.what, row.message_id, row.thread_id),
            row.is_private,
            row.error,
        )
        for row in rows
    ]
