"""Storing a file as pending, and the name that it takes beside the documents that are there."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, insert, select, update

from core import clock
from core.errors import FootnoteError, UnreadableFileError
from core.schemas import Document
from core.store import knowledge_bases, versions
from core.store.documents import Origin, hash_of
from core.store.tables import documents, originals, sources

_MOST_COMPARED = 50
_document = documents.c


@dataclass(frozen=True, slots=True)
class Provenance:
    """Of a file that a person adds. It replaces a document of its name only if it is a new version of it."""

    path: str | None = None  # the same path is the same file, whatever it now says
    folder: str | None = None  # tells it apart if its name is taken


def receive(
    connection: Connection,
    kb_id: UUID,
    filename: str,
    content: bytes,
    origin: Origin | Provenance | None = None,
) -> Document:
    """Store a file as pending. If it is there already, return its document.

    With no origin it replaces whatever has its name, as the API promises.
    """
    knowledge_bases.lock(connection, kb_id)
    if connection.scalar(select(_document.id).filter_by(kb_id=kb_id, filename=filename, kind="answer")):
        raise UnreadableFileError("A taught answer has this name; rename the file.")
    details: dict[str, Any] = {"content_hash": hash_of(content)}
    if isinstance(origin, Origin):
        _check_claim(connection, kb_id, filename, origin)
        details |= {"source_id": origin.source_id, "url": origin.url, "stands_in_for": None}
    elif origin:
        others = _namesakes(connection, kb_id, filename)
        own = next((row for row in others if origin.path and row.path == origin.path), None)
        same = [row for row in others if row.content_hash == details["content_hash"]]
        own = own or next(iter(same), None)
        details |= {"given_name": filename, "folder": origin.folder, "undecided": not own or own.undecided}
        details["path"] = own.path if own and own.path else origin.path
        filename = own.filename if own else filename
    _overtake(connection, kb_id, filename, details)
    named = select(documents).filter_by(kb_id=kb_id, filename=filename)
    if row := connection.execute(named.filter_by(content_hash=details["content_hash"])).first():
        # The same content, whose latest sender it now belongs to.
        whose: dict[str, Any] = {
            name: details[name] for name in ("source_id", "url", "stands_in_for") if name in details
        }
        whose |= {"path": details["path"]} if details.get("path") and not row.source_id else {}
        if whose or (row.undecided and not details.get("undecided")):
            decided = row.undecided and details.get("undecided", False)
            connection.execute(update(documents).filter_by(id=row.id).values(**whose, undecided=decided))
        return Document.model_validate(row)
    live = connection.execute(named.filter_by(status="indexed")).first()
    document = Document(
        id=uuid4(),
        kb_id=kb_id,
        filename=filename,
        status="pending",
        chunks_count=0,
        uploaded_at=clock.now(),
        replaces=live.id if live and not details.get("undecided") else None,
    )
    connection.execute(insert(documents).values(**document.model_dump(), **details))
    connection.execute(insert(originals).values(document_id=document.id, content=content))
    return document


def provenance_of(connection: Connection, document: Document) -> tuple[Provenance | None, bool]:
    """None unless a person added it; and whether it has yet to be compared with its namesakes."""
    wanted = select(*_document["given_name", "path", "folder", "undecided"]).filter_by(id=document.id)
    row = connection.execute(wanted).first()
    return (Provenance(row.path, row.folder), row.undecided) if row and row.given_name else (None, False)


def live_namesakes(connection: Connection, document: Document, *, in_folders: bool) -> list[Document]:
    """Those that have its name or came with it, and perhaps those that have it in a folder of a source."""
    found = _namesakes(connection, document.kb_id, document.filename)
    if in_folders:
        synced = select(documents).where(
            _document.kb_id == document.kb_id, _document.filename != document.filename
        )
        whose = _document.source_id.is_not(None) | _document.stands_in_for.is_not(None)
        ends_so = _document.filename.endswith(f"/{document.filename}", autoescape=True)
        found += connection.execute(synced.where(whose, ends_so).limit(_MOST_COMPARED))
    return [Document.model_validate(row) for row in found if row.status == "indexed"]


def decide(connection: Connection, document: Document, replaces: Document | None, like: str | None) -> str:
    """Give it the name of the document that it is a new version of, or else a free one."""
    knowledge_bases.lock(connection, document.kb_id)
    name = replaces.filename if replaces else document.filename
    if replaces is None and _is_taken(connection, document, name):
        folder = connection.scalar(select(_document.folder).filter_by(id=document.id))
        like = like or name
        name = next(
            spare for spare in _spare_names(name, folder) if not _is_taken(connection, document, spare)
        )
    decision = update(documents).filter_by(id=document.id, undecided=True)
    connection.execute(decision.values(filename=name, resembles=like, undecided=False))
    # Another attempt may have decided first.
    return connection.scalar(select(_document.filename).filter_by(id=document.id)) or name


def _namesakes(connection: Connection, kb_id: UUID, name: str) -> list[Row[*tuple[Any, ...]]]:
    # Two queries, so that each can use its index.
    wanted = select(documents).where(_document.kb_id == kb_id, _document.status != "error")
    named = connection.execute(wanted.where(_document.filename == name)).all()
    renamed = connection.execute(wanted.where(_document.given_name == name, _document.filename != name))
    return [*named, *renamed]


def _overtake(connection: Connection, kb_id: UUID, filename: str, details: dict[str, Any]) -> None:
    """Drop the failed and the unfinished attempts at this same document. Someone else's file stays."""
    is_ours: ColumnElement[bool] = ~_document.undecided
    if details.get("undecided"):
        has_file = exists().where(originals.c.document_id == _document.id)
        is_ours = (_document.status == "error") & (
            ~has_file | (_document.content_hash == details["content_hash"])
        )
    if details.get("path"):
        is_ours |= _document.path == details["path"]
    is_superseded = (_document.status == "error") | (
        (_document.status != "indexed") & (_document.content_hash != details["content_hash"])
    )
    is_ours |= (_document.status == "error") & (_document.content_hash == details["content_hash"])
    named = delete(documents).filter_by(kb_id=kb_id, filename=filename)
    connection.execute(named.where(is_superseded, is_ours))


def _is_taken(connection: Connection, document: Document, name: str) -> bool:
    holders = select(_document.id).filter_by(kb_id=document.kb_id, filename=name, undecided=False)
    return bool(connection.scalar(holders.where(_document.status != "error", _document.id != document.id)))


def _spare_names(name: str, folder: str | None) -> Iterator[str]:
    path = PurePosixPath(name)
    start = name.removesuffix(path.name) + path.stem
    if folder:
        yield f"{start} ({folder}){path.suffix}"
    for number in count(2):
        yield f"{start} ({number}){path.suffix}"


def _check_claim(connection: Connection, kb_id: UUID, filename: str, origin: Origin) -> None:
    if not connection.scalar(select(exists().where(sources.c.id == origin.source_id))):
        raise FootnoteError("The source was removed while it was being read.")
    allowed = {origin.source_id, None} if origin.replaces_upload else {origin.source_id}
    stored = versions.under_name(connection, kb_id, filename)
    if any(version.source_id not in allowed and version.status != "error" for version in stored):
        raise UnreadableFileError("A document from elsewhere has this name; rename or remove one of them.")
