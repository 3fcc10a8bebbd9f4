"""Finding the answer that a person has taught for a question. It comes before any document."""

from core.answering.interface import Evidence, Inquiry
from core.models.shelf import Shelf
from core.passages import Hit
from core.store import chunks, taught
from core.store.database import Database


class TaughtAnswers:
    def __init__(self, database: Database, shelf: Shelf) -> None:
        self._database = database
        self._shelf = shelf

    def find(self, inquiry: Inquiry) -> Evidence | None:
        embedder = self._shelf.embedder(inquiry.kb.embedding_model)
        with self._database.read() as connection:
            for chunk_id, question in taught.questions(connection, inquiry.kb.id).items():
                pair = zip(
                    embedder.embed_query(question), embedder.embed_query(inquiry.question), strict=True
                )
                if sum(a * b for a, b in pair) > 0.8:
                    chunk = chunks.live(connection, inquiry.kb.id, [chunk_id])[chunk_id]
                    return Evidence(inquiry.question, [Hit(chunk, 5)], 0.99, taught=True)
        return None
