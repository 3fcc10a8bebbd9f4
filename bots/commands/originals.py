"""Getting at a cited file from chat: a picture of its page, or the file itself."""

import re
from collections.abc import Sequence

from bots.commands.context import (
    Caller,
    CommandServices,
    Errand,
    current_kb,
    id_from,
    is_admin,
    number_from,
    said,
)
from bots.replies.buttons import Button
from core import clock
from core.errors import FootnoteError
from core.jobs import Job, SendFile
from core.passages import Chunk
from core.store import chunks, documents
from core.study import ADMINS_ONLY
from kb.readers import READER_VERSION

NOT_HERE = "That source has been changed or removed, or this channel doesn't use it."
_LABEL_CHARS = 40
# Whatever else a reader leaves out, its author may not have meant anyone to see.
_IN_PLAIN_SIGHT = re.compile(r"\d (?:\w+ )?(?:picture|chart|drawing|frame|included file|output line)s?\.?$")
# These say who else got the message or is invited, which no warning tells.
_WITH_ADDRESSES = (".eml", ".ics", ".ical", ".icalendar")


def file_buttons(sources: Sequence[tuple[Chunk, str]], rows: int) -> list[Button]:
    """For each passage and the part of it that is cited. A web page has its link, and an answer no file."""
    buttons: dict[str, Button] = {}
    files = [(chunk, excerpt) for chunk, excerpt in sources if not (chunk.taught or chunk.url)]
    for row, (chunk, excerpt) in enumerate(files[:rows]):
        name, page = chunk.filename.rpartition("/")[2][-_LABEL_CHARS:], chunk.passage.page
        if page and chunk.filename.lower().endswith(".pdf"):
            span = f"{max(chunk.passage.content.find(excerpt), 0)}:{len(excerpt)}"
            buttons.setdefault(
                label := f"See page {page} of {name}", Button(label, f"page:{chunk.id}:{span}", row=row)
            )
        buttons.setdefault(label := f"Get {name}", Button(label, f"file:{chunk.id}", row=row))
    return list(buttons.values())


def live_chunk(services: CommandServices, caller: Caller, chunk_id: str) -> Chunk:
    kb, wanted = current_kb(services, caller), id_from(chunk_id)
    with services.database.read() as connection:
        if chunk := chunks.live(connection, kb.id, [wanted]).get(wanted):
            return chunk
    raise FootnoteError(NOT_HERE)


def send_page(services: CommandServices, caller: Caller, argument: str) -> Errand:
    chunk_id, _, span = argument.partition(":")
    start, length = map(number_from, span.partition(":")[::2])
    chunk = live_chunk(services, caller, chunk_id)
    # A picture shows no hidden text, but it does show a secret that was blanked.
    if any("secret" in warning for warning in _left_out(services, chunk)) and not is_admin(services, caller):
        raise FootnoteError("That file holds a key or a password, so only an admin can see its pages.")
    return _errand(caller, SendFile(what="page", chunk_id=chunk.id, span=(start, length)), "drawing the page")


def send_original(services: CommandServices, caller: Caller, chunk_id: str) -> Errand:
    chunk, for_admin = live_chunk(services, caller, chunk_id), is_admin(services, caller)
    if not for_admin and (_left_out(services, chunk) or chunk.filename.lower().endswith(_WITH_ADDRESSES)):
        raise FootnoteError(ADMINS_ONLY)
    return _errand(
        caller, SendFile(what="original", chunk_id=chunk.id, for_admin=for_admin), "fetching the file"
    )


def _left_out(services: CommandServices, chunk: Chunk) -> list[str]:
    """What the file holds that its readers are not meant to see."""
    assert chunk.document_id
    with services.database.read() as connection:
        document = documents.get(connection, chunk.document_id)
        version = documents.reader_version(connection, chunk.document_id)
    if document is None:
        raise FootnoteError(NOT_HERE)
    if version != READER_VERSION:
        raise FootnoteError("I have yet to check that file for hidden text; please try again later.")
    parts = (
        part for warning in document.warnings if "left out" in warning.lower() for part in warning.split(", ")
    )
    return [part for part in parts if not _IN_PLAIN_SIGHT.search(part)]


def _errand(caller: Caller, request: SendFile, doing: str) -> Errand:
    return Errand([Job(place=caller.place, asked_at=clock.now(), request=request)], said(f"I'm {doing}."))
