"""A cited section in full, on pages that each fit one message."""

from collections.abc import Sequence
from dataclasses import replace

from bots.replies.excerpts import in_full
from bots.replies.paragraphs import Paragraph, note
from bots.replies.splitting import Fits, split
from core.passages import Chunk
from core.schemas import Citation

GONE = "This source has since been removed or replaced, so its text is gone."


def section_text(chunks: Sequence[Chunk]) -> list[Paragraph]:
    return [paragraph for part in _parts(chunks) for paragraph in part]


def paged(chunks: Sequence[Chunk], citation: Citation, fits: Fits) -> tuple[list[list[Paragraph]], int]:
    """The pages, and the index of the one on which the citation's excerpt starts."""
    parts = _parts(chunks)
    pages = split([paragraph for part in parts for paragraph in part], fits)
    # Paging drops only white space, so a place in the text is known by the other characters before it.
    before = 0
    for chunk, part in zip(chunks, parts, strict=True):
        if chunk.id == citation.chunk_id:
            content = chunk.passage.content
            lead = _quoted(content[: max(0, content.find(citation.excerpt))], taught=chunk.taught)
            before += _length(lead) + _length([p for p in part[:1] if p.kind == "note"])
            break
        before += _length(part)
    for index, page in enumerate(pages):
        if (before := before - _length(page)) < 0:
            return pages, index
    return pages, len(pages) - 1


def _parts(chunks: Sequence[Chunk]) -> list[list[Paragraph]]:
    """One for each chunk. Where they are on several of a document's pages, each page is named."""
    parts = []
    page = chunks[0].passage.page if len({chunk.passage.page for chunk in chunks}) == 1 else None
    for chunk in chunks:
        turn = [note(f"Page {chunk.passage.page} of the document")] if chunk.passage.page != page else []
        parts.append(turn + _quoted(chunk.passage.content, taught=chunk.taught))
        page = chunk.passage.page
    return parts


def _quoted(content: str, *, taught: bool) -> list[Paragraph]:
    return [replace(p, quoted=True, in_same_quote=True) for p in in_full(content, taught=taught)]


def _length(paragraphs: Sequence[Paragraph]) -> int:
    return sum(len("".join(paragraph.text.split())) for paragraph in paragraphs)
