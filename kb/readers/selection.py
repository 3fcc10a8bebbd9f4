"""Which files of a folder, a repository or a zip are worth reading, judged by their names."""

import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from core.language.text import counted
from kb.readers.formats import DOC, HTML, IMAGE, LATEX, MARKDOWN, MDX, NOTEBOOK, PPT, RST, named_format

# Why a file was skipped. Each finishes "Skipped 3 files ...".
UNSUPPORTED = "of an unsupported type"
HIDDEN = "with a hidden name"
LINK = "stored as a link"
BY_A_TOOL = "made by a tool"
ILLUSTRATION = "kept as artwork for the pages"
_NO_TEXT = "with no text that could be read"
_NO_LIBREOFFICE = "in an old Office format, which needs LibreOffice"

NAMES_SHOWN = 20

# These formats keep their pictures in files of their own. A browser saves a page's in "NAME_files".
_PAGES = (HTML, LATEX, MARKDOWN, MDX, NOTEBOOK, RST)
_ARTWORK_FOLDER = re.compile(
    r"(?:^|/)_?(?:assets|fig(?:ure)?s|icons|images?|imgs?|logos|media|public|screenshots|static|[^/]*_files)/",
    re.IGNORECASE,
)


def is_supported(filename: str) -> bool:
    """Whether the name promises a document. A zip counts: see `archives`."""
    path = PurePosixPath(filename.lower())
    if _is_companion(filename) or reason_if_refused(filename):
        return False
    return path.suffix == ".zip" or named_format(filename) is not None


def reason_if_refused(filename: str) -> str | None:
    """For a file that is only worth a try among others: why it is skipped if it can't be read.

    A picture may be a scanned notice or a logo, and a ".doc" may be a web page that needs no LibreOffice.
    """
    named = named_format(filename)
    if named is IMAGE:
        return _NO_TEXT
    if named in (DOC, PPT) and not (shutil.which("soffice") or shutil.which("libreoffice")):
        return _NO_LIBREOFFICE
    return None


def skipped_among(paths: Collection[str]) -> dict[str, str]:
    """The files not to read, each with the reason. The paths are those inside the folder or zip."""
    has_pages = any(named_format(path) in _PAGES for path in paths)
    skipped = {}
    for path in paths:
        if has_pages and named_format(path) is IMAGE and _ARTWORK_FOLDER.search(path):
            skipped[path] = ILLUSTRATION
        elif _is_companion(path) or not (is_supported(path) or reason_if_refused(path)):
            skipped[path] = UNSUPPORTED
    return skipped


def skipped_warnings(skipped: Mapping[str, str]) -> tuple[str, ...]:
    """A sentence for each reason, which names the files."""
    by_reason = defaultdict(list)
    for name, reason in skipped.items():
        by_reason[reason].append(name)
    return tuple(
        f"Skipped {counted(len(names), 'file')} {reason}: {', '.join(names[:NAMES_SHOWN])}"
        + (", …" if names[NAMES_SHOWN:] else "")
        for reason, names in by_reason.items()
    )


def _is_companion(filename: str) -> bool:
    # Office keeps a lock file beside an open document, and macOS a copy of its attributes.
    return PurePosixPath(filename).name.startswith(("~$", "._"))
