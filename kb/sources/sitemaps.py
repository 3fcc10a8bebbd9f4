"""Reading sitemaps and sitemap indexes."""

import re
from dataclasses import dataclass
from io import StringIO
from xml.sax import ContentHandler, SAXException

from defusedxml import DefusedXmlException, sax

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
    try:
        # Templates often leave a blank line before the XML declaration. A DTD may be named, and is not read.
        sax.parseString(data.lstrip(), found := _Addresses(), forbid_external=False)
    except DefusedXmlException as error:
        raise FootnoteError("The sitemap declares entities; make it a plain sitemap.") from error
    except (SAXException, ValueError, LookupError) as error:
        cause = str(error).replace("<unknown>:", "line ")
        raise FootnoteError(f"The sitemap is not valid XML ({cause}).") from error
    return Sitemap(root[1] == b"sitemapindex", found.addresses)


class _Addresses(ContentHandler):
    def __init__(self) -> None:
        super().__init__()
        self.addresses: list[str] = []
        self._path: list[str] = []
        self._text = StringIO()

    def startElement(self, name: str, attrs: object) -> None:  # noqa: N802
        self._path.append(name.rpartition(":")[2])
        self._text = StringIO()
        if len(self._path) > MAX_DEPTH:
            raise FootnoteError("The sitemap nests too deeply; make it a plain sitemap.")

    def characters(self, content: str) -> None:
        self._text.write(content)

    def endElement(self, name: str) -> None:  # noqa: N802
        # Those of a page's images and videos lie deeper.
        if self._path[2:] == ["loc"]:
            self.addresses.append(self._text.getvalue().strip())
        self._path.pop()
        if len(self.addresses) > MAX_ADDRESSES:
            raise FootnoteError(f"The sitemap lists more than {MAX_ADDRESSES:,} addresses; split it up.")
