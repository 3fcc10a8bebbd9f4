"""MIME: an e-mail with its attachments, or a web page saved as one file, as Confluence exports it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes
from email.errors import CloseBoundaryNotFoundDefect, HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import parsedate_to_datetime

from core.errors import UnreadableFileError
from core.language.decoding import decode
from core.language.text import CELL_SEPARATOR, clean, one_line, shorten
from kb.readers import read_document
from kb.readers.blocks import Block, Reading
from kb.readers.errors import corrupt, unsupported
from kb.readers.formats import BINARY, named_format
from kb.readers.html.page import read_html
from kb.readers.mail_body import read_html_body, read_text_body
from kb.readers.omissions import Omissions
from kb.secrets import why_secret

# Bcc is not among them: the sender's copy has it, and the others were not meant to see it.
_SHOWN_HEADERS = ("From", "To", "Cc")
_MAX_HEADER_CHARS = 300
_BODY_TYPES = ("text/html", "text/plain")
_SEALED_TYPES = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_FRAMES = re.compile(r"<frameset\b", re.IGNORECASE)
_ENCODED_WORD = r"=\?[\w*-]+\?[BbQq]\?[ ->@-~]*\?="
_ENCODED_WORDS = re.compile(f"{_ENCODED_WORD}(?: ?{_ENCODED_WORD})*")


class _RawHeaders(Compat32):
    """Keeps the bytes of a header that was written in UTF-8 without being encoded."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


def read_mime(data: bytes) -> Reading:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_RawHeaders())
    if message.get_content_type() in _SEALED_TYPES:
        raise UnreadableFileError("The e-mail is encrypted or sealed; open it and save it as PDF.")
    pages = [part for part in message.walk() if part.get_content_type() == "text/html"]
    is_page = pages and "to" not in message and "@" not in _header(message, "From")
    reading = (
        _read_page(pages) if is_page and not any(map(_is_attached, message.walk())) else _read_mail(message)
    )
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        return replace(reading, warnings=(*reading.warnings, "The file is cut short, so its end is missing."))
    return reading


def _read_page(pages: list[Message]) -> Reading:
    """Its Date header is that of the export, and says nothing of the page."""
    text = _text(pages[0])
    if _FRAMES.search(text):
        raise unsupported("it is a page of frames, so save it as PDF, or a workbook as XLSX")
    reading = read_html(text)
    omissions = Omissions()
    omissions.add("embedded page", len(pages) - 1)
    return replace(reading, warnings=(*reading.warnings, *omissions.warnings()))


def _read_mail(message: Message) -> Reading:
    bodies: list[Block] = []
    attached: list[Block] = []
    warnings: list[str] = []
    omissions = Omissions()
    for part in _shown_parts(message):
        kind = part.get_content_type()
        if kind in _BODY_TYPES and not _is_attached(part):
            body = (read_html_body if kind == "text/html" else read_text_body)(_text(part))
            bodies += _under(body.blocks, 1)
            warnings += body.warnings
        elif kind.startswith("image/") and "content-id" in part and not _is_attached(part):
            omissions.add("inline picture")  # most are the logos of a signature
        elif not kind.endswith("-signature"):
            attachment = _read_attachment(part)
            attached += attachment.blocks
            warnings += attachment.warnings
    subject = _header(message, "Subject")
    if not (subject or bodies or attached):
        return Reading([])
    day = _day(message)
    fields = [*((name, _header(message, name)) for name in _SHOWN_HEADERS), ("Date", day)]
    heading = Block("heading", subject or "E-mail", level=1)
    envelope = Block("row", CELL_SEPARATOR.join(f"{name}: {value}" for name, value in fields if value))
    blocks = [heading, envelope, *bodies, *attached]
    return Reading(blocks, warnings=(*warnings, *omissions.warnings()), published_on=day)


def _shown_parts(part: Message) -> Iterator[Message]:
    if part.get_content_maintype() != "multipart":
        yield part
        return
    if not part.is_multipart():
        raise corrupt("MIME")
    children = _children(part)
    if part.get_content_subtype() == "alternative":
        # Only the HTML form says what is struck out, and which cell is under which header.
        children = [max(children, key=_richness)]
    for child in children:
        yield from _shown_parts(child)


def _richness(alternative: Message) -> tuple[bool, ...]:
    kinds = {part.get_content_type() for part in alternative.walk() if _content(part).strip()}
    return tuple(kind in kinds for kind in _BODY_TYPES)


def _read_attachment(part: Message) -> Reading:
    kind = part.get_content_type()
    name = _words(part.get_filename("")) or ("e-mail" if kind == "message/rfc822" else kind)
    try:
        reading = _read_mail(_children(part)[0]) if kind == "message/rfc822" else _read_file(name, part)
    except UnreadableFileError as error:
        return Reading([], warnings=(f"The attachment “{name}” was left out. {error}",))
    # An attachment's page is no page of the e-mail, which is the file that is cited.
    blocks = [replace(block, page=None, anchor=None) for block in _under(reading.blocks, 2)]
    warnings = tuple(f"In the attachment “{name}”: {warning}" for warning in reading.warnings)
    return Reading([Block("heading", f"Attachment: {name}", level=2), *blocks], warnings=warnings)


def _read_file(name: str, part: Message) -> Reading:
    if part.is_multipart():
        raise unsupported()  # a delivery report
    # Some programs call every attachment text, and a workbook must not be decoded as that.
    is_text = part.get_content_charset() and b"\0" not in _content(part) and named_format(name) not in BINARY
    content = _text(part).encode("utf-8-sig") if is_text else _content(part)
    if reason := why_secret(name, content):
        raise UnreadableFileError(reason)
    return read_document(name, content)


def _under(blocks: list[Block], level: int) -> list[Block]:
    return [
        replace(block, level=block.level + level) if block.kind == "heading" else block for block in blocks
    ]


def _is_attached(part: Message) -> bool:
    is_named_text = part.get_content_maintype() == "text" and bool(part.get_filename())
    return is_named_text or part.get_content_disposition() == "attachment"


def _children(part: Message) -> list[Message]:
    return [child for child in part.get_payload() if isinstance(child, Message)]


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _text(part: Message) -> str:
    charset = part.get_content_charset()
    # Programs write "us-ascii" when they have not looked.
    return decode(_content(part), None if charset == "us-ascii" else charset)


def _header(message: Message, name: str) -> str:
    return _words(message.get(name, ""))


def _words(header: str) -> str:
    text = header if header.isascii() else decode(header.encode(errors="surrogateescape"))
    return shorten(one_line(clean(_ENCODED_WORDS.sub(_decoded_words, one_line(text)))), _MAX_HEADER_CHARS)


def _decoded_words(run: re.Match[str]) -> str:
    """Python's own decoding lacks the names that Outlook gives its charsets, such as windows-874."""
    try:
        pieces = decode_header(run[0])
    except HeaderParseError:
        return run[0]
    return "".join(piece if isinstance(piece, str) else decode(piece, charset) for piece, charset in pieces)


def _day(message: Message) -> str | None:
    """As it was where the sender wrote."""
    try:
        return parsedate_to_datetime(_header(message, "Date")).date().isoformat()
    except (ValueError, OverflowError):
        return None
