"""The sections that unknown replies pointed to, as a gap's report needs them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Connection, exists, select

from core.schemas import Citation
from core.store.tables import chunks, citations, messages

# An unknown reply's confidence is the chance that one of its suggestions holds the answer.
PROBABLY_DOCUMENTED = 0.5


@dataclass(frozen=True, slots=True)
class Suggested:
    sections: list[Citation]  # the likeliest first
    chance: float
    is_current: bool  # the first one's document has had no new version since


def of(connection: Connection, unknown_ids: Collection[UUID]) -> dict[UUID, Suggested]:
    """By interaction. Those of a removed document are left out."""
    cited = citations.c
    is_current = exists().where(chunks.c.id == cited.chunk_id).label("is_current")
    rows = defaultdict(list)
    for row in connection.execute(
        select(citations, messages.c.interaction_id, messages.c.confidence_score, is_current)
        .join(messages)
        .where(messages.c.interaction_id.in_(unknown_ids), cited.excerpt != "")
        .order_by(cited.number)
    ):
        rows[row.interaction_id].append(row)
    return {
        interaction_id: Suggested(
            [Citation.model_validate(row) for row in found],
            # Most of the chance went with the likeliest one.
            (found[0].confidence_score or 0) if found[0].number == 1 else 0,
            found[0].is_current,
        )
        for interaction_id, found in rows.items()
    }
