"""A cited passage's section, a stretch at a time, since one section may be a whole spreadsheet."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from core.passages import Chunk
from core.store import chunks

REACH = 8  # chunks on each side of a stretch's middle


@dataclass(frozen=True, slots=True)
class Stretch:
    number: int  # 0 has the cited chunk in its middle; those before it are negative
    chunks: list[Chunk]
    has_earlier: bool
    has_later: bool


def stretch_of(connection: Connection, cited: Chunk, number: int = 0) -> Stretch | None:
    """None if the section does not reach that far, or is gone."""
    middle = cited.position + number * (2 * REACH + 1)
    first, last = middle - REACH, middle + REACH
    # The section may end anywhere in the stretch, so it is entered from the cited chunk's side.
    entry = replace(cited, position=min(max(cited.position, first), last))
    run = chunks.section_of(connection, entry, 2 * REACH + 1)
    if not run or run[0].passage.headings != cited.passage.headings:
        return None
    inside = [chunk for chunk in run if first <= chunk.position <= last]
    return Stretch(number, inside, run[0].position < first, run[-1].position > last)
