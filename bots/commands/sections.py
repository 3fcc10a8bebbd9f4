"""Show sources: the whole section behind each citation or suggestion, from the live document."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from bots.commands.context import STALE_BUTTON, Caller, CommandServices, Screen, said
from bots.commands.feedback import exchange_for
from bots.commands.originals import file_buttons, live_chunk
from bots.replies.buttons import NEXT, ROW_LENGTH, Button
from bots.replies.paragraphs import Paragraph, note
from bots.replies.sections import GONE, paged, section_text
from bots.replies.sources import heading
from bots.replies.splitting import Fits
from bots.replies.study import marked
from core.errors import FootnoteError
from core.passages import Chunk, Hit
from core.schemas import Citation
from core.store import browsing, exchanges
from core.store.sections import Stretch, stretch_of

# An interaction and a source's number; then perhaps a stretch, and a page of it (-1 is its last).
_ADDRESS = re.compile(r"([\w-]+):(\d{1,3})(?::(-?\d{1,6}):(-?\d{1,4}))?", re.ASCII)
_MOST_SOURCES = 4 * ROW_LENGTH  # Discord's fifth row turns the pages
_LONG = "A part of a long section"


@dataclass(frozen=True, slots=True)
class Source:
    number: int
    citation: Citation
    stretch: Stretch | None  # None: its chunk is gone
    chunk: Chunk | None = None

    @property
    def title(self) -> Paragraph:
        return heading(f"[{self.number}] ", self.citation)


def show_sources(services: CommandServices, caller: Caller, typed_id: str) -> Screen:
    """All in one message if they fit, and otherwise one at a time."""
    action, sources = _sources(services, caller, typed_id)
    if not sources:
        return said("That reply has no sources.")
    if together := _together(sources, caller.fits):
        return Screen(together, _file_buttons(sources, ROW_LENGTH))
    return _page(action, sources[0], len(sources), None, caller.fits)


def turn_page(services: CommandServices, caller: Caller, argument: str) -> Screen:
    if not (address := _ADDRESS.fullmatch(argument)):
        raise FootnoteError(STALE_BUTTON)
    number, stretch = int(address[2]), int(address[3] or 0)
    action, sources = _sources(services, caller, address[1], (number, stretch))
    if not 1 <= number <= len(sources):
        raise FootnoteError(STALE_BUTTON)
    page = int(address[4]) if address[4] else None
    return _page(action, sources[number - 1], len(sources), page, caller.fits)


def open_section(services: CommandServices, caller: Caller, argument: str) -> Screen:
    """For a passage that no stored answer cites. Whoever can ask about it may read it."""
    if not (address := _ADDRESS.fullmatch(argument)):
        raise FootnoteError(STALE_BUTTON)
    chunk_id, _, mark = address[1].partition("_")
    chunk = live_chunk(services, caller, chunk_id)
    with services.database.read() as connection:
        if not (stretch := stretch_of(connection, chunk, int(address[3] or 0))):
            raise FootnoteError(STALE_BUTTON)
    source = Source(1, Hit(chunk, 0).citation(marked(chunk.passage.content, mark)), stretch, chunk)
    return _page(f"leaf:{address[1]}", source, 1, int(address[4]) if address[4] else None, caller.fits)


def _file_buttons(sources: Sequence[Source], rows: int) -> list[Button]:
    return file_buttons([(source.chunk, source.citation.excerpt) for source in sources if source.chunk], rows)


def _sources(
    services: CommandServices, caller: Caller, typed_id: str, turned_to: tuple[int, int] = (0, 0)
) -> tuple[str, list[Source]]:
    """The start of their buttons' actions, and each at its cited stretch but for the one turned to."""
    exchange, _ = exchange_for(services, caller, typed_id)
    sources = []
    with services.database.read() as connection:
        citations = exchanges.sources(connection, exchange)[:_MOST_SOURCES]
        for number, citation in enumerate(citations, 1):
            stretch = None
            if chunk := browsing.cited_chunk(connection, exchange.kb_id, citation):
                citation = citation.model_copy(update={"chunk_id": chunk.id, "page": chunk.passage.page})
                stretch = stretch_of(connection, chunk, turned_to[1] if number == turned_to[0] else 0)
                if stretch is None and turned_to[1]:
                    raise FootnoteError(STALE_BUTTON)
            sources.append(Source(number, citation, stretch, chunk))
    return f"section:{exchange.id}", sources


def _together(sources: Sequence[Source], fits: Fits) -> list[Paragraph] | None:
    shown: list[Paragraph] = []
    first_with: dict[UUID, int] = {}
    for source in sources:
        if not (stretch := source.stretch):
            text = [note(GONE)]
        elif stretch.has_earlier or stretch.has_later:
            return None
        elif (start := stretch.chunks[0].id) in first_with:
            text = [note(f"The same section as [{first_with[start]}].")]
        else:
            first_with[start] = source.number
            text = section_text(stretch.chunks)
        if not fits(shown := shown + _under(source.title, text)):
            return None
    return shown


def _page(action: str, source: Source, count: int, wanted: int | None, fits: Fits) -> Screen:
    others = [number for number in range(1, count + 1) if number != source.number]
    buttons = [
        Button(f"Source {number}", f"{action}:{number}", row=1 + position // ROW_LENGTH)
        for position, number in enumerate(others)
    ]
    if not (stretch := source.stretch):
        return Screen(_under(source.title, [note(GONE)]), buttons)
    pages, cited = paged(
        stretch.chunks, source.citation, lambda text: fits([source.title, *text, note(_LONG)])
    )
    last = len(pages) - 1
    index = cited if wanted is None else last if wanted < 0 else min(wanted, last)
    turns = {}
    if index > 0 or stretch.has_earlier:
        turns["Previous"] = (stretch.number, index - 1) if index > 0 else (stretch.number - 1, -1)
    if index < last or stretch.has_later:
        turns[NEXT] = (stretch.number, index + 1) if index < last else (stretch.number + 1, 0)
    # Counting a long section's pages would mean laying all of it out.
    is_long = stretch.has_earlier or stretch.has_later
    footer = [note(_LONG if is_long else f"Part {index + 1} of {len(pages)}")] if turns else []
    turning = [Button(label, f"{action}:{source.number}:{to[0]}:{to[1]}") for label, to in turns.items()]
    return Screen(_under(source.title, pages[index]) + footer, turning + _file_buttons([source], 1) + buttons)


def _under(title: Paragraph, text: Sequence[Paragraph]) -> list[Paragraph]:
    return [title, *(replace(paragraph, attached=True) for paragraph in text[:1]), *text[1:]]
