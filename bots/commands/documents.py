"""Commands on a knowledge base's documents."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from bots.commands.context import (
    CANCEL,
    AskForFiles,
    Caller,
    CommandServices,
    Screen,
    current_kb,
    kb_to_change,
    may_change,
    said,
)
from bots.commands.destinations import EVERYONE, kb_for_files, made
from bots.replies.buttons import Button, Pager
from bots.replies.paragraphs import Paragraph, bold, item, line, note
from bots.replies.uploads import ROWS_OF_BUTTONS, question_buttons
from core.errors import FootnoteError
from core.jobs import Attachment, Task, Upload
from core.language.text import counted, shorten
from core.schemas import Document
from core.store import documents
from core.store.knowledge_bases import StoredKb
from kb import actions
from kb.files import document_name
from kb.sources.secret_addresses import task_to_add

PAGE_SIZE = 10
NAME_CHARS = 60
ERROR_CHARS = 70
WARNING_CHARS = 110


def ask_for_files(services: CommandServices, caller: Caller, audience: str = "") -> AskForFiles:
    for_everyone = audience == EVERYONE
    return AskForFiles(kb_for_files(services, caller, for_everyone=for_everyone), for_everyone)


def upload_request(
    services: CommandServices,
    caller: Caller,
    attachments: Sequence[Attachment],
    *,
    for_everyone: bool = False,
) -> Upload:
    kb = kb_for_files(services, caller, for_everyone=for_everyone)
    if not attachments:
        raise FootnoteError("Attach a file to add.")
    return Upload(kb_id=made(services, caller, kb).id, attachments=tuple(attachments))


def add_source(
    services: CommandServices, caller: Caller, address: str, audience: str = "", links: str = ""
) -> Task:
    kb = kb_for_files(services, caller, for_everyone=audience == EVERYONE)
    address = address.strip("<> ")
    try:
        parts = urlsplit(address if "://" in address else f"https://{address}")
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https", "webcal", "webcals") or not parts.hostname or " " in address:
        raise FootnoteError(
            "Give the address of a web page, a sitemap, a calendar, or something in Google Drive, Notion or"
            " Confluence, such as https://example.org/handbook."
        )
    return task_to_add(made(services, caller, kb).id, parts.geturl(), services.settings, crawl=bool(links))


def sync(services: CommandServices, caller: Caller) -> Task:
    return Task(kb_id=kb_to_change(services, caller).id, action="sync")


def list_documents(services: CommandServices, caller: Caller, page: str = "1") -> Screen:
    kb = current_kb(services, caller)
    listed = _documents(services, kb)
    wider = [note(f"This channel also answers from “{layer.name}”.") for layer in kb.layers[1:]]
    if not listed:
        none = f" has no documents yet; an admin can add some with {caller.prefix} upload."
        return Screen([line(bold(kb.name), none), *wider])
    if not (page.isdecimal() and len(page) < 9):
        raise FootnoteError(f"The page must be a number, as in {caller.prefix} list 2.")
    pager = Pager.at(int(page), len(listed), PAGE_SIZE)
    heading = line(bold(kb.name), f": {counted(len(listed), 'document')}")
    buttons = pager.buttons("list")
    in_doubt = [d for d in pager.of(listed) if d.resembles and d.status == "indexed"][:ROWS_OF_BUTTONS]
    for row, document in enumerate(in_doubt if in_doubt and may_change(services, caller) else [], 1):
        buttons += question_buttons(document.id, document.filename, document.resembles or "", row)
    return Screen([heading, *map(_listed, pager.of(listed)), *wider, *pager.footer()], buttons)


def ask_to_remove(services: CommandServices, caller: Caller, name: str) -> Screen:
    kb = kb_to_change(services, caller)
    listed = _documents(services, kb)
    filename = _named(listed, name, caller).filename
    rows = [document for document in listed if document.filename == filename]
    live = next((document for document in rows if document.status == "indexed"), None)
    upload = next((document for document in reversed(rows) if document.status != "indexed"), None)
    if live and upload:
        state = "has failed" if upload.error else "is still being indexed"
        question = line(
            "A new upload of ", bold(filename), f" {state}. Drop it, and keep the earlier version?"
        )
        drop = Button("Drop the upload", f"remove:{upload.id}", confirms=True)
        return Screen([question], [drop, Button("Remove the earlier version", f"remove:{live.id}"), CANCEL])
    effect = " Answers will stop using it, and its earlier versions are erased too." if live else ""
    return Screen(
        [line("Remove ", bold(filename), " from ", bold(kb.name), f"?{effect}")],
        [Button("Remove", f"remove:{rows[-1].id}", confirms=True), CANCEL],
    )


def remove(services: CommandServices, caller: Caller, document_id: str) -> Screen:
    kb = kb_to_change(services, caller)
    listed = _documents(services, kb)
    document = next((d for d in listed if str(d.id) == document_id), None)
    if document is None:
        raise FootnoteError("That document has been removed or replaced, or this channel no longer uses it.")
    with services.database.write() as connection:
        if document.status == "indexed":
            actions.remove_document(connection, caller.actor, kb, document.filename, keeps_uploads=True)
            return said("Removed ", bold(document.filename), ".")
        actions.cancel_upload(connection, caller.actor, kb, document)
    stays = any(d.filename == document.filename and d.status == "indexed" for d in listed)
    return said(
        "Dropped the upload of ", bold(document.filename), ". The earlier version stays." if stays else "."
    )


def suggest_documents(services: CommandServices, caller: Caller, typed: str) -> dict[str, str]:
    """Label → value. The value is an id, because a name may be longer than a value can be."""
    listed = _documents(services, kb_to_change(services, caller))
    return {d.filename: str(d.id) for d in listed if typed.casefold() in d.filename.casefold()}


def named(services: CommandServices, caller: Caller, name: str) -> Document:
    return _named(_documents(services, kb_to_change(services, caller)), name, caller)


def _documents(services: CommandServices, kb: StoredKb) -> list[Document]:
    with services.database.read() as connection:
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
    elif document.warnings:
        detail += f"; ⚠️ {shorten(' '.join(document.warnings), WARNING_CHARS)}"
    # The end of a long path says more than its start.
    name = (
        document.filename if len(document.filename) <= NAME_CHARS else f"…{document.filename[-NAME_CHARS:]}"
    )
    return item(f"{name} ({detail})")
