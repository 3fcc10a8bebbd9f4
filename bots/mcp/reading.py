"""The tools that only read the database: list_documents and read_section."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from uuid import UUID

from sqlalchemy import Connection

from bots.mcp.callers import Caller, Scope
from bots.mcp.shapes import ListArguments, ListedDocument, ListedKb, Listing, Position, ReadArguments, Section
from core.errors import FootnoteError
from core.language.text import clean
from core.passages import Chunk, Hit
from core.store import browsing, chunks, documents, knowledge_bases
from core.store.sections import stretch_of

# The same for what does not exist and for what is out of reach.
_NO_PASSAGE = "No passage has that `chunk_id`; its document may have changed, so search again for a new one."


def list_documents(caller: Caller, given: ListArguments) -> Listing:
    scope, name = caller.scope, clean(given.name_contains).strip()
    with caller.database.read() as connection:
        kb = scope.choose(connection, given.knowledge_base)
        page, total = browsing.page(connection, kb.id, name, "indexed", given.limit, given.offset)
        listed = [
            ListedDocument(
                source_document=document.filename,
                chunk_id=start.id,
                url=start.url,
                pages=document.page_count,
                passages=document.chunks_count,
                uploaded_at=document.uploaded_at,
            )
            for document in page
            for start in chunks.between(connection, document.id, 0, 0)
        ]
        others = [other for other in scope.listed(connection) if other.id != kb.id]
    end = given.offset + given.limit
    return Listing(
        documents=listed,
        total=total,
        next_offset=end if end < total else None,
        knowledge_base=scope.handle(kb),
        other_knowledge_bases=[
            ListedKb(knowledge_base=scope.handle(other), name=other.name, description=other.description)
            for other in others
        ],
    )


def read_section(caller: Caller, given: ReadArguments) -> Section:
    with caller.database.read() as connection:
        if given.knowledge_base:
            caller.scope.choose(connection, given.knowledge_base)
        cited, is_own = _reachable(connection, caller.scope, given.chunk_id)
        if not (stretch := stretch_of(connection, cited, given.part)):
            raise FootnoteError("The section has no such `part`; use the one in `next` or `previous`.")
        first, last = stretch.chunks[0], stretch.chunks[-1]

        def beyond(edge: Chunk, step: int, goes_on: bool) -> Position | None:
            if goes_on:
                return Position(chunk_id=cited.id, part=given.part + step)
            # Of a wider knowledge base, a caller may read the section that was cited, and not leaf on.
            if not (is_own and edge.document_id):
                return None
            beside = chunks.between(connection, edge.document_id, edge.position + step, edge.position + step)
            return Position(chunk_id=beside[0].id) if beside else None

        return Section(
            source_document=cited.filename,
            headings=list(cited.passage.headings),
            page=first.passage.page,
            url=Hit(first, 0).citation().url,
            text=_text(stretch.chunks),
            is_whole=not (stretch.has_earlier or stretch.has_later),
            previous=beyond(first, -1, stretch.has_earlier),
            next=beyond(last, 1, stretch.has_later),
        )


def _reachable(connection: Connection, scope: Scope, typed_id: str) -> tuple[Chunk, bool]:
    """A live passage that the caller's questions may cite, and whether it is of a knowledge base in scope."""
    found: list[Chunk] = []
    with suppress(ValueError):
        found = chunks.by_id(connection, [UUID(typed_id.strip())])
    document = documents.get(connection, found[0].document_id) if found and found[0].document_id else None
    if document and document.status == "indexed":
        for kb_id in knowledge_bases.with_narrower(connection, document.kb_id):
            if scope.get(connection, kb_id):
                return found[0], kb_id == document.kb_id
    raise FootnoteError(_NO_PASSAGE)


def _text(run: Sequence[Chunk]) -> str:
    lines: list[str] = []
    for page, on_page in groupby(run, lambda chunk: chunk.passage.page):
        if lines and page:
            lines.append(f"[page {page}]")
        lines += (chunk.passage.content for chunk in on_page)
    return "\n".join(lines)
