"""A file that comes with a question, as the text that the question is about. Nothing of it is indexed."""

from collections.abc import Sequence
from dataclasses import dataclass

from core import clock
from core.errors import GuidanceError, UnreadableFileError
from core.language import tracebacks
from core.language.keywords import keywords
from core.language.text import shorten
from kb.contents import read_contents, text_of
from kb.files import document_name
from kb.readers.isolation import IsolatedReader
from kb.readers.limits import MEGABYTE

MOST_FILES = 3
MOST_BYTES = 10 * MEGABYTE
# Someone is waiting for the answer, on a thread that others' questions need too.
TIME_LIMIT_SECONDS = 30
_NAME_CHARS = 80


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
    shown = shorten(document_name(name), _NAME_CHARS)
    return GuidanceError(f"I can't read {shown}, so please paste its text into your question. {error}")


def read_attached(files: Sequence[tuple[str, bytes]], question: str, most_chars: int) -> Attached:
    check_sizes([len(content) for _, content in files])
    parts: list[str] = []
    with IsolatedReader(TIME_LIMIT_SECONDS) as reader:
        for name, content in files:
            try:
                passages = read_contents(reader, document_name(name), content, clock.now().date()).passages
            except UnreadableFileError as error:
                raise cannot_read(name, error) from error
            whole = text_of(passages)
            is_short = len(whole) <= most_chars or tracebacks.without_frames(whole) != whole
            parts += [whole] if is_short else [text_of([passage]) for passage in passages]
    if len(text := "\n".join(parts)) <= most_chars or len(parts) == 1:
        return Attached(text, len(text) > most_chars)
    return Attached(_closest(parts, question, most_chars), is_partial=True)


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
