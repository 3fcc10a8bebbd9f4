"""A folder on this machine as a source."""

import os
from functools import partial
from pathlib import Path

from core.errors import FootnoteError
from core.language.text import clean
from kb.files import document_name, is_wanted, read_file, skipped_warning
from kb.readers import is_supported
from kb.sources.listing import Entry, Listing


def list_folder(root: Path) -> Listing:
    try:
        os.scandir(root).close()
    except OSError as error:
        raise FootnoteError(f"The folder can't be read on this machine ({error.strerror}).") from error
    listing = Listing()
    skipped = []

    def note_failure(error: OSError) -> None:
        listing.failures.append(f"Can't read {clean(error.filename)} ({error.strerror}).")

    for folder, subfolders, files in os.walk(root, onerror=note_failure):
        subfolders[:] = sorted(filter(is_wanted, subfolders))
        for file in sorted(filter(is_wanted, files)):
            path = Path(folder, file)
            name = document_name(path.relative_to(root).as_posix())
            if is_supported(file):
                listing.entries.append(Entry(name, None, partial(_read, name, path)))
            else:
                skipped.append(name)
    if skipped:
        listing.warnings.append(skipped_warning(skipped))
    return listing


def _read(name: str, path: Path) -> tuple[str, bytes]:
    return name, read_file(path)
