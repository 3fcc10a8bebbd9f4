"""A quiz on a document, a section, a subject or a whole knowledge base."""

from __future__ import annotations

from collections.abc import Collection
from itertools import chain
from random import Random
from typing import TYPE_CHECKING

from core.errors import GuidanceError
from core.language.text import clean, one_line, shorten
from core.models.pool import ModelPool
from core.protocols import Retriever
from core.schemas import QuizItem
from core.store.database import Database
from core.store.knowledge_bases import StoredKb
from kb.study.amounts import amount_drafts
from kb.study.choosing import choose
from kb.study.drafts import Draft
from kb.study.material import Material, material_for
from kb.study.naming import Naming
from kb.study.requests import MOST_ITEMS
from kb.study.statements import statements_of
from kb.study.synonyms import synonym_drafts
from kb.study.tables import row_drafts
from kb.study.terms import Vocabulary
from kb.study.trends import trend_drafts

if TYPE_CHECKING:
    from kb.study.writing import ItemWriter

TOPIC_CHARS = 300


class QuizMaker:
    def __init__(
        self, database: Database, models: ModelPool, retriever: Retriever, writer: ItemWriter | None
    ) -> None:
        self._database = database
        self._models = models
        self._retriever = retriever
        self._writer = writer

    def make(
        self, kb: StoredKb, topic: str, count: int, *, seed: int | None = None, avoid: Collection[str] = ()
    ) -> list[QuizItem]:
        """Fewer than `count` if the material gives no more.

        `avoid` holds questions that were asked before. They come again only once no others are left.
        """
        if not 1 <= count <= MOST_ITEMS:
            raise GuidanceError(f"A quiz has from 1 to {MOST_ITEMS} questions; ask for a number in between.")
        chance = Random(seed)
        topic = shorten(one_line(clean(topic)), TOPIC_CHARS)
        material = material_for(self._database, self._retriever, kb, topic, chance)
        drafts = self._drafts(kb, material, chance)
        if self._writer:
            drafts += self._writer.drafts(
                kb, [*material.chunks, *material.searched], topic, count, avoid, chance
            )
        unseen = [draft for draft in drafts if draft.question not in avoid]
        if items := choose(unseen, count, chance) or choose(drafts, count, chance):
            return items
        raise GuidanceError(
            f"There is too little in {material.name} for a quiz; choose a wider topic, or a document that has"
            " definitions, rules or tables."
        )

    def _drafts(self, kb: StoredKb, material: Material, chance: Random) -> list[Draft]:
        chunks = [*material.chunks, *material.searched, *material.around]
        statements = statements_of(chunks)
        vocabulary = Vocabulary(chunks, statements)
        drafts = chain(
            Naming(statements, vocabulary, self._models.similarity(kb.embedding_model)).drafts(),
            amount_drafts(statements),
            synonym_drafts(statements),
            trend_drafts(statements, vocabulary),
            row_drafts(statements, chance),
        )
        return list(material.weighed(drafts))
