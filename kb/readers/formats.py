"""Which reader a file gets. What it holds counts for more than what it is called."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath
from pkgutil import resolve_name

from core.errors import UnreadableFileError
from kb.readers.archives import ZIP_SIGNATURES, package_extension
from kb.readers.blocks import Reading
from kb.readers.decoding import decode
from kb.readers.delimited import evident_delimiter
from kb.readers.errors import corrupt, password_protected, unsupported
from kb.readers.limits import check_text_length


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    reader: str  # named, not imported, so that a library loads only once a file needs it

    def load_reader(self) -> Callable[[bytes | str], Reading]:
        read: Callable[[bytes | str], Reading] = resolve_name(f"kb.readers.{self.reader}")
        return read


# These read bytes.
PDF = Format("PDF", "pdf:read_pdf")
DOCX = Format("DOCX", "word:read_docx")
PPTX = Format("PPTX", "slides:read_pptx")
XLSX = Format("XLSX", "workbook:read_xlsx")
EPUB = Format("EPUB", "epub:read_epub")
# These read text.
TEXT = Format("text", "plain_text:read_plain_text")
MARKDOWN = Format("Markdown", "markdown:read_markdown")
MDX = Format("MDX", "markdown:read_mdx")
HTML = Format("HTML", "web_page:read_html")
RST = Format("reStructuredText", "restructured_text:read_rst")
CSV = Format("CSV", "delimited:read_delimited")
NOTEBOOK = Format("notebook JSON", "notebook:read_notebook")
TRANSCRIPT = Format("VTT or SRT", "transcript:read_transcript")
JSON = Format("JSON", "structured:read_json")
YAML = Format("YAML", "structured:read_yaml")
CODE = Format("source code", "source_code:read_source_code")

_BINARY = (PDF, DOCX, PPTX, XLSX, EPUB)
_EXTENSIONS = {
    PDF: "pdf",
    DOCX: "docx docm dotx",
    PPTX: "pptx pptm",
    XLSX: "xlsx xlsm",
    EPUB: "epub",
    TEXT: "txt text log adoc asciidoc org tex",
    MARKDOWN: "md markdown mdown mkd qmd rmd",
    MDX: "mdx",
    HTML: "html htm xhtml",
    RST: "rst rest",
    CSV: "csv tsv tab",
    NOTEBOOK: "ipynb",
    TRANSCRIPT: "vtt srt",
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
_IMAGE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*")
_HTML_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html)\b", re.I | re.S)
_TRANSCRIPT_START = re.compile(r"\s*(?:WEBVTT\b|\d+\n[\d:,.]+ --> )")
_MARKDOWN_MARKS = re.compile(r"^```|^\|? ?:?-{3,}:? ?\||\]\(https?://", re.MULTILINE)


def is_supported(filename: str) -> bool:
    """By name alone, for choosing among the files of a folder. A zip counts: see `archives`."""
    path = PurePosixPath(filename.lower())
    # Office keeps a lock file beside an open document, and macOS a copy of its attributes.
    if path.name.startswith(("~$", "._")):
        return False
    return path.suffix == ".zip" or path.suffix in _BY_EXTENSION or path.name in _BY_NAME


def identify(filename: str, data: bytes) -> tuple[Format, bytes | str]:
    """The file's format, and its content in the form that the format's reader takes."""
    path = PurePosixPath(filename.strip().lower())
    named = _BY_EXTENSION.get(path.suffix) or _BY_NAME.get(path.name)
    if signed := _by_signature(data, named):
        return signed, data
    # Many systems export a web page or a CSV under the name of an old Office format.
    if named is None and path.suffix not in ("", ".doc", ".xls"):
        raise corrupt("zip") if path.suffix == ".zip" else unsupported()
    try:
        text = decode(data)
    except UnreadableFileError:
        if named is not None and named not in _BINARY:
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
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise password_protected()
        raise unsupported("it is in an old Office format, so save it as DOCX, PPTX or XLSX")
    if data.startswith(_IMAGE_SIGNATURES):
        raise unsupported("it is an image, so save it as a PDF to have it read by OCR")
    if data.startswith(b"{\\rtf"):
        raise unsupported("it is RTF, so save it as DOCX")
    return None


def _by_text(text: str, named: Format | None) -> Format:
    head = text[:4096]
    if named in (CODE, MDX):
        return named
    if _HTML_START.match(head):
        return HTML
    if _TRANSCRIPT_START.match(head):
        return TRANSCRIPT
    if head.lstrip().startswith("{") and '"nbformat"' in text and '"cell_type"' in text:
        return NOTEBOOK
    if named is not None and named is not TEXT and named not in _BINARY:
        return named
    if evident_delimiter(text):
        return CSV
    # A line or two where a PDF should be is an error message or a pointer, not the document.
    if named in _BINARY and (len(text) < 200 or text.strip().count("\n") < 2):
        raise corrupt(named.name)
    return MARKDOWN if re.search("^#+ ", text, re.MULTILINE) and _MARKDOWN_MARKS.search(text) else TEXT
