"""A document's main sections, whatever levels its headings have and whether it has any."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.answering.overview.names import plain_heading
from core.answering.overview.targets import CLOCK
from core.language.keywords import keywords
from core.language.lexicon import (
    AIM_HEADINGS,
    ASIDE_HEADINGS,
    CLOSING_HEADINGS,
    PAUSE_HEADINGS,
    TEST_HEADINGS,
)
from core.language.markdown import split_code
from core.passages import Chunk

# With fewer sections than this, their subsections are the main ones.
FEWEST = 4
# So are those of a section that is more than this share of the whole.
LARGEST_SHARE = 0.5
AIMED_AT = 3

_ASIDE = re.compile(rf"[\W\d]*(?:{ASIDE_HEADINGS}|{AIM_HEADINGS})\W*", re.IGNORECASE)
_AIMS = re.compile(rf"[\W\d]*(?:{AIM_HEADINGS}|{CLOSING_HEADINGS})\W*", re.IGNORECASE)
_CLOSING = re.compile(rf"[\W\d]*(?:{CLOSING_HEADINGS})\W*", re.IGNORECASE)
_TEST = re.compile(rf"\b(?:{TEST_HEADINGS})\b", re.IGNORECASE)
_UNTITLED = re.compile(rf"{CLOCK.pattern}|slide \d+|\W*(?:{PAUSE_HEADINGS})\W*|\W*\w+!+", re.IGNORECASE)
_CONTINUED = re.compile(r"(?i)\W+(?:cont(?:inued|'?d|\.)?|\d+ ?(?:/|of) ?\d+)\W*$| \(\d\)$")


@dataclass(frozen=True, slots=True)
class _Placed:
    chunk: Chunk
    path: tuple[str, ...]  # the headings that have yet to tell it from others
    weight: int


@dataclass(frozen=True, slots=True)
class MainSection:
    heading: str  # empty if it has none
    members: Sequence[_Placed]

    @property
    def chunks(self) -> list[Chunk]:
        return [member.chunk for member in self.members]

    @property
    def is_closing(self) -> bool:
        """Whether it is the author's own summary."""
        return bool(_CLOSING.fullmatch(self.heading))

    @property
    def weight(self) -> int:
        """Characters of prose."""
        return sum(member.weight for member in self.members)


def main_sections(chunks: Sequence[Chunk], depth: int, title: str) -> list[MainSection]:
    """Of one document, or of a section of it whose heading is `depth` deep."""
    tested = [chunk for chunk in chunks if not any(map(_TEST.search, chunk.passage.headings[depth:]))]
    kept = [c for c in tested if not any(map(_is_aside, c.passage.headings[depth:][-1:]))] or tested
    sections = _parted(MainSection("", [_placed(chunk, depth, title) for chunk in kept]))
    total = sum(section.weight for section in sections)
    while divisible := [section for section in sections if any(member.path for member in section.members)]:
        largest = max(divisible, key=lambda section: section.weight)
        if len(sections) >= FEWEST and largest.weight <= LARGEST_SHARE * total:
            break
        at = sections.index(largest)
        sections[at : at + 1] = _parted(largest)
    return sections


def as_one(heading: str, sections: Sequence[MainSection]) -> MainSection:
    return MainSection(heading, [member for section in sections for member in section.members])


def aims_of(chunks: Sequence[Chunk]) -> frozenset[str]:
    """The keywords of its learning objectives and its own summary, where the author has said what matters."""
    stating = (c for c in chunks if _AIMS.fullmatch(plain_heading(c.passage.section_heading or "")))
    return frozenset(stem for chunk in stating for stem in keywords(_prose(chunk)))


def spread(sections: Sequence[MainSection], most: int, aims: frozenset[str]) -> list[MainSection]:
    """The larger ones, from all through the document. One that its aims name counts as larger."""

    def worth(section: MainSection) -> float:
        stems = set(keywords(section.heading))
        is_named = 2 * len(stems & aims) > len(stems) or section.is_closing
        return section.weight * (AIMED_AT if is_named else 1)

    step = -(-len(sections) // (3 * most)) or 1
    runs = [sections[start : start + step] for start in range(0, len(sections), step)]
    kept = [(max(run, key=worth), sum(map(worth, run))) for run in runs]
    while len(kept) > most:
        at = min(range(len(kept) - 1), key=lambda n: kept[n][1] + kept[n + 1][1])
        (first, one), (second, other) = kept[at : at + 2]
        kept[at : at + 2] = [(max(first, second, key=worth), one + other)]
    return [section for section, _ in kept]


def _prose(chunk: Chunk) -> str:
    return "".join(
        piece for piece, is_code in split_code(chunk.passage.content) if not (is_code and "\n" in piece)
    )


def _is_aside(heading: str) -> bool:
    return bool(_ASIDE.fullmatch(plain_heading(heading)))


def _placed(chunk: Chunk, depth: int, title: str) -> _Placed:
    """A heading that names nothing is left empty, so that what is under it goes with the section before."""
    headings = (plain_heading(h) for h in chunk.passage.headings[depth:] if h != title and not _is_aside(h))
    path = tuple("" if _UNTITLED.fullmatch(heading) else _CONTINUED.sub("", heading) for heading in headings)
    return _Placed(chunk, path, len(_prose(chunk)))


def _parted(section: MainSection) -> list[MainSection]:
    """What stands before its first subsection keeps its heading. Later text with none goes with the last."""
    parts: list[tuple[str, list[_Placed]]] = []
    for member in section.members:
        heading = "".join(member.path[:1]) or (parts[-1][0] if parts else section.heading)
        if not parts or heading != parts[-1][0]:
            parts.append((heading, []))
        parts[-1][1].append(_Placed(member.chunk, member.path[1:], member.weight))
    return [MainSection(heading, members) for heading, members in parts]
