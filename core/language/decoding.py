"""The one place where bytes become text."""

import re

import webencodings

from core.errors import UnreadableFileError
from core.language.text import clean

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_COLOUR_BYTES = re.compile(COLOUR_CODE.pattern.encode())


def decode(data: bytes, declared: str | None = None) -> str:
    """`declared` is the charset of an HTTP or MIME header, which is taken as browsers take it."""
    if declared and webencodings.lookup(declared):
        text, _ = webencodings.decode(data, declared)
    elif encoding := encoding_of(_COLOUR_BYTES.sub(b"", data)):
        text = data.decode(encoding, "replace")
    else:
        raise UnreadableFileError("The file is not text in any known encoding; save it as UTF-8.")
    return clean(COLOUR_CODE.sub("", text))


def encoding_of(data: bytes, *, zip_names: bool = False) -> str | None:
    """None if it is not text. A byte-order mark, `<meta charset>` or XML declaration is honoured."""
    from chardet import EncodingEra, detect  # Here, because the adapters' processes read no files.

    # With DOS and mainframe code pages among the choices, "€40" becomes "א40".
    # But Windows still names the files in a zip in its DOS code page.
    older = EncodingEra.DOS if zip_names else EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC
    era = EncodingEra.MODERN_WEB | older
    # All of it, because a long file's first accent may be on its last line.
    return detect(data, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]
