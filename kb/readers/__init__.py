"""Turns a file of any supported format into blocks of plain text.

To add a format, write a function that turns the file's content into a `Reading` (`blocks.py`), and name it
in `formats.py`. `transcript.py` is a short example. A reader that needs several modules has a package.
"""

from dataclasses import replace

from core.errors import UnreadableFileError
from core.language.text import clean
from kb.readers.blocks import Reading
from kb.readers.errors import corrupt, empty_of_text
from kb.readers.formats import DOCX, ODP, ODS, ODT, PPTX, XLSX, identify
from kb.readers.limits import check_size, check_text_length
from kb.readers.metadata import saved_on

# Stored with each document. Raise it when a change makes a file that was read before give other text or
# warnings: documents with a lower number are then read again from their originals. A new format, or a
# faster way to the same result, needs no new number.
READER_VERSION = 1


def read_document(filename: str, data: bytes) -> Reading:
    """Raises UnreadableFileError, with a sentence that names the cause and the fix but not the file."""
    check_size(data)
    file_format, content = identify(filename, data)
    read = file_format.load_reader()
    try:
        reading = read(content)
        if file_format in (DOCX, PPTX, XLSX, ODT, ODP, ODS):
            reading = replace(reading, saved_on=saved_on(data))
    except (UnreadableFileError, MemoryError):
        raise
    except RecursionError as error:
        raise UnreadableFileError("The file is nested too deeply to read; simplify its structure.") from error
    except Exception as error:
        # Each library has its own ways of failing on a damaged file, few of them documented.
        raise corrupt(file_format.name) from error
    return _storable(reading)


def _storable(reading: Reading) -> Reading:
    check_text_length(sum(len(block.text) for block in reading.blocks))
    blocks = [
        replace(block, text=text, anchor=block.anchor and clean(block.anchor))
        for block in reading.blocks
        # A zero-width space only marks where a line may break, and would hide a word from search.
        if (text := clean(block.text).replace("\u200b", "")).strip()
    ]
    if not blocks:
        # The warnings say why, as when all of its text is hidden.
        raise UnreadableFileError(clean(" ".join([str(empty_of_text()), *reading.warnings])))
    chapter_id = reading.chapter_id and clean(reading.chapter_id)
    return replace(
        reading, blocks=blocks, chapter_id=chapter_id, warnings=tuple(map(clean, reading.warnings))
    )
