"""A zip as a bundle of documents. Nothing is written to disk."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from zipfile import ZipFile, ZipInfo

from core.errors import UnreadableFileError
from core.language.text import clean, one_line
from kb.files import is_environment, is_wanted
from kb.readers import archives
from kb.readers.limits import MAX_ARCHIVE_DEPTH, MAX_ARCHIVE_FILES, check_size
from kb.readers.selection import BY_A_TOOL, HIDDEN, LINK, skipped_among
from kb.readers.zip_names import member_names

# What a system leaves beside people's files. Nobody misses it, so it is not reported.
_LITTER = re.compile(r"__macosx|thumbs\.db|desktop\.ini|\.ds_store|~\$.*|\._.*", re.IGNORECASE)

_Folder = dict[str, "_Folder"]


@dataclass(frozen=True, slots=True)
class Member:
    name: str  # the path inside the zip; that of a file in an inner zip is "inner.zip/notes.md"
    content: bytes
    error: str | None = None  # why there is no content


@dataclass(frozen=True, slots=True)
class OpenZip:
    members: Iterator[Member]  # each is unpacked when its turn comes
    count: int
    skipped: dict[str, str]  # the path of each file that is not among the members, and the reason


@dataclass
class _Listing:
    files: list[tuple[str, ZipFile, ZipInfo]] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    count: int = 0
    size: int = 0


def open_zip(data: bytes) -> OpenZip:
    """Raises for what is wrong with the whole, such as a limit passed. One bad file fails alone."""
    check_size(data)
    listing = _Listing()
    _list(archives.open_archive(data), "", 1, listing)
    if not listing.files and not listing.skipped:
        raise UnreadableFileError("The zip is empty; add one that has documents in it.")
    names = _distinct([name for name, _, _ in listing.files])
    unwanted = skipped_among(names)
    wanted = [
        (name, archive, entry)
        for name, (_, archive, entry) in zip(names, listing.files, strict=True)
        if name not in unwanted
    ]
    if not wanted:
        raise UnreadableFileError("The zip holds no file of a supported type, such as PDF or DOCX.")
    faults = [archives.fault_of(entry) for _, _, entry in wanted]
    if faults[0] and all(faults):
        raise faults[0]
    return OpenZip((_member(*file) for file in wanted), len(wanted), unwanted | listing.skipped)


def _list(archive: ZipFile, prefix: str, depth: int, listing: _Listing) -> None:
    if depth > MAX_ARCHIVE_DEPTH:
        raise UnreadableFileError(f"The zip nests zips more than {MAX_ARCHIVE_DEPTH} deep; unpack it first.")
    files = list(_files(archive, prefix, listing.skipped))
    listing.count += len(files)
    listing.size += sum(entry.file_size for _, entry in files)
    if listing.count > MAX_ARCHIVE_FILES:
        raise archives.too_many_files()
    archives.check_unpacked_size(listing.size)
    for name, entry in files:
        if inner := _inner_zip(name, archive, entry):
            _list(inner, f"{name}/", depth + 1, listing)
        else:
            listing.files.append((name, archive, entry))


def _files(archive: ZipFile, prefix: str, skipped: dict[str, str]) -> Iterator[tuple[str, ZipInfo]]:
    paths = list(_paths(archive))
    root: _Folder = {}
    for parts, _ in paths:
        folder = root
        for part in parts:
            folder = folder.setdefault(part, {})
    reasons: dict[int, str | None] = {}  # worked out once for each folder
    for parts, entry in paths:
        folder = root
        for depth, part in enumerate(parts, start=1):
            folder = folder[part]
            if id(folder) not in reasons:
                reasons[id(folder)] = _reason_to_skip(part, folder)
            if reason := reasons[id(folder)]:
                # A folder such as .git is named once, not for each of its files.
                skipped[prefix + "/".join(parts[:depth])] = reason
                break
        else:
            if entry.external_attr >> 28 == 0xA:
                skipped[prefix + "/".join(parts)] = LINK
            else:
                yield prefix + "/".join(parts), entry


def _paths(archive: ZipFile) -> Iterator[tuple[list[str], ZipInfo]]:
    for typed, entry in zip(member_names(archive), archive.infolist(), strict=True):
        path = one_line(clean(typed)).replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".", "..")]
        if parts and not path.endswith("/") and not any(map(_LITTER.fullmatch, parts)):
            yield parts, entry


def _reason_to_skip(name: str, children: _Folder) -> str | None:
    if name.startswith("."):
        return HIDDEN
    return BY_A_TOOL if not is_wanted(name) or (children and is_environment(name, children)) else None


def _inner_zip(name: str, archive: ZipFile, entry: ZipInfo) -> ZipFile | None:
    """One that is empty or can't be opened stays a member, and fails as one document."""
    if PurePosixPath(name.lower()).suffix not in archives.ZIP_SUFFIXES:
        return None
    try:
        content = archives.content_of(archive, entry)
        inner = archives.open_archive(content) if archives.is_archive(name, content) else None
    except UnreadableFileError:
        return None
    return inner if inner and inner.infolist() else None


def _distinct(names: list[str]) -> list[str]:
    distinct: dict[str, None] = {}
    copies: dict[str, int] = {}
    for name in names:
        path, free = PurePosixPath(name), name
        while free in distinct:
            copies[name] = copies.get(name, 1) + 1
            free = str(path.with_stem(f"{path.stem} ({copies[name]})"))
        distinct[free] = None
    return list(distinct)


def _member(name: str, archive: ZipFile, entry: ZipInfo) -> Member:
    try:
        return Member(name, archives.content_of(archive, entry))
    except UnreadableFileError as error:
        return Member(name, b"", str(error))
