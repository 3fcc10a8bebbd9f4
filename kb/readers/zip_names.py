"""The names of a zip's files, in whichever encoding the system that made it used."""

import re
from contextlib import suppress
from zipfile import ZipFile

from charset_normalizer import from_bytes

_UTF8_NAME = 0x800
_SAMPLE_BYTES = 10_000
# Latin script has an accented letter here and there. Other scripts have runs of such bytes.
_RUN = re.compile(rb"[\x80-\xff]{3}")
# A vowel sign or tone mark follows a consonant, and no syllable ends in a leading vowel.
_THAI_RUN = re.compile(
    "(?:[เ-ไ]{0,2}[ก-ฮ][\u0e31\u0e34-\u0e39\u0e47]?[\u0e48-\u0e4d]?[ะาำ]{0,2}|[ฯๆ๐-๙\0-\x7f])*+"
)
_OTHER_CODE_PAGES = ["cp866", "cp932", "gb18030", "cp950", "cp949"]


def member_names(archive: ZipFile) -> list[str]:
    """Windows writes them in the computer's own code page, and macOS in UTF-8, both without saying so."""
    members = archive.infolist()
    unmarked = {m: m.filename.encode("cp437", "replace") for m in members if not m.flag_bits & _UTF8_NAME}
    encoding = _encoding(b"\n".join(name for name in unmarked.values() if not name.isascii()))
    # Newer Pythons take the name from an extra field where there is one, and then it is right already.
    return [
        unmarked[m].decode(encoding, "replace")
        if m in unmarked and m.filename == m.orig_filename
        else m.filename
        for m in members
    ]


def _encoding(names: bytes) -> str:
    with suppress(UnicodeDecodeError):
        names.decode("utf-8")
        return "utf-8"
    if not _RUN.search(names):
        return "cp850"
    if _THAI_RUN.fullmatch(names.decode("cp874", "replace")):
        return "cp874"
    sample = names if len(names) <= _SAMPLE_BYTES else names[:_SAMPLE_BYTES].rpartition(b"\n")[0]
    best = from_bytes(sample, cp_isolation=_OTHER_CODE_PAGES).best()
    return best.encoding if best else "cp850"
