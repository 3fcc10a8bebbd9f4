"""Finding the files to add, and the names they are cited by."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.errors import UnreadableFileError
from core.text import clean, counted, one_line
from kb.readers import is_supported
from kb.readers.limits import MAX_FILE_BYTES, check_size

NAME_CHARS = 500
SKIPPED_NAMES_SHOWN = 5
_NEVER_DOCUMENTS = frozenset({"node_modules", "__pycache__", "__MACOSX"})


@dataclass(frozen=True, slots=True)
class Found:
    path: Path
    filename: str
    supported: bool = True


def document_name(name: str) -> str:
    """A name that is safe to store, and the same whether macOS or anything else spelled its accents."""
    return one_line(unicodedata.normalize("NFC", clean(name)))[-NAME_CHARS:] or "untitled"


def find_files(path: Path) -> Iterator[Found]:
    """A named file is always tried. In a folder, hidden files and tools' leftovers are passed over."""
    if not path.is_dir():
        yield Found(path, document_name(path.name))
        return
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if _is_visible(name))
        for name in sorted(filter(_is_visible, names)):
            file = Path(folder, name)
            yield Found(file, document_name(file.relative_to(path).as_posix()), is_supported(name))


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


def _is_visible(name: str) -> bool:
    # "~$" starts the lock file of a document that is open in Office.
    return not name.startswith((".", "~$")) and name not in _NEVER_DOCUMENTS
