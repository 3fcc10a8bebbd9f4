"""A file that comes with a question, as the text that the question is about. Nothing of it is indexed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from uuid import uuid4

from core import clock
from core.errors import GuidanceError, UnreadableFileError
from core.language import tracebacks
from core.language.keywords import keywords
from core.language.text import one_line, shorten
from core.passages import Chunk, Passage
from core.study import FileSummary
from kb.contents import read_contents, text_of
from kb.files import document_name
from kb.readers.isolation import IsolatedReader
from kb.readers.limits import MEGABYTE

MOST_FILES = 3
MOST_BYTES = 10 * MEGABYTE
# Someone is waiting for the answer, on a thread that others' questions need too.
TIME_LIMIT_SECONDS = 30
SUMMARY_LINES = 9
SUMMARY_CHARS = 1700  # with its marks, one Discord message
_NAME_CHARS = 80
_PLACE_CHARS = 60


@dataclass(frozen=True, slots=True)
class Attached:
    text: str
    is_partial: bool


def check_sizes(sizes: Sequence[int]) -> None:
    if len(sizes) > MOST_FILES or max(sizes, default=0) > MOST_BYTES:
        raise GuidanceError(
            f"With a question I read up to {MOST_FILES} files of {MOST_BYTES // MEGABYTE} MB each;"
            " paste the part that you mean, or attach a screenshot of it."
        )


def cannot_read(name: str, error: Exception) -> GuidanceError:
    return GuidanceError(f"I can't read {_shown(name)}, so please paste its text into your question. {error}")


def read_attached(files: Sequence[tuple[str, bytes]], question: str, most_chars: int) -> Attached:
    parts: list[str] = []
    for _, passages in _read(files):
        whole = text_of(passages)
        is_short = len(whole) <= most_chars or tracebacks.without_frames(whole) != whole
        parts += [whole] if is_short else [text_of([passage]) for passage in passages]
    if len(text := "\n".join(parts)) <= most_chars or len(parts) == 1:
        return Attached(text, len(text) > most_chars)
    return Attached(_closest(parts, question, most_chars), is_partial=True)


def sum_up_attached(files: Sequence[tuple[str, bytes]]) -> FileSummary:
    """The sentences are chosen as for a document, but by their words alone, since nothing is embedded."""
    # An adapter imports this module, and has no use for the numpy that choosing needs.
    from core.answering.overview.choosing import slots_for
    from core.answering.overview.fitting import fitted
    from core.answering.overview.sections import aims_of, main_sections, spread

    points: list[tuple[str, str]] = []
    for name, passages in _read(files):
        chunks = [Chunk(uuid4(), name, None, passage, position=n) for n, passage in enumerate(passages)]
        sections, aims = main_sections(chunks, 0, ""), aims_of(chunks)
        if not (slots := slots_for(spread(sections, SUMMARY_LINES // len(files), aims), aims)):
            raise GuidanceError(
                f"{_shown(name)} has no sentences to summarise; ask a question about it instead."
            )
        for line in fitted(
            slots,
            lambda lines: len(files) * sum(len(each.text) + _PLACE_CHARS for each in lines) <= SUMMARY_CHARS,
        ):
            page = line.chunk.passage.page
            place = filter(
                None, (_shown(name) * bool(files[1:]), line.section.heading, f"page {page}" * bool(page))
            )
            points.append(
                (shorten(", ".join(place), _PLACE_CHARS), shorten(one_line(line.excerpt), len(line.text) + 1))
            )
    together = groupby(points, lambda point: point[0] or point)
    runs = ([*run] for _, run in together)
    return FileSummary(points=tuple((run[0][0], " ".join(text for _, text in run)) for run in runs))


def _read(files: Sequence[tuple[str, bytes]]) -> list[tuple[str, Sequence[Passage]]]:
    check_sizes([len(content) for _, content in files])
    read: list[tuple[str, Sequence[Passage]]] = []
    with IsolatedReader(TIME_LIMIT_SECONDS) as reader:
        for name, content in files:
            try:
                read.append(
                    (name, read_contents(reader, document_name(name), content, clock.now().date()).passages)
                )
            except UnreadableFileError as error:
                raise cannot_read(name, error) from error
    return read


def _shown(name: str) -> str:
    return shorten(document_name(name), _NAME_CHARS)


def _closest(parts: Sequence[str], question: str, most_chars: int) -> str:
    """Those with most of the question's words, and else the first."""
    asked = set(keywords(question))
    ranked = sorted(range(len(parts)), key=lambda n: -len(asked.intersection(keywords(parts[n]))))
    chosen, room = list[int](), most_chars
    for position in ranked:
        if chosen and len(parts[position]) > room:
            break
        chosen.append(position)
        room -= len(parts[position]) + 1
    return "\n".join(parts[position] for position in sorted(chosen))
