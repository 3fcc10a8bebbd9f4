"""Commands on a knowledge base's documents."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from bots.commands.context import (
    CANCEL,
    AskForFiles,
    Caller,
    Desk,
    Screen,
    current_kb,
    kb_to_change,
    log_change,
    said,
)
from bots.replies.buttons import Button, Pager
from bots.replies.paragraphs import Paragraph, bold, item, line
from core.errors import FootnoteError
from core.jobs import Attachment, Task, Upload
from core.language.text import counted, shorten
from core.schemas import Document
from core.store import documents
from core.store.knowledge_bases import StoredKb
from kb.files import document_name

PAGE_SIZE = 10
NAME_CHARS = 60
ERROR_CHARS = 70


def ask_for_files(desk: Desk, caller: Caller) -> AskForFiles:
    return AskForFiles(kb_to_change(desk, caller))


def upload_request(desk: Desk, caller: Caller, attachments: Sequence[Attachment]) -> Upload:
    kb = kb_to_change(desk, caller)
    if not attachments:
        raise FootnoteError("That message has no file to add.")
    return Upload(kb_id=kb.id, attachments=tuple(attachments))


def add_source(desk: Desk, caller: Caller, address: str) -> Task:
    kb = kb_to_change(desk, caller)
    address = address.strip("<> ")
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or " " in address:
        raise FootnoteError(
            "Give the address of a web page or a sitemap, such as https://example.org/handbook."
        )
    return Task(kb_id=kb.id, action="add", argument=parts.geturl())


def sync(desk: Desk, caller: Caller) -> Task:
    return Task(kb_id=kb_to_change(desk, caller).id, action="sync")


def list_documents(desk: Desk, caller: Caller, page: str = "1") -> Screen:
    kb = current_kb(desk, caller)
    listed = _documents(desk, kb)
    if not listed:
        return said(
            bold(kb.name), f" has no documents yet; an admin can add some with {caller.prefix} upload."
        )
    if not (page.isdecimal() and len(page) < 9):
        raise FootnoteError(f"The page must be a number, as in {caller.prefix} list 2.")
    pager = Pager.at(int(page), len(listed), PAGE_SIZE)
    heading = line(bold(kb.name), f": {counted(len(listed), 'document')}")
    return Screen([heading, *map(_listed, pager.of(listed)), *pager.footer()], pager.buttons("list"))


def ask_to_remove(desk: Desk, caller: Caller, name: str) -> Screen:
    kb = kb_to_change(desk, caller)
    document = _named(_documents(desk, kb), name, caller)
    return Screen(
        [line("Remove ", bold(document.filename), " from ", bold(kb.name), "? Answers will stop using it.")],
        [Button("Remove", f"remove:{document.id}", confirms=True), CANCEL],
    )


def remove(desk: Desk, caller: Caller, document_id: str) -> Screen:
    kb = kb_to_change(desk, caller)
    document = next((d for d in _documents(desk, kb) if str(d.id) == document_id), None)
    if document is None:
        raise FootnoteError("That document has been removed or replaced, or this channel no longer uses it.")
    with desk.database.write() as connection:
        documents.remove(connection, kb.id, document.filename)
        log_change(connection, caller, f"removed {document.filename} from {kb.name}")
    return said("Removed ", bold(document.filename), ".")


def suggest_documents(desk: Desk, caller: Caller, typed: str) -> dict[str, str]:
    """Label → value. The value is an id, because a name may be longer than a value can be."""
    listed = _documents(desk, kb_to_change(desk, caller))
    return {d.filename: str(d.id) for d in listed if typed.casefold() in d.filename.casefold()}


def _documents(desk: Desk, kb: StoredKb) -> list[Document]:
    with desk.database.read() as connection:
        return documents.list_in(connection, kb.id)


def _named(listed: list[Document], typed: str, caller: Caller) -> Document:
    """By its id or exact name, else by a part of its name that no other document has."""
    name = document_name(typed)
    loose = name.strip("\"'`“”*…").casefold()
    for matches in (
        [d for d in listed if name in (d.filename, str(d.id))],
        [d for d in listed if loose == d.filename.casefold()],
        [d for d in listed if loose in d.filename.casefold()],
    ):
        if len({document.filename for document in matches}) == 1:
            return matches[0]
    problem = "Several documents match" if matches else "No document matches"
    raise FootnoteError(f"{problem} “{shorten(name, NAME_CHARS)}”; {caller.prefix} list shows the names.")


def _listed(document: Document) -> Paragraph:
    detail = counted(document.chunks_count, "passage") if document.status == "indexed" else document.status
    if document.error:
        detail += f": {shorten(document.error, ERROR_CHARS)}"
    # The end of a long path says more than its start.
    name = (
        document.filename if len(document.filename) <= NAME_CHARS else f"…{document.filename[-NAME_CHARS:]}"
    )
    return item(f"{name} ({detail})")
