"""Reading sitemaps and sitemap indexes."""

import re
from dataclasses import dataclass
from xml.parsers import expat

from core.errors import FootnoteError

# The protocol's own limit.
MAX_ADDRESSES = 50_000
MAX_DEPTH = 20

_ROOT = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex)[\s>/]|<[A-Za-z]")


@dataclass(frozen=True, slots=True)
class Sitemap:
    is_index: bool  # its addresses are those of further sitemaps
    addresses: list[str]


def read_sitemap(data: bytes) -> Sitemap | None:
    """None if this is something else. It is streamed: a tree would take many times the file's size."""
    root = _ROOT.search(re.sub(rb"(?s)<!--.*?-->", b"", data[:4096].replace(b"\0", b"")))
    if not root or not root[1]:
        return None
    path: list[str] = []
    pieces: list[str] = []
    addresses: list[str] = []

    def in_address() -> bool:
        # Those of a page's images and videos lie deeper.
        return path[2:] == ["loc"]

    def start(name: str, _attributes: object) -> None:
        path.append(name.rpartition(":")[2])
        if len(path) > MAX_DEPTH:
            refuse()

    def text(piece: str) -> None:
        if in_address():
            pieces.append(piece)

    def end(_name: str) -> None:
        if in_address():
            addresses.append("".join(pieces).strip())
            pieces.clear()
        path.pop()
        if len(addresses) > MAX_ADDRESSES:
            raise FootnoteError(f"The sitemap lists more than {MAX_ADDRESSES:,} addresses; split it up.")

    def refuse(*_details: object) -> None:
        raise FootnoteError("The sitemap declares entities or nests too deeply; make it a plain sitemap.")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = text, refuse
    try:
        # Templates often leave a blank line before the XML declaration.
        parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise FootnoteError(f"The sitemap is not valid XML ({error}).") from error
    return Sitemap(root[1] == b"sitemapindex", addresses)
