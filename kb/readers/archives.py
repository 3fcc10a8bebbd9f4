"""Zip files: as bundles of documents, and as the container of Office files and EPUB."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from core.errors import UnreadableFileError
from core.language.text import clean, one_line
from kb.readers.errors import corrupt, password_protected
from kb.readers.limits import (
    MAX_ARCHIVE_DEPTH,
    MAX_ARCHIVE_FILES,
    MAX_FILE_BYTES,
    MAX_PACKAGE_PARTS,
    MAX_UNPACKED_BYTES,
    MEGABYTE,
    check_size,
)
from kb.readers.zip_names import member_names

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")

_JUNK = re.compile(r"__macosx|thumbs\.db|desktop\.ini|node_modules|__pycache__|~\$.*|\..*", re.IGNORECASE)
_PACKAGE_FOLDERS = {"word/": ".docx", "ppt/": ".pptx", "xl/": ".xlsx"}
_OPEN_DOCUMENTS = {b".text": ".odt", b".presentation": ".odp", b".spreadsheet": ".ods"}
_ENCRYPTED = 0x1


@dataclass
class _Totals:
    files: int = 0
    size: int = 0


def is_archive(filename: str, data: bytes) -> bool:
    """Whether this is a bundle to unpack. A DOCX is not, whatever its name, and neither is a JAR."""
    suffix = PurePosixPath(filename.lower()).suffix
    if not data.startswith(ZIP_SIGNATURES) or suffix not in (".zip", ""):
        return False
    try:
        with _open(data) as archive:
            return _package_type(archive) is None
    except UnreadableFileError:
        return True  # unpack() says what is wrong with it


def unpack(filename: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """Each file's path inside the zip, and its bytes. Nothing is written to disk.

    The files of an inner zip come as "inner.zip/notes.md". An inner zip that can't be opened comes
    as it is, so that it fails as one document. Whatever is wrong with the whole, such as a limit
    passed, is raised before the first file is yielded.
    """
    check_size(data)
    if not sum(1 for _ in _walk(data, "", 1, _Totals())):
        raise UnreadableFileError("The zip is empty; add one that has documents in it.")
    seen: set[str] = set()
    for name, content in _walk(data, "", 1, _Totals()):
        path, copy = PurePosixPath(name), 1
        while name in seen:
            copy += 1
            name = str(path.with_stem(f"{path.stem} ({copy})"))
        seen.add(name)
        yield name, content


def package_extension(data: bytes) -> str | None:
    """The usual extension of a document that is a zip inside, once its unpacked size is known to be safe."""
    with _open(data) as archive:
        _check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        extension = _package_type(archive)
        return _open_document_type(archive) if extension == ".odf" else extension


def _open_document_type(archive: ZipFile) -> str:
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b":encryption-data" in _content(archive, archive.getinfo(manifest)):
        raise password_protected()
    media_type = _content(archive, archive.getinfo("mimetype"))
    return next((kind for name, kind in _OPEN_DOCUMENTS.items() if name in media_type), ".odf")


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


def _open(data: bytes) -> ZipFile:
    # Counting the directory's entries first spares building a million objects to refuse them.
    if data.count(b"PK\x01\x02") > MAX_PACKAGE_PARTS:
        raise _too_many_files()
    try:
        archive = ZipFile(BytesIO(data))
    except Exception as error:
        raise corrupt() from error
    if any(member.flag_bits & _ENCRYPTED for member in archive.infolist()):
        raise password_protected()
    # Python unpacks the other methods without a bound on memory.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in archive.infolist()):
        raise UnreadableFileError("The zip uses an unusual compression method; zip it again with Deflate.")
    return archive


def _walk(data: bytes, prefix: str, depth: int, totals: _Totals) -> Iterator[tuple[str, bytes]]:
    if depth > MAX_ARCHIVE_DEPTH:
        raise UnreadableFileError(f"The zip nests zips more than {MAX_ARCHIVE_DEPTH} deep; unpack it first.")
    with _open(data) as archive:
        listed = zip(member_names(archive), archive.infolist(), strict=True)
        members = [(name, member) for typed, member in listed if (name := _document_name(typed, member))]
        totals.files += len(members)
        totals.size += sum(member.file_size for _, member in members)
        if totals.files > MAX_ARCHIVE_FILES:
            raise _too_many_files()
        _check_unpacked_size(totals.size)
        for name, member in members:
            content = _content(archive, member)
            if is_archive(name, content) and _can_open(content):
                yield from _walk(content, f"{prefix}{name}/", depth + 1, totals)
            else:
                yield prefix + name, content


def _can_open(data: bytes) -> bool:
    try:
        _open(data).close()
    except UnreadableFileError:
        return False
    return True


def _content(archive: ZipFile, member: ZipInfo) -> bytes:
    try:
        with archive.open(member) as file:
            # One byte past the limit is enough for that document to be refused as too large.
            return file.read(min(member.file_size, MAX_FILE_BYTES) + 1)
    except Exception as error:
        raise corrupt() from error


def _document_name(name: str, member: ZipInfo) -> str | None:
    name = one_line(clean(name)).replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".", "..")]
    is_link = member.external_attr >> 28 == 0xA
    if name.endswith("/") or is_link or any(map(_JUNK.fullmatch, parts)):
        return None
    return "/".join(parts)


def _check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise UnreadableFileError(
            f"The file unpacks to more than {MAX_UNPACKED_BYTES // MEGABYTE} MB; split it up."
        )


def _too_many_files() -> UnreadableFileError:
    return UnreadableFileError(f"The zip holds more than {MAX_ARCHIVE_FILES:,} files; split it up.")
