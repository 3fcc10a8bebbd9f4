"""Which files to add, and the names they are cited by."""

import unicodedata
from collections.abc import Collection
from pathlib import Path

from core.errors import UnreadableFileError
from core.language.text import clean, one_line
from kb.readers.limits import MAX_FILE_BYTES, check_size

NAME_CHARS = 500
_NEVER_DOCUMENTS = frozenset(
    {"node_modules", "__pycache__", "__MACOSX", "package-lock.json", "pnpm-lock.yaml"}
)
_ENVIRONMENT_NAMES = ("venv", "site-packages", "dist-packages", "node_modules", "bower_components")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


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


def is_wanted(name: str) -> bool:
    """In a folder or a repository, hidden files and tools' leftovers are passed over."""
    # "~$" starts the lock file of a document that is open in Office.
    return not name.startswith((".", "~$")) and name not in _NEVER_DOCUMENTS


def is_clutter(name: str) -> bool:
    """So common, and so plainly no document, that a report doesn't name it."""
    return name.startswith((".git", "._", "~$")) or name == ".DS_Store" or name in _NEVER_DOCUMENTS


def is_environment(name: str, children: Collection[str]) -> bool:
    """Whether a folder holds installed packages or a tool's cache, by its name or the names in it."""
    if name in _ENVIRONMENT_NAMES or name.endswith((".egg-info", ".dist-info")):
        return True
    if name == "vendor" and any(child in ("modules.txt", "autoload.php", "bundle") for child in children):
        return True
    return any(child in _ENVIRONMENT_MARKS or child.endswith(".dist-info") for child in children)
