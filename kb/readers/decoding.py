"""The one place where bytes become text."""

from charset_normalizer import from_bytes

from core.errors import UnreadableFileError
from core.text import clean


def decode(data: bytes) -> str:
    match = from_bytes(data).best()
    if match is None:
        raise UnreadableFileError("The file is not text in any known encoding; save it as UTF-8.")
    return clean(str(match))
