"""Which reader a file gets. What it holds counts for more than what it is called.

A new format needs a `Format` and a line in `_EXTENSIONS`. If its reader takes bytes rather than text, it also
goes in `BINARY`, and `_by_signature` must know its first bytes.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import PurePosixPath
from pkgutil import resolve_name

from core.calendar import starts_as_calendar
from core.errors import UnreadableFileError
from core.language.decoding import decode
from kb.readers.archives import ZIP_SIGNATURES, package_extension
from kb.readers.blocks import Reading
from kb.readers.errors import corrupt, password_protected, unsupported
from kb.readers.limits import check_text_length
from kb.readers.sheets.delimited import evident_delimiter


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    reader: str  # "module:function" in kb.readers; not imported, so its library loads only when needed

    def load_reader(self) -> Callable[[bytes | str], Reading]:
        read: Callable[[bytes | str], Reading] = resolve_name(f"kb.readers.{self.reader}")
        return read


# These read bytes.
PDF = Format("PDF", "pdf:read_pdf")
DOCX = Format("DOCX", "office.word:read_docx")
PPTX = Format("PPTX", "office.slides:read_pptx")
XLSX = Format("XLSX", "sheets.workbook:read_xlsx")
EPUB = Format("EPUB", "epub:read_epub")
ODT = Format("ODT", "office.open_text:read_odt")
ODP = Format("ODP", "office.open_slides:read_odp")
ODS = Format("ODS", "sheets.open_sheets:read_ods")
DOC = Format("DOC", "office.old_office:read_doc")
PPT = Format("PPT", "office.old_office:read_ppt")
XLS = Format("XLS", "sheets.old_workbook:read_xls")
RTF = Format("RTF", "office.rich_text:read_rtf")
MIME = Format("MIME", "mail:read_mime")
IMAGE = Format("PNG, JPEG, GIF, TIFF, WebP or BMP", "image:read_image")
# These read text.
TEXT = Format("text", "plain_text:read_plain_text")
MARKDOWN = Format("Markdown", "markdown:read_markdown")
MDX = Format("MDX", "markdown:read_mdx")
HTML = Format("HTML", "html.page:read_html")
RST = Format("reStructuredText", "restructured_text:read_rst")
LATEX = Format("LaTeX", "latex:read_latex")
CSV = Format("CSV", "sheets.delimited:read_delimited")
NOTEBOOK = Format("notebook JSON", "notebook:read_notebook")
TRANSCRIPT = Format("VTT or SRT", "transcript:read_transcript")
ICS = Format("ICS", "calendar:read_ics")
JSON = Format("JSON", "structured:read_json")
YAML = Format("YAML", "structured:read_yaml")
CODE = Format("source code", "source_code:read_source_code")

BINARY = (PDF, DOCX, PPTX, XLSX, EPUB, ODT, ODP, ODS, DOC, PPT, XLS, RTF, IMAGE)
_EXTENSIONS = {
    PDF: "pdf",
    DOCX: "docx docm dotx",
    PPTX: "pptx pptm",
    XLSX: "xlsx xlsm",
    EPUB: "epub",
    ODT: "odt ott",
    ODP: "odp otp",
    ODS: "ods ots",
    DOC: "doc",
    PPT: "ppt pps",
    XLS: "xls",
    RTF: "rtf",
    MIME: "eml mht mhtml",
    IMAGE: "png jpg jpeg gif tif tiff webp bmp",
    LATEX: "tex ltx latex",
    TEXT: "txt text log adoc asciidoc org",
    MARKDOWN: "md markdown mdown mkd qmd rmd",
    MDX: "mdx",
    HTML: "html htm xhtml",
    RST: "rst rest",
    CSV: "csv tsv tab",
    NOTEBOOK: "ipynb",
    TRANSCRIPT: "vtt srt",
    ICS: "ics ical icalendar",
    JSON: "json jsonl ndjson",
    YAML: "yaml yml",
    CODE: "asm bash bat c cc cfg cjs clj cmake conf cpp cs css cu dart erl ex exs f90 go gradle graphql h "
    "hpp hs ini java jl js jsonc jsx kt lisp lua m mjs ml php pl properties proto ps1 py pyi r rb rkt rs s "
    "scala scm scss sh sol sql svelte swift tf toml ts tsx v vb vhd vue xml zig zsh",
}
_BY_EXTENSION = {
    f".{extension}": kind for kind, listed in _EXTENSIONS.items() for extension in listed.split()
}
_BY_NAME = {
    **dict.fromkeys(("readme", "license", "licence", "changelog", "contributing", "authors", "faq"), TEXT),
    **dict.fromkeys(("makefile", "dockerfile", "procfile", "justfile"), CODE),
}

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_BY_OLE_STREAM = {"worddocument": DOC, "powerpoint document": PPT, "workbook": XLS, "book": XLS}
_IMAGE_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|BM.{12}[\x0c-\x7c]\0\0\0", re.S
)
_RTF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf")
_HEADER_LINES = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+)++")
_MAIL_HEADER = re.compile(rb"^(?:\xef\xbb\xbf)?(?:from|subject|content-type):", re.I | re.M)
_LATEX_START = re.compile(r"(?:\s|%.*+)*+\\documentclass\b")
_HTML_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html)\b", re.I | re.S)
_TRANSCRIPT_START = re.compile(r"\s*(?:WEBVTT\b|\d+\n[\d:,.]+ --> )")
_MARKDOWN_MARKS = re.compile(r"^```|^\|? ?:?-{3,}:? ?\||\]\(https?://", re.MULTILINE)


def named_format(filename: str) -> Format | None:
    path = PurePosixPath(filename.strip().lower())
    return _BY_EXTENSION.get(path.suffix) or _BY_NAME.get(path.name)


def identify(filename: str, data: bytes) -> tuple[Format, bytes | str]:
    """The file's format, and its content in the form that the format's reader takes."""
    named, suffix = named_format(filename), PurePosixPath(filename.strip().lower()).suffix
    if signed := _by_signature(data, named):
        return signed, data
    if named is MIME and b"\n" not in data:
        data = data.replace(b"\r", b"\n")  # the line ends of old Macs
    if named in (None, MIME, TEXT, HTML, DOC, XLS) and _is_mime(data, named):
        return MIME, data
    if named is None and suffix:
        raise corrupt("zip") if suffix == ".zip" else unsupported()
    if named is IMAGE:
        raise corrupt(IMAGE.name)
    # Many systems export a web page or a CSV under the name of an old Office format.
    if named in (DOC, XLS, RTF, MIME):
        named = None
    try:
        text = decode(data)
    except UnreadableFileError:
        if named is not None and named not in BINARY:
            raise
        raise (corrupt(named.name) if named else unsupported()) from None
    check_text_length(len(text))
    return _by_text(text, named), text


def _by_signature(data: bytes, named: Format | None) -> Format | None:
    head = data[:1024]
    if data.startswith(ZIP_SIGNATURES):
        extension = package_extension(data)
        if extension is None:
            raise unsupported("it is a zip of other files, so unpack it or name it .zip")
        if extension not in _BY_EXTENSION:
            raise unsupported("save it as DOCX, PPTX, XLSX or PDF")
        return _BY_EXTENSION[extension]
    if head.lstrip().startswith(b"%PDF-") or (named is PDF and b"%PDF-" in head):
        return PDF
    if data.startswith(_OLE_SIGNATURE):
        return _by_ole_streams(data)
    if _IMAGE_START.match(head):
        return IMAGE
    return RTF if _RTF_START.match(head) else None


def _by_ole_streams(data: bytes) -> Format:
    from olefile import OleFileIO

    try:
        with OleFileIO(BytesIO(data)) as container:
            # Deeper streams belong to embedded objects, such as a sheet inside a letter.
            streams = {entry.name.lower() for entry in container.root.kids}
    except Exception:
        streams = set()
    if found := next((kind for name, kind in _BY_OLE_STREAM.items() if name in streams), None):
        return found
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise password_protected()
    if "__properties_version1.0" in streams:
        raise unsupported("it is an Outlook message, so save it as .eml or PDF")
    raise UnreadableFileError(
        "The file is corrupt or in an old Office format that can't be read; save it as DOCX, PPTX or XLSX."
    )


def _is_mime(data: bytes, named: Format | None) -> bool:
    # Some programs save a message with the line that starts it in a mailbox.
    start = data.find(b"\n") + 1 if named is MIME and data.startswith(b"From ") else 0
    if not (headers := _HEADER_LINES.match(data, start)):
        return False
    if named is MIME:
        return bool(_MAIL_HEADER.search(headers[0]))
    # A memo starts with "From:" and "Subject:" too.
    return b"mime-version:" in headers[0].lower()


def _by_text(text: str, named: Format | None) -> Format:
    head = text[:4096]
    # Under a calendar's name, a web page is the sign-in that was saved in its place.
    if named in (CODE, MDX, ICS):
        return named
    if _HTML_START.match(head):
        return HTML
    if starts_as_calendar(head):
        return ICS
    if _TRANSCRIPT_START.match(head):
        return TRANSCRIPT
    if head.lstrip().startswith("{") and '"nbformat"' in text and '"cell_type"' in text:
        return NOTEBOOK
    if named is not None and named is not TEXT and named not in BINARY:
        return named
    if _LATEX_START.match(head):
        return LATEX
    if evident_delimiter(text):
        return CSV
    # A line or two where a PDF should be is an error message or a pointer, not the document.
    if named in BINARY and (len(text) < 200 or text.strip().count("\n") < 2):
        raise corrupt(named.name)
    return MARKDOWN if re.search("^#+ ", text, re.MULTILINE) and _MARKDOWN_MARKS.search(text) else TEXT
