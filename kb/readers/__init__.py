"""Turns a file of any supported format into blocks of plain text."""

from dataclasses import replace

from core.errors import UnreadableFileError
from core.text import clean
from kb.readers.blocks import Reading
from kb.readers.formats import format_of, is_supported
from kb.readers.limits import MAX_FILE_BYTES, MAX_TEXT_CHARS, MEGABYTE

__all__ = ["check_size", "is_supported", "read_document"]


def read_document(filename: str, data: bytes) -> Reading:
    """Raises UnreadableFileError, with a sentence that names the cause and the fix but not the file."""
    check_size(data)
    file_format = format_of(filename, data)
    try:
        reading = file_format.read(data)
    except (UnreadableFileError, MemoryError, ImportError):
        raise
    except RecursionError as error:
        raise UnreadableFileError("The file is nested too deeply to read; simplify its structure.") from error
    except Exception as error:
        # Each library has its own ways of failing on a damaged file, few of them documented.
        raise UnreadableFileError(
            f"The file is corrupt or is not valid {file_format.name}; save or export it again."
        ) from error
    return _storable(reading)


def check_size(data: bytes) -> None:
    if not data:
        raise UnreadableFileError("The file is empty; add one that has text in it.")
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableFileError(f"The file is larger than {MAX_FILE_BYTES // MEGABYTE} MB; split it up.")


def _storable(reading: Reading) -> Reading:
    if sum(len(block.text) for block in reading.blocks) > MAX_TEXT_CHARS:
        raise UnreadableFileError(f"The file has more than {MAX_TEXT_CHARS:,} characters; split it up.")
    blocks = [
        replace(block, text=text, anchor=block.anchor and clean(block.anchor))
        for block in reading.blocks
        if (text := clean(block.text)).strip()
    ]
    if not blocks:
        raise UnreadableFileError("The file is empty of text; add one that has text in it.")
    return replace(reading, blocks=blocks, chapter_id=reading.chapter_id and clean(reading.chapter_id))
