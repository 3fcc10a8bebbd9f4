"""The one place where bytes become text."""

import re

from charset_normalizer import from_bytes

from core.errors import UnreadableFileError
from core.language.text import clean

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")

# What computers save text in. Left to try every codec, the detector picks museum pieces for short files.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("latin_1", "iso8859_2", "iso8859_15", "koi8_r", "mac_roman"),
    *("cp932", "euc_jp", "gb18030", "cp950", "cp949"),
]


def decode(data: bytes) -> str:
    text = data.decode("utf-8", "replace")
    return clean(COLOUR_CODE.sub("", text if _is_utf8(text) else _detected(data)))


def _is_utf8(text: str) -> bool:
    """The detector can be talked out of UTF-8 by a quoted charset, a colour code or one stray byte."""
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") <= beyond_ascii / 10 and text.count("\0") <= len(text) / 10


def _detected(data: bytes) -> str:
    # Without a byte-order mark or a NUL, what looks like UTF-16 is short Chinese or Korean text.
    is_wide = b"\0" in data or data.startswith((b"\xff\xfe", b"\xfe\xff"))
    candidates = [name for name in _ENCODINGS if is_wide or not name.startswith("utf_16")]
    matches = from_bytes(data, cp_isolation=candidates)
    if (best := matches.best()) is None:
        raise UnreadableFileError("The file is not text in any known encoding; save it as UTF-8.")
    # It breaks ties by name, which turns "£" into "Ł". The list above is in order of how common they are.
    tied = [match for match in matches if not best < match]
    match = min(tied, key=lambda match: min(map(_ENCODINGS.index, match.could_be_from_charset)))
    return str(match)
