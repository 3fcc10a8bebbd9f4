"""The one place where bytes become text."""

import re

import chardet
import webencodings
from chardet import EncodingEra

from core.errors import UnreadableFileError
from core.language.text import clean

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_COLOUR_BYTES = re.compile(COLOUR_CODE.pattern.encode())

# With DOS and mainframe code pages among the choices, "€40" becomes "א40".
_TEXT_FILES = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC
# Windows still names the files in a zip in its DOS code page.
ZIP_NAMES = EncodingEra.MODERN_WEB | EncodingEra.DOS


def decode(data: bytes, declared: str | None = None) -> str:
    """`declared` is the charset of an HTTP or MIME header, which is taken as browsers take it."""
    if declared and webencodings.lookup(declared):
        text, _ = webencodings.decode(data, declared)
    elif encoding := encoding_of(_COLOUR_BYTES.sub(b"", data)):
        text = data.decode(encoding, "replace")
    else:
        raise UnreadableFileError("The file is not text in any known encoding; save it as UTF-8.")
    return clean(COLOUR_CODE.sub("", text))


def encoding_of(data: bytes, era: EncodingEra = _TEXT_FILES) -> str | None:
    """None if it is not text. A byte-order mark, `<meta charset>` or XML declaration is honoured."""
    # All of it, because a long file's first accent may be on its last line.
    return chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]
