"""A person's deck of flashcards in a knowledge base, scheduled by FSRS."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from io import StringIO
from typing import TYPE_CHECKING, Any, Literal
from uuid import UUID

import fsrs
from sqlalchemy import ColumnElement, Connection, Row, delete, select, update

from core import clock
from core.errors import GuidanceError
from core.language.text import one_line
from core.schemas import Flashcard, QuizItem
from core.store import knowledge_bases, study_items, tables
from core.store.database import Database, upsert
from core.store.knowledge_bases import StoredKb
from core.store.tables import cards

if TYPE_CHECKING:
    from kb.study.quiz_maker import QuizMaker

Grade = Literal["again", "hard", "good", "easy"]
NO_CARDS = "You have no flashcards here yet."

_RATINGS = {
    "again": fsrs.Rating.Again,
    "hard": fsrs.Rating.Hard,
    "good": fsrs.Rating.Good,
    "easy": fsrs.Rating.Easy,
}
_card, _item = cards.c, tables.study_items.c


@dataclass(frozen=True, slots=True)
class Deck:
    kb: StoredKb
    person: str

    def cards(self, connection: Connection) -> list[Flashcard]:
        """The first to fall due comes first."""
        return self._whole(connection, self._rows(connection))

    def card(self, connection: Connection, card_id: UUID) -> Flashcard | None:
        return next(iter(self._whole(connection, self._rows(connection, _card.item_id == card_id))), None)

    def first(self, connection: Connection) -> tuple[Flashcard | None, int, int]:
        """The first to fall due, how many are due and how many there are. Only its source is read."""
        rows, now = self._rows(connection), clock.now()
        whole = (card for row in rows for card in self._whole(connection, [row]))
        return next(whole, None), sum(row.due_at <= now for row in rows), len(rows)

    def add(self, connection: Connection, item_id: UUID, question: str) -> None:
        """One that asks the same already is due again instead."""
        same = next((row.item_id for row in self._rows(connection, _item.question == question)), item_id)
        new = upsert(connection, cards).values(
            person=self.person, item_id=same, schedule="", reviews=0, due_at=clock.now()
        )
        connection.execute(
            new.on_conflict_do_update(index_elements=["person", "item_id"], set_={"due_at": clock.now()})
        )

    def new_items(self, database: Database, maker: "QuizMaker", topic: str, count: int) -> list[QuizItem]:
        """Those that the deck lacks. Nothing is stored."""
        with database.read() as connection:
            held = {row.question for row in self._rows(connection)}
        if new := [
            item for item in maker.make(self.kb, topic, count, avoid=held) if item.question not in held
        ]:
            return new
        raise GuidanceError(
            "You have all the cards that this material gives; choose another topic, or review them."
        )

    def add_new(self, connection: Connection, items: Sequence[QuizItem]) -> None:
        for item in items:
            self.add(connection, study_items.add(connection, self.kb.id, item), item.question)

    def review(
        self, connection: Connection, card_id: UUID, grade: Grade, reviews: int | None = None
    ) -> datetime | None:
        """When it is next due. None if it is not in the deck, or has had other than so many `reviews`."""
        row = next(iter(self._rows(connection, _card.item_id == card_id)), None)
        if row is None or reviews not in (None, row.reviews):
            return None
        before = fsrs.Card.from_json(row.schedule) if row.schedule else fsrs.Card(card_id=0, due=clock.now())
        after, _ = fsrs.Scheduler().review_card(before, _RATINGS[grade], clock.now())
        own = update(cards).filter_by(person=self.person, item_id=card_id, reviews=row.reviews)
        connection.execute(own.values(schedule=after.to_json(), reviews=row.reviews + 1, due_at=after.due))
        return after.due

    def drop(self, connection: Connection, card_id: UUID) -> bool:
        if not self._rows(connection, _card.item_id == card_id):
            return False
        return connection.execute(delete(cards).filter_by(person=self.person, item_id=card_id)).rowcount > 0

    def for_anki(self, connection: Connection) -> bytes:
        """As the text that Anki imports. By the first column, a second import updates the same notes."""
        text = StringIO()
        text.write(f"#separator:tab\n#html:false\n#notetype:Basic\n#deck:{self.kb.name}\n#guid column:1\n")
        for card in self.cards(connection):
            cited = card.citation
            place = cited.source_document + (f", page {cited.page}" if cited.page else "")
            guid = sha256(f"{cited.source_document}\n{card.question}".encode()).hexdigest()[:16]
            back = f"{card.answer}\n\n“{one_line(cited.excerpt)}” ({place})"
            csv.writer(text, "excel-tab", quoting=csv.QUOTE_ALL).writerow([guid, card.question, back])
        return text.getvalue().encode()

    def _whole(self, connection: Connection, rows: Sequence[Row[*tuple[Any, ...]]]) -> list[Flashcard]:
        live = study_items.live(connection, self.kb.id, [row.item_id for row in rows])
        return [
            Flashcard(
                id=row.item_id,
                due_at=row.due_at,
                reviews=row.reviews,
                **live[row.item_id].item.model_dump(exclude={"options"}),
            )
            for row in rows
            if row.item_id in live
        ]

    def _rows(self, connection: Connection, *only: ColumnElement[bool]) -> Sequence[Row[*tuple[Any, ...]]]:
        theirs = (
            select(cards, _item.question).join(tables.study_items).where(_card.person == self.person, *only)
        )
        here = theirs.where(_item.kb_id.in_(knowledge_bases.with_wider(connection, self.kb.id)))
        return connection.execute(here.order_by(_card.due_at, _item.created_at)).all()
