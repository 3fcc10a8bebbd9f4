"""Who calls a tool: what they may reach, and how their questions are run."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from sqlalchemy import Connection

from core.errors import FootnoteError
from core.language.text import clean, one_line
from core.outcomes import Reply
from core.schemas import Citation, QueryRequest
from core.settings import Limits
from core.store import knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import DEFAULT_NAME, OPERATOR, StoredKb

MOST_NAMED = 20


@dataclass(frozen=True, slots=True)
class Scope:
    kb_id: UUID | None = None  # None: every knowledge base of `owner`
    owner: str | None = None  # None: anyone's
    ask_only: bool = False

    def get(self, connection: Connection, kb_id: UUID) -> StoredKb | None:
        kb = knowledge_bases.get(connection, kb_id) if self.kb_id in (None, kb_id) else None
        return kb if kb and self.owner in (None, kb.owner) else None

    def listed(self, connection: Connection) -> list[StoredKb]:
        """The first few, the operator's before any workspace's."""
        if self.kb_id:
            return list(filter(None, [self.get(connection, self.kb_id)]))
        found = knowledge_bases.list_all(connection, self.owner)
        return sorted(found, key=lambda kb: kb.owner != OPERATOR)[:MOST_NAMED]

    def choose(self, connection: Connection, name_or_id: str) -> StoredKb:
        """The refusal is the same for what does not exist and for what is out of reach."""
        typed = one_line(clean(name_or_id)).lower()
        with suppress(ValueError):
            if kb := self.get(connection, UUID(typed)):
                return kb
        if self.kb_id:
            if (kb := self.get(connection, self.kb_id)) and typed in ("", kb.name):
                return kb
        elif kb := knowledge_bases.find(connection, OPERATOR, typed or DEFAULT_NAME):
            return kb
        problem = "There is no such knowledge base" if typed else "There is no default knowledge base"
        choices = self.choices(connection)
        raise FootnoteError(f"{problem}; set `knowledge_base` to {choices}." if choices else f"{problem}.")

    def choices(self, connection: Connection, but: UUID | None = None) -> str:
        return " or ".join(f"“{self.handle(kb)}”" for kb in self.listed(connection) if kb.id != but)

    def handle(self, kb: StoredKb) -> str:
        """What `choose` takes for it. Workspaces may share a name, so theirs go by id."""
        return kb.name if self.kb_id or kb.owner == OPERATOR else str(kb.id)


class Caller(Protocol):
    """All that differs between stdio and HTTP."""

    scope: Scope
    database: Database
    limits: Limits

    async def ask(self, request: QueryRequest) -> Reply: ...

    async def search(self, kb: StoredKb, query: str) -> list[Citation]: ...

    def explain(self, error: Exception) -> str | None:
        """The sentence that this caller may read, or None for a fault in Footnote."""
