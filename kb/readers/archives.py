"""Opening a zip safely, and telling a bundle of documents from a document that is a zip inside."""

from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from core.errors import UnreadableFileError
from kb.readers.errors import corrupt, password_protected
from kb.readers.limits import (
    MAX_ARCHIVE_FILES,
    MAX_PACKAGE_PARTS,
    MAX_UNPACKED_BYTES,
    MEGABYTE,
    check_byte_count,
)

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
ZIP_SUFFIXES = (".zip", "")

_PACKAGE_FOLDERS = {"word/": ".docx", "ppt/": ".pptx", "xl/": ".xlsx"}
_OPEN_DOCUMENTS = {b".text": ".odt", b".presentation": ".odp", b".spreadsheet": ".ods"}
_ENCRYPTED = 0x1


def is_archive(filename: str, data: bytes) -> bool:
    """Whether this is a bundle to unpack. A DOCX is not, whatever its name, and neither is a JAR.

    It looks at the list of names and unpacks nothing, so it may run outside the child process.
    """
    if not data.startswith(ZIP_SIGNATURES) or PurePosixPath(filename.lower()).suffix not in ZIP_SUFFIXES:
        return False
    try:
        with open_archive(data) as archive:
            return _package_type(archive) is None
    except UnreadableFileError:
        return True  # unpacking says what is wrong with it


def package_extension(data: bytes) -> str | None:
    """The usual extension of a document that is a zip inside, once it is known to be safe to unpack."""
    with open_archive(data) as archive:
        if fault := next(filter(None, map(fault_of, archive.infolist())), None):
            raise fault
        check_unpacked_size(sum(entry.file_size for entry in archive.infolist()))
        extension = _package_type(archive)
        return _open_document_type(archive) if extension == ".odf" else extension


def open_archive(data: bytes) -> ZipFile:
    # Counting the directory's entries first spares building a million objects to refuse them.
    if data.count(b"PK\x01\x02") > MAX_PACKAGE_PARTS:
        raise too_many_files()
    try:
        return ZipFile(BytesIO(data))
    except Exception as error:
        raise corrupt() from error


def fault_of(entry: ZipInfo) -> UnreadableFileError | None:
    if entry.flag_bits & _ENCRYPTED:
        return password_protected()
    # Python unpacks the other methods without a bound on memory.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return UnreadableFileError("The zip uses an unusual compression method; zip it again with Deflate.")
    return None


def content_of(archive: ZipFile, entry: ZipInfo) -> bytes:
    if fault := fault_of(entry):
        raise fault
    check_byte_count(entry.file_size)
    try:
        with archive.open(entry) as file:
            # With no size given, Python unpacks up to 2 GB before it looks at the size that was declared.
            return file.read(entry.file_size + 1)
    except Exception as error:
        raise corrupt() from error


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise UnreadableFileError(
            f"The file unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB; split it up."
        )


def too_many_files() -> UnreadableFileError:
    return UnreadableFileError(f"The zip holds more than {MAX_ARCHIVE_FILES:,} files; split it up.")


def _package_type(archive: ZipFile) -> str | None:
    names = archive.namelist()
    if "META-INF/container.xml" in names:
        return ".epub"
    if "mimetype" in names and ("content.xml" in names or "encrypted-package" in names):
        return ".odf"
    if "[Content_Types].xml" not in names:
        return None
    found = (kind for name in names for folder, kind in _PACKAGE_FOLDERS.items() if name.startswith(folder))
    return next(found, None)


def _open_document_type(archive: ZipFile) -> str:
    parts = {entry.filename: entry for entry in archive.infolist()}
    manifest = parts.get("META-INF/manifest.xml")
    if manifest and b":encryption-data" in content_of(archive, manifest):
        raise password_protected()
    media_type = content_of(archive, parts["mimetype"])
    return next((kind for name, kind in _OPEN_DOCUMENTS.items() if name in media_type), ".odf")
