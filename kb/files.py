"""Which files to add, and the names they are cited by."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from core.errors import UnreadableFileError
from core.language.text import clean, counted, one_line
from kb.readers.limits import MAX_FILE_BYTES, check_size

NAME_CHARS = 500
SKIPPED_NAMES_SHOWN = 5
_NEVER_DOCUMENTS = frozenset(
    {"node_modules", "__pycache__", "__MACOSX", "package-lock.json", "pnpm-lock.yaml"}
)


def document_name(name: str) -> str:
    """A name that is safe to store, and the same whether macOS or anything else spelled its accents."""
    return one_line(unicodedata.normalize("NFC", clean(name)))[-NAME_CHARS:] or "untitled"


def read_file(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise UnreadableFileError("It is not an ordinary file.")
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UnreadableFileError(f"Can't read {clean(str(path))} ({error.strerror}).") from error
    if content:
        check_size(content)
    return content


def skipped_warning(names: Sequence[str]) -> str:
    shown = ", ".join(names[:SKIPPED_NAMES_SHOWN]) + (", …" if names[SKIPPED_NAMES_SHOWN:] else "")
    return f"Skipped {counted(len(names), 'file')} of an unsupported type: {shown}"


def is_wanted(name: str) -> bool:
    """In a folder or a repository, hidden files and tools' leftovers are passed over."""
    # "~$" starts the lock file of a document that is open in Office.
    return not name.startswith((".", "~$")) and name not in _NEVER_DOCUMENTS
