"""What a fetched page is called, cited by and stored as."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from mimetypes import guess_extension
from pathlib import PurePosixPath
from string import punctuation
from urllib.parse import quote, unquote, urlsplit

from core.language.decoding import decode
from kb.files import document_name
from kb.readers.formats import IMAGE, named_format
from kb.sources.crawling import Page
from kb.sources.listing import DeclinedError
from kb.sources.locations import without_credentials

UNSUPPORTED = "This type of file is not supported."
_OFFICE = "application/vnd.openxmlformats-officedocument"
_SPEAKS_FOR_ITSELF = (BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE, b"%PDF", b"{\\rtf")
_EXTENSIONS = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "text/csv": ".csv",
    "application/json": ".json",
    "message/rfc822": ".eml",
    "application/pdf": ".pdf",
    "application/zip": ".zip",
    "application/epub+zip": ".epub",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
}


def cited(address: str) -> str:
    return quote(without_credentials(address), safe=punctuation)


def page_name(url: str) -> str:
    """Such as "example.com/guide/install", to which `named_content` adds an extension."""
    parts = urlsplit(url)
    path = parts.path.rstrip("/") or "/index"
    return document_name(unquote(parts.netloc + path + (f"?{parts.query}" if parts.query else "")))


def named_content(url: str, page: Page) -> tuple[str, bytes]:
    """The readers go by the extension, which an address may lack or have wrong, as in "/guide/node.js"."""
    name = page_name(url)
    in_path = PurePosixPath(urlsplit(url).path).suffix
    # Servers send most kinds of file as plain text or plain bytes.
    guessed = in_path if named_format(f"file{in_path}") or in_path.lower() == ".zip" else ".txt"
    extension = _EXTENSIONS.get(page.content_type, guessed)
    if page.content_type.startswith(("image/", "audio/", "video/", "font/")):
        extension = guess_extension(page.content_type) or ""
        if named_format(f"file{extension}") is not IMAGE:
            raise DeclinedError(UNSUPPORTED)
    has_it = name.lower().endswith((".html", ".htm") if extension == ".html" else extension.lower())
    return name if has_it else document_name(name + extension), _with_charset(page)


def _with_charset(page: Page) -> bytes:
    """The original is read again later without its headers, so a byte-order mark has to speak for them."""
    body, charset = page.body, page.charset
    # Some servers name a charset for every file.
    is_text = page.content_type.startswith("text/") or page.content_type.endswith(("xml", "json", "yaml"))
    if not charset or not is_text or body.startswith(_SPEAKS_FOR_ITSELF):
        return body
    if b"\0" in body and not charset.startswith(("utf-16", "utf-32")):
        return body
    text = decode(body, charset)
    return body if text.isascii() and b"\0" not in body else text.encode("utf-8-sig")
