"""EPUB: the chapters in the order of the book's spine."""

import posixpath
from dataclasses import replace
from io import BytesIO
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import ZipFile

from core.errors import UnreadableFileError
from core.language.decoding import decode
from core.language.text import one_line
from kb.readers.blocks import Block, Reading
from kb.readers.html.appearance import apply_styles, remove
from kb.readers.html.blocks import node_blocks
from kb.readers.html.css import Rule, parse_rules
from kb.readers.html.page import parse_page
from kb.readers.omissions import Omissions


def read_epub(data: bytes) -> Reading:
    with ZipFile(BytesIO(data)) as book:
        chapters = _chapter_paths(book)
        if _encrypted_paths(book).intersection(chapters):
            raise UnreadableFileError("The book is protected by DRM; add a copy without it.")
        names = set(book.namelist())
        sheets = {
            name: parse_rules(decode(book.read(name))) for name in names if name.lower().endswith(".css")
        }
        omissions = Omissions()
        blocks = [
            block
            for path in chapters
            if path in names
            for block in _chapter(decode(book.read(path)), posixpath.dirname(path), sheets, omissions)
        ]
    warnings = omissions.warnings()
    if missing := sum(path not in names for path in chapters):
        warnings += (f"The book lacks {missing} of its chapters; export it again.",)
    return Reading(blocks, warnings=warnings)


def _chapter_paths(book: ZipFile) -> list[str]:
    container = ElementTree.fromstring(book.read("META-INF/container.xml"))
    package_path = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = ElementTree.fromstring(book.read(package_path))
    paths = {
        item.get("id"): posixpath.join(posixpath.dirname(package_path), unquote(item.attrib["href"]))
        for item in package.iterfind(".//{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    spine = (reference.get("idref") for reference in package.iterfind(".//{*}itemref"))
    return list(dict.fromkeys(posixpath.normpath(paths[name]) for name in spine if name in paths))


def _encrypted_paths(book: ZipFile) -> set[str]:
    """Books without DRM list their fonts here too."""
    if "META-INF/encryption.xml" not in book.namelist():
        return set()
    listing = ElementTree.fromstring(book.read("META-INF/encryption.xml"))
    return {unquote(reference.get("URI", "")) for reference in listing.iterfind(".//{*}CipherReference")}


def _chapter(text: str, folder: str, sheets: dict[str, list[Rule]], omissions: Omissions) -> list[Block]:
    page = parse_page(text)
    links = (unquote(link.attrs.get("href") or "") for link in page.css("link[rel=stylesheet]"))
    paths = (posixpath.normpath(posixpath.join(folder, link)) for link in links)
    apply_styles(page, [rule for path in paths for rule in sheets.get(path, ())])
    # The printed book's page numbers, which a reading app does not show in the text.
    marks = page.css("[epub\\:type~=pagebreak], [role=doc-pagebreak]")
    remove([mark for mark in marks if len(mark.text().split()) < 3])
    blocks = [replace(block, anchor=None) for block in node_blocks(page.body, omissions)] if page.body else []
    title = page.css_first("head > title")
    if blocks and title and not any(block.kind == "heading" for block in blocks):
        blocks.insert(0, Block("heading", one_line(title.text()), level=1))
    return blocks
