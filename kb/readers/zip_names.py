"""The names of a zip's files, in whichever encoding the system that made it used."""

from zipfile import ZipFile

from core.language.decoding import encoding_of

_UTF8_NAME = 0x800


def member_names(archive: ZipFile) -> list[str]:
    """Windows writes them in the computer's own code page, and macOS in UTF-8, both without saying so."""
    members = archive.infolist()
    # Newer Pythons take the name from an extra field where there is one, and then it is right already.
    unmarked = {
        member: member.filename.encode("cp437")
        for member in members
        if not (member.flag_bits & _UTF8_NAME or member.filename.isascii())
        and member.filename == member.orig_filename
    }
    encoding = unmarked and encoding_of(b"\n".join(unmarked.values()), zip_names=True)
    return [
        unmarked[member].decode(encoding, "replace") if encoding and member in unmarked else member.filename
        for member in members
    ]
