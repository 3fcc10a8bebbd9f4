"""The names that a source's documents are stored by, where their own are taken."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate, chain, count
from pathlib import PurePosixPath

from kb.files import document_name
from kb.sources.locations import shown


class Names:
    def __init__(self, location: str, listed: Collection[str], stored: Iterable[str]) -> None:
        """`listed` are the names in the source now, and `stored` those that its documents have here."""
        path = PurePosixPath(shown(location).partition("?")[0].removesuffix(".git"))
        self._labels = document_name(path.name), document_name(f"{path.parent.name} {path.name}")
        self._listed = listed
        short, long = map(re.escape, self._labels)
        self._label = re.compile(rf" \((?:{short}(?: \d+)?|{long})\)(?=(?:\.[^./]*)?$)")
        self._stored = {
            self._own(part): part for name in sorted(stored, reverse=True) for part in _parts(name)
        }

    def stored_as(self, name: str) -> str | None:
        """The name that this file, zip or subfolder of the source already has here."""
        return self._stored.get(name)

    def choices(self, name: str) -> Iterator[str]:
        """Such as "README.md", "README (docs).md", "README (app docs).md" and "README (docs 2).md"."""
        yield name
        path = PurePosixPath(name)
        for label in chain(self._labels, (f"{self._labels[0]} {number}" for number in count(2))):
            spare = document_name(str(path.with_name(f"{path.stem} ({label}){path.suffix}")))
            if spare not in self._listed:
                yield spare

    def is_among(self, stored: str, names: Collection[str]) -> bool:
        """Whether the stored document is one of these files of the source, or lies in one of them."""
        return any(self._own(part) in names for part in _parts(stored))

    def _own(self, stored: str) -> str:
        return stored if stored in self._listed else self._label.sub("", stored)


def _parts(name: str) -> Iterator[str]:
    """For "a/b.zip/c.md": "a", "a/b.zip" and itself."""
    return accumulate(name.split("/"), "{}/{}".format)
