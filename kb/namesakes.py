"""Telling a new version of a document from an unrelated file that happens to have its name."""

from collections.abc import Collection, Sequence
from uuid import UUID

from sqlalchemy import Connection

from core.passages import Passage
from core.schemas import Document
from core.store import arrivals, chunks, documents, replaced
from core.store.database import Database
from kb.contents import text_of
from kb.likeness import MOSTLY_THE_SAME, NEARLY_THE_SAME, family_name, likeness

# Of a course's forty lectures, only the latest few are compared with the next.
RELATIVES_COMPARED = 5


def with_its_name(
    database: Database, document: Document, passages: Sequence[Passage], beside: Collection[UUID] | None
) -> Document:
    """The document under the name that it keeps, which is that of whatever it is to replace.

    It replaces none of those `beside` it in the same upload. With None, as in a zip, it is compared
    with its namesakes alone.
    """
    with database.read() as connection:
        if not arrivals.provenance_of(connection, document)[1]:
            return documents.get(connection, document.id) or document
        text = text_of(passages)
        named_so = arrivals.live_namesakes(connection, document, in_folders=beside is not None)
        namesakes = [other for other in named_so if other.id not in (beside or ())]
        earlier = _most_alike(connection, text, namesakes, MOSTLY_THE_SAME)
        like = None
        if earlier is None and beside is not None:
            like = _most_alike(connection, text, _relatives(connection, document, beside), NEARLY_THE_SAME)
    with database.write() as connection:
        name = arrivals.decide(connection, document, earlier, like.filename if like else None)
    return document.model_copy(update={"filename": name})


def news_of(connection: Connection, document: Document) -> list[str]:
    """What its uploader is told of the documents that were there before it."""
    news = []
    if version := document.replaces and replaced.get(connection, document.kb_id, document.replaces):
        news.append(
            f"It replaces the version of {version.uploaded_at:%Y-%m-%d %H:%M} UTC,"
            f" which can be restored for {replaced.KEPT.days} days."
        )
    if document.resembles:
        news.append(f"It is kept beside {document.resembles}, and may be meant to replace it.")
    return news


def _relatives(connection: Connection, document: Document, beside: Collection[UUID]) -> list[Document]:
    family = family_name(document.filename)
    related = [
        document_id
        for document_id, name in documents.names_in(connection, document.kb_id).items()
        if name != document.filename and document_id not in beside and family_name(name) == family
    ]
    found = [other for document_id in related if (other := documents.get(connection, document_id))]
    return sorted(found, key=lambda other: other.uploaded_at)[-RELATIVES_COMPARED:]


def _most_alike(
    connection: Connection, text: str, candidates: Sequence[Document], least: float
) -> Document | None:
    scored = [
        (likeness(text_of([chunk.passage for chunk in chunks.of(connection, other.id)]), text), other)
        for other in candidates
    ]
    score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    return best if score >= least else None
