"""Which reader a file gets."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from pkgutil import resolve_name

from core.errors import UnreadableFileError
from kb.readers.blocks import Reading


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    reader: str  # named, not imported, so that a library loads only once a file needs it

    def read(self, data: bytes) -> Reading:
        reading: Reading = resolve_name(f"kb.readers.{self.reader}")(data)
        return reading


_BY_EXTENSION = {
    ".pdf": Format("PDF", "pdf:read_pdf"),
    ".md": Format("Markdown", "markdown:read_markdown"),
    ".mdx": Format("MDX", "markdown:read_mdx"),
    ".txt": Format("text", "plain_text:read_plain_text"),
}


def is_supported(filename: str) -> bool:
    return PurePosixPath(filename.lower()).suffix in _BY_EXTENSION


def format_of(filename: str, data: bytes) -> Format:
    if not is_supported(filename):
        raise UnreadableFileError("This type of file is not supported; save it as PDF, Markdown or text.")
    return _BY_EXTENSION[PurePosixPath(filename.lower()).suffix]
