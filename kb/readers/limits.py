"""How much one file may hold. Each limit is well above real use, and a file past it is refused."""

from core.errors import UnreadableFileError

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 100 * MEGABYTE
MAX_PAGES = 5_000
# 5,000 dense pages hold about this much.
MAX_TEXT_CHARS = 30_000_000
MAX_TABLE_CELLS = 5_000_000
# Of JSON and YAML.
MAX_NESTING = 100

# Of a zip with the zips inside it, and of the formats that are zips: DOCX, PPTX, XLSX and EPUB.
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_ARCHIVE_FILES = 5_000
MAX_ARCHIVE_DEPTH = 3
# Entries of any kind in one zip. A slide takes several.
MAX_PACKAGE_PARTS = 50_000


def check_size(data: bytes) -> None:
    if not data:
        raise UnreadableFileError("The file is empty; add one that has text in it.")
    check_byte_count(len(data))


def check_byte_count(count: int) -> None:
    if count > MAX_FILE_BYTES:
        raise UnreadableFileError(f"The file is larger than {MAX_FILE_BYTES // MEGABYTE} MB; split it up.")


def check_page_count(count: int) -> None:
    if count > MAX_PAGES:
        raise UnreadableFileError(f"The file has more than {MAX_PAGES:,} pages; split it up.")


def check_text_length(length: int) -> None:
    if length > MAX_TEXT_CHARS:
        raise UnreadableFileError(f"The file has more than {MAX_TEXT_CHARS:,} characters; split it up.")


def check_cell_count(count: int) -> None:
    if count > MAX_TABLE_CELLS:
        raise UnreadableFileError(f"A table has more than {MAX_TABLE_CELLS:,} cells; split it up.")
