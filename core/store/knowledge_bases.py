"""Knowledge bases, and the revision that search indexes follow."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID, uuid4

from sqlalchemy import Connection, Row, delete, insert, select, update

from core import clock
from core.errors import FootnoteError
from core.language.text import clean, one_line
from core.settings import Settings
from core.store import cache
from core.store.database import upsert
from core.store.tables import document_changes, knowledge_bases

OPERATOR = "operator"
DEFAULT_NAME = "default"
NAME_CHARS = 60

Language = Literal["auto", "english", "multi"]
Refusal = Literal["loose", "normal", "strict"]
# A "changed" document has kept its id. An index has nothing to do for the last three: a change in the wider
# knowledge base, and those of links, which carry a link's id in place of a document's.
Action = Literal["added", "changed", "removed", "wider", "linked", "unlinked"]


@dataclass(frozen=True, slots=True)
class StoredKb:
    id: UUID
    owner: str
    name: str
    description: str | None
    revision: int
    embedding_model: str
    reranker_model: str
    language: Language
    refusal: Refusal
    created_at: datetime
    private_channel: str | None = None
    time_zone: str | None = None
    wider: "StoredKb | None" = None  # is searched together with it

    @property
    def layers(self) -> list["StoredKb"]:
        """All that its questions are answered from, itself first."""
        return [self, *(self.wider.layers if self.wider else [])]


@dataclass(frozen=True, slots=True)
class Change:
    revision: int
    document_id: UUID
    action: Action


def normal_name(name: str) -> str:
    """Names are compared without case or extra spaces, since people type them."""
    name = one_line(clean(name)).lower()
    if not 0 < len(name) <= NAME_CHARS or not re.match(r"\w", name):
        raise FootnoteError(
            f"A knowledge base's name starts with a letter or digit and has at most {NAME_CHARS} characters."
        )
    return name


def stored(connection: Connection, row: Row[*tuple[Any, ...]]) -> StoredKb:
    fields = row._asdict()
    wider_id = fields.pop("wider_id")
    return StoredKb(**fields, wider=get(connection, wider_id) if wider_id else None)


def get(connection: Connection, kb_id: UUID) -> StoredKb | None:
    row = connection.execute(select(knowledge_bases).where(knowledge_bases.c.id == kb_id)).first()
    return stored(connection, row) if row else None


def find(connection: Connection, owner: str, name: str) -> StoredKb | None:
    row = connection.execute(select(knowledge_bases).filter_by(owner=owner, name=normal_name(name))).first()
    return stored(connection, row) if row else None


def list_all(connection: Connection, owner: str | None = None) -> list[StoredKb]:
    query = select(knowledge_bases).filter_by(owner=owner) if owner else select(knowledge_bases)
    rows = connection.execute(query.order_by("owner", "name"))
    return [stored(connection, row) for row in rows.all()]


def create(
    connection: Connection, owner: str, name: str, settings: Settings, description: str | None = None
) -> StoredKb | None:
    """None if the owner has one of that name."""
    row = connection.execute(
        upsert(connection, knowledge_bases)
        .values(
            id=uuid4(),
            owner=owner,
            name=normal_name(name),
            description=description,
            revision=0,
            embedding_model=settings.embedding_model,
            reranker_model=settings.reranker_model,
            language="auto",
            refusal="normal",
            created_at=clock.now(),
        )
        .on_conflict_do_nothing()
        .returning(knowledge_bases)
    ).first()
    return stored(connection, row) if row else None


def find_or_create(connection: Connection, owner: str, name: str, settings: Settings) -> StoredKb:
    kb = create(connection, owner, name, settings) or find(connection, owner, name)
    assert kb
    return kb


def remove(connection: Connection, kb_id: UUID) -> None:
    """With its documents, conversations and bindings."""
    wider_id = connection.scalar(select(knowledge_bases.c.wider_id).filter_by(id=kb_id))
    for narrower_id in _narrower(connection, kb_id):
        set_wider(connection, narrower_id, wider_id)
    connection.execute(delete(knowledge_bases).filter_by(id=kb_id))


def set_wider(connection: Connection, kb_id: UUID, wider_id: UUID | None) -> None:
    connection.execute(update(knowledge_bases).filter_by(id=kb_id).values(wider_id=wider_id))
    log_change(connection, kb_id, uuid4(), "wider")


def set_private_channel(connection: Connection, kb_id: UUID, channel_id: str) -> None:
    """Unless it has one."""
    unclaimed = update(knowledge_bases).filter_by(id=kb_id, private_channel=None)
    connection.execute(unclaimed.values(private_channel=channel_id))


def with_wider(connection: Connection, kb_id: UUID) -> list[UUID]:
    """Its id, and those of the knowledge bases that it is searched together with."""
    wider_id = connection.scalar(select(knowledge_bases.c.wider_id).filter_by(id=kb_id))
    return [kb_id, *(with_wider(connection, wider_id) if wider_id else [])]


def with_narrower(connection: Connection, kb_id: UUID) -> list[UUID]:
    """Its id, and those of the knowledge bases whose answers may quote its documents."""
    return [kb_id, *(each for id_ in _narrower(connection, kb_id) for each in with_narrower(connection, id_))]


def set_models(connection: Connection, kb_id: UUID, embedding_model: str, reranker_model: str) -> None:
    connection.execute(
        update(knowledge_bases)
        .filter_by(id=kb_id)
        .values(embedding_model=embedding_model, reranker_model=reranker_model)
    )


def set_description(connection: Connection, kb_id: UUID, description: str | None) -> None:
    connection.execute(update(knowledge_bases).filter_by(id=kb_id).values(description=description))


def set_language(connection: Connection, kb_id: UUID, language: Language) -> None:
    connection.execute(update(knowledge_bases).filter_by(id=kb_id).values(language=language))


def set_time_zone(connection: Connection, kb_id: UUID, time_zone: str | None) -> None:
    connection.execute(update(knowledge_bases).filter_by(id=kb_id).values(time_zone=time_zone))


def set_refusal(connection: Connection, kb_id: UUID, refusal: Refusal) -> None:
    connection.execute(update(knowledge_bases).filter_by(id=kb_id).values(refusal=refusal))


def lock(connection: Connection, kb_id: UUID) -> StoredKb:
    """Hold the row until the transaction ends, so that revisions commit in their order."""
    # FOR NO KEY UPDATE: rows that merely refer to the knowledge base can still be written meanwhile.
    row = connection.execute(
        select(knowledge_bases).filter_by(id=kb_id).with_for_update(key_share=True)
    ).first()
    if row is None:
        raise FootnoteError("That knowledge base no longer exists.")
    return stored(connection, row)


def log_change(connection: Connection, kb_id: UUID, document_id: UUID, action: Action) -> None:
    """Raise the revision, which retires the cached responses."""
    revision = connection.scalar(
        update(knowledge_bases)
        .filter_by(id=kb_id)
        .values(revision=knowledge_bases.c.revision + 1)
        .returning(knowledge_bases.c.revision)
    )
    cache.retire(connection, kb_id)
    connection.execute(
        insert(document_changes).values(
            kb_id=kb_id, revision=revision, document_id=document_id, action=action
        )
    )
    for narrower_id in _narrower(connection, kb_id):
        log_change(connection, narrower_id, document_id, "wider")


def has_changed_since(connection: Connection, kb_id: UUID, revision: int) -> bool:
    """It then can't change until the transaction ends."""
    current = select(knowledge_bases.c.revision).filter_by(id=kb_id).with_for_update(read=True)
    return bool(connection.scalar(current) != revision)


def changes_from(connection: Connection, kb_id: UUID, revision: int) -> list[Change]:
    """The change that made `revision`, and all later ones."""
    log = document_changes.c
    rows = connection.execute(
        select(log.revision, log.document_id, log.action)
        .where(log.kb_id == kb_id, log.revision >= revision)
        .order_by(log.revision)
    )
    return [Change(*row) for row in rows]


def _narrower(connection: Connection, kb_id: UUID) -> list[UUID]:
    return list(connection.scalars(select(knowledge_bases.c.id).filter_by(wider_id=kb_id).order_by("id")))
