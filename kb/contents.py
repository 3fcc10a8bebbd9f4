"""What a file comes to: its passages, and what is known about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from sqlalchemy import Connection

from core.errors import UnreadableFileError
from core.language.detection import languages_of
from core.passages import Passage
from core.store import documents
from core.store.documents import Kind
from kb.chunking import chunk_reading
from kb.dating import own_date
from kb.readers import READER_VERSION
from kb.readers.errors import empty_of_text
from kb.readers.isolation import IsolatedReader
from kb.secrets import why_secret, without_secrets


class SecretFileError(UnreadableFileError):
    """A private key or a file of credentials."""


@dataclass(frozen=True, slots=True)
class Contents:
    kind: Kind
    passages: Sequence[Passage]
    page_count: int | None
    warnings: tuple[str, ...]
    written_on: str | None = None
    # A glossary has none: its translated names are found by its own search, whatever the models.
    languages: Sequence[str] = ()


def check_not_secret(filename: str, content: bytes) -> None:
    if reason := why_secret(filename, content):
        raise SecretFileError(reason)


def read_contents(reader: IsolatedReader, filename: str, content: bytes, uploaded: date) -> Contents:
    check_not_secret(filename, content)
    if glossary := reader.read_glossary(filename, content):
        return Contents("glossary", glossary.passages, None, glossary.warnings)
    reading = without_secrets(filename, reader.read(filename, content))
    if not (passages := chunk_reading(reading, filename)):
        raise empty_of_text()
    written_on = own_date(filename, passages, uploaded, reading.published_on, reading.saved_on)
    languages = languages_of(passage.content for passage in passages)
    return Contents("document", passages, reading.page_count, reading.warnings, written_on, languages)


def record(connection: Connection, document_id: UUID, contents: Contents) -> None:
    documents.describe(connection, document_id, contents.written_on, contents.languages)
    documents.annotate(
        connection,
        document_id,
        warnings=list(contents.warnings),
        page_count=contents.page_count,
        reader_version=READER_VERSION,
    )


def text_of(passages: Sequence[Passage]) -> str:
    """With each heading once, where it first stands."""
    lines, seen = [], set[str]()
    for passage in passages:
        lines += [*(heading for heading in passage.headings if heading not in seen), passage.content]
        seen.update(passage.headings)
    return "\n".join(lines)
