"""The XML parts of an Office or OpenDocument file."""

import posixpath
from collections.abc import Iterator
from io import BytesIO
from typing import Any, TypeAlias
from zipfile import ZipFile

from lxml import etree

Element: TypeAlias = Any

# "Strict" Office files have the same elements under other names.
_STRICT_NAMESPACES = (b"wordprocessingml", b"drawingml", b"officeDocument")


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = ZipFile(BytesIO(data))
        self._names = {name.lower(): name for name in self._zip.namelist()}

    def part(self, name: str) -> Element:
        """A missing part is an empty element, since most parts are optional."""
        found = self._names.get(posixpath.normpath(name).lstrip("/").lower())
        content = self._zip.read(found) if found else b""
        return parse(content.strip() or b"<missing/>")

    def relations(self, name: str) -> dict[str, tuple[str, str]]:
        """By its id, the kind of each thing that a part refers to, and its address or part's name."""
        folder, file = posixpath.split(name)
        found = {}
        for relation in self.part(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = relation.get("Target", "")
            if relation.get("TargetMode") != "External":
                target = posixpath.join(folder, target)
            found[relation.get("Id")] = (relation.get("Type", "").rpartition("/")[2], target)
        return found


def parse(content: bytes) -> Element:
    for name in _STRICT_NAMESPACES:
        content = content.replace(
            b'="http://purl.oclc.org/ooxml/%s/' % name, b'="http://schemas.openxmlformats.org/%s/2006/' % name
        )
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(content, parser)
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def local_name(element: Element) -> str:
    name: str = element.tag.rpartition("}")[2]
    return name


def attributes(element: Element) -> dict[str, str]:
    """By their names without the namespace. An element that is missing has none."""
    return {} if element is None else {name.rpartition("}")[2]: value for name, value in element.items()}


def children(element: Element) -> Iterator[Element]:
    """Office saves some things twice, the second time for older programs. This gives only the first."""
    for child in element:
        if not child.tag.endswith("}AlternateContent"):
            yield child
        elif len(child):
            yield from children(child[0])


def whole_number(text: str | None, default: int = 0) -> int:
    return int(text) if text and len(text) < 12 and text.removeprefix("-").isdecimal() else default
