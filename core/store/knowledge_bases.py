"""Knowledge bases, and the revision that search indexes follow."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4

from sqlalchemy import Connection, delete, insert, select, update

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
# The last two carry a link's id in place of a document's. An index has nothing to do for them.
Action = Literal["added", "removed", "linked", "unlinked"]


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
    wider_id: UUID | None = None
    private_channel: str | None = None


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


def get(connection: Connection, kb_id: UUID) -> StoredKb | None:
    row = connection.execute(select(knowledge_bases).where(knowledge_bases.c.id == kb_id)).first()
    return StoredKb(**row._asdict()) if row else None


def find(connection: Connection, owner: str, name: str) -> StoredKb | None:
    row = connection.execute(select(knowledge_bases).filter_by(owner=owner, name=normal_name(name))).first()
    return StoredKb(**row._asdict()) if row else None


def list_all(connection: Connection, owner: str | None = None) -> list[StoredKb]:
    query = select(knowledge_bases).filter_by(owner=owner) if owner else select(knowledge_bases)
    rows = connection.execute(query.order_by("owner", "name"))
    return [StoredKb(**row._asdict()) for row in rows]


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
    return StoredKb(**row._asdict()) if row else None


def find_or_create(connection: Connection, owner: str, name: str, settings: Settings) -> StoredKb:
    kb = create(connection, owner, name, settings) or find(connection, owner, name)
    assert kb
    return kb


def remove(connection: Connection, kb_id: UUID) -> None:
    """With its documents, conversations and bindings."""
    connection.execute(delete(knowledge_bases).filter_by(id=kb_id))


def set_models(connection: Connection, kb_id: UUID, embedding_model: str, reranker_model: str) -> None:
    connection.execute(
        update(knowledge_bases)
        .filter_by(id=kb_id)
        .values(embedding_model=embedding_model, reranker_model=reranker_model)
    )


def set_language(connection: Connection, kb_id: UUID, language: Language) -> None:
    connection.execute(update(knowledge_bases).filter_by(id=kb_id).values(language=language))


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
    return StoredKb(**row._asdict())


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


def changes_from(connection: Connection, kb_id: UUID, revision: int) -> list[Change]:
    """The change that made `revision`, and all later ones."""
    log = document_changes.c
    rows = connection.execute(
        select(log.revision, log.document_id, log.action)
        .where(log.kb_id == kb_id, log.revision >= revision)
        .order_by(log.revision)
    )
    return [Change(*row) for row in rows]
