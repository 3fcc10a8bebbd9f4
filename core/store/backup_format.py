"""The backup file. People keep these for years, so what format 1 means must never change.

It is one gzip stream of JSON lines:

    {"footnote_backup": 1, "schema_version": "0001"}
    {"table": "originals", "columns": {"document_id": "uuid", "content": "bytes"}}
    ["0b9e…", 5]          a row; a binary value is given as its length, and its bytes follow the line
    …                     more rows and more tables, each table after those it refers to
    {"rows": 1234}        the end
"""

import gzip
import json
import os
import struct
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import mkstemp
from typing import Any, BinaryIO
from uuid import UUID

from sqlalchemy import JSON, Boolean, Column, Float, Integer, LargeBinary, String, Uuid
from sqlalchemy.types import NullType, TypeEngine

from core.errors import FootnoteError
from core.store.columns import UtcTime, Vector
from core.store.schema import SCHEMA_VERSION

FORMAT = 1
_SIGNATURE = b'{"footnote_backup":'
_PIECE_BYTES = 1 << 20
# Neither database holds a longer value.
_LONGEST_VALUE = 1 << 30


@dataclass(frozen=True, slots=True)
class Kind:
    """How one type of column is written. A file names its kinds, since its tables may have changed since."""

    column_types: tuple[type, ...]
    loaded_as: TypeEngine[Any]
    encode: Callable[[Any], Any] = lambda value: value
    decode: Callable[[Any], Any] = lambda value: value
    is_binary: bool = False


KINDS = {
    "plain": Kind((String, Integer, Float, Boolean), NullType()),
    # As its text, which tells JSON's null from SQL's.
    "json": Kind((JSON,), NullType()),
    "uuid": Kind((Uuid,), Uuid(), str, UUID),
    "time": Kind((UtcTime,), UtcTime(), datetime.isoformat, datetime.fromisoformat),
    "bytes": Kind((LargeBinary,), LargeBinary(), is_binary=True),
    "vector": Kind(
        (Vector,),
        Vector(),
        lambda vector: struct.pack(f"<{len(vector)}f", *vector),
        lambda packed: list(struct.unpack(f"<{len(packed) // 4}f", packed)),
        is_binary=True,
    ),
}


@dataclass(frozen=True, slots=True)
class TableSection:
    """One table. Its rows must be read before the next section is."""

    table: str
    columns: dict[str, str]  # name → kind
    rows: Iterable[Sequence[Any]]


class DamagedError(FootnoteError):
    def __init__(self, file: Path, fault: str = "is damaged") -> None:
        super().__init__(f"{file} {fault}, so nothing was imported; copy it again, or use another backup.")


def kind_of(column: Column[Any]) -> str:
    for name, kind in KINDS.items():
        if isinstance(column.type, kind.column_types):
            return name
    raise TypeError(f"Backups need a kind for {column}, whose type is {column.type!r}.")


def write(file: Path, sections: Iterable[TableSection]) -> None:
    try:
        # Originals are mostly compressed already, so more effort gains little.
        with _replacing(file) as draft, gzip.GzipFile("", "wb", 1, draft) as stream:
            stream.write(_line({"footnote_backup": FORMAT, "schema_version": SCHEMA_VERSION}))
            count = 0
            for section in sections:
                stream.write(_line({"table": section.table, "columns": section.columns}))
                kinds = [KINDS[kind] for kind in section.columns.values()]
                for row in section.rows:
                    _write_row(stream, kinds, row)
                    count += 1
            stream.write(_line({"rows": count}))
    except OSError as error:
        raise FootnoteError(f"Can't write {file} ({error.strerror}); choose another place.") from error


def verify(file: Path) -> str:
    """Check the whole file against its checksum, and return the schema version that it names."""
    with _opened(file) as stream:
        if not _is_backup(file):
            raise FootnoteError(f"{file} is not a Footnote backup; give a file that `footnote export` wrote.")
        first_line = stream.readline(_PIECE_BYTES)
        while stream.read(_PIECE_BYTES):
            pass
        header = json.loads(first_line)
        if header["footnote_backup"] > FORMAT or header["schema_version"] > SCHEMA_VERSION:
            raise FootnoteError(f"{file} was written by a newer Footnote; upgrade this installation.")
        version: str = header["schema_version"]
        if not version.isdecimal() or len(version) != len(SCHEMA_VERSION) or not int(version):
            raise DamagedError(file)
        return version


def read(file: Path) -> Generator[TableSection, None, None]:
    count = 0
    heading: Any = None

    def rows(kinds: list[Kind]) -> Iterator[list[Any]]:
        nonlocal count, heading
        with _explained(file):
            while isinstance(line := json.loads(stream.readline(_LONGEST_VALUE)), list):
                count += 1
                yield [_read_value(stream, kind, value) for kind, value in zip(kinds, line, strict=True)]
            heading = line

    with _opened(file) as stream:
        stream.readline()
        heading = json.loads(stream.readline(_LONGEST_VALUE))
        while "table" in heading:
            columns = heading["columns"]
            yield TableSection(
                str(heading["table"]), columns, rows([KINDS[kind] for kind in columns.values()])
            )
        if heading["rows"] != count or stream.read(1):
            raise DamagedError(file)


def _line(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def _write_row(stream: gzip.GzipFile, kinds: list[Kind], row: Sequence[Any]) -> None:
    values = [None if value is None else kind.encode(value) for kind, value in zip(kinds, row, strict=True)]
    stream.write(_line([len(value) if isinstance(value, bytes) else value for value in values]))
    for value in values:
        if isinstance(value, bytes):
            for start in range(0, len(value), _PIECE_BYTES):
                stream.write(value[start : start + _PIECE_BYTES])


def _read_value(stream: gzip.GzipFile, kind: Kind, value: Any) -> Any:
    if value is None:
        return None
    if kind.is_binary and not 0 <= value <= _LONGEST_VALUE:
        raise ValueError("impossible length")
    return kind.decode(stream.read(value) if kind.is_binary else value)


def _is_backup(file: Path) -> bool:
    """By its first bytes, so a damaged one may pass."""
    if not file.is_file():
        return False
    with file.open("rb") as raw:
        start = raw.read(4096)
    try:
        return zlib.decompressobj(wbits=31).decompress(start, len(_SIGNATURE)) == _SIGNATURE
    except zlib.error:
        return False


@contextmanager
def _opened(file: Path) -> Iterator[gzip.GzipFile]:
    with _explained(file), gzip.GzipFile(file) as stream:
        yield stream


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except EOFError as error:
        raise DamagedError(file, "is cut short") from error
    except (
        gzip.BadGzipFile,
        zlib.error,
        struct.error,
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
    ) as error:
        raise DamagedError(file) from error
    except OSError as error:
        raise FootnoteError(f"Can't read {file} ({error.strerror}); check the name.") from error


@contextmanager
def _replacing(file: Path) -> Iterator[BinaryIO]:
    """A file for its owner's eyes only, which takes the name once it is whole and on disk."""
    # A slip of the hand must not cost a document, or the database itself.
    if file.exists() and not _is_backup(file) and not (file.is_file() and file.stat().st_size == 0):
        raise FootnoteError(f"{file} exists and is not a Footnote backup; give the name of a new file.")
    target = Path(os.path.realpath(file))
    descriptor, name = mkstemp(prefix=".footnote-", suffix=".partial", dir=target.parent)
    try:
        with os.fdopen(descriptor, "wb") as draft:
            yield draft
            draft.flush()
            os.fsync(descriptor)
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
