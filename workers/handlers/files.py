"""The work of sending someone a cited file, a picture of its page, or their deck."""

from pathlib import PurePosixPath

from core.errors import FootnoteError, UndeliverableError
from core.jobs import SendFile
from core.outcomes import Notice, Outcome
from core.scope import knowledge_base_for
from core.settings import Settings
from core.store import chunks, documents
from core.study import ADMINS_ONLY
from kb.flashcards import Deck
from kb.readers.formats import BINARY, named_format
from kb.readers.page_picture import page_png
from kb.secret_shapes import credentials
from workers.attempt import Attempt


def send_file(attempt: Attempt, settings: Settings) -> Outcome | None:
    name, content, caption = _file(attempt, settings)
    try:
        whereabouts = attempt.replier.send_file(attempt.job, name, content, caption)
    except UndeliverableError as error:
        raise FootnoteError(f"I couldn't send {name}. {error}") from error
    return attempt.conclude(Notice(lines=(whereabouts,))) if whereabouts else None


def _file(attempt: Attempt, settings: Settings) -> tuple[str, bytes, str]:
    place, wanted = attempt.job.place, attempt.job.request
    assert isinstance(wanted, SendFile)
    kb = knowledge_base_for(attempt.database, place, settings)
    with attempt.database.read() as connection:
        if wanted.chunk_id is None:
            deck = Deck(kb, place.user).for_anki(connection)
            return "flashcards.txt", deck, "Your deck. In Anki, choose File, then Import."
        chunk = chunks.live(connection, kb.id, [wanted.chunk_id]).get(wanted.chunk_id)
        content = documents.original(connection, chunk.document_id) if chunk and chunk.document_id else None
    if not (chunk and content):
        raise FootnoteError("That source has just been changed or removed.")
    path, page = PurePosixPath(chunk.filename), chunk.passage.page or 1
    if wanted.what == "original":
        if not wanted.for_admin and _holds_a_secret(path.name, content):
            raise FootnoteError(ADMINS_ONLY)
        return path.name, content, "The file that you asked for."
    start, length = wanted.span
    marked = page_png(content, page, chunk.passage.content[start : start + length])
    return f"{path.stem} page {page}.png", marked, f"Page {page}."


def _holds_a_secret(name: str, content: bytes) -> bool:
    """No warning tells of one in what a reader passes over, such as a script or a notebook's long output."""
    is_text = named_format(name) not in BINARY
    return is_text and bool(
        credentials(content.replace(b"\0", b"").decode(errors="ignore"), in_settings=False)
    )
