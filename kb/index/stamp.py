"""The file that says what a shard's folder holds. Without it, the folder counts as damaged."""

import json
import os
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from kb.index.bm25 import TOKENIZER_VERSION
from kb.index.changes import Position

STAMP = "position.json"


@dataclass(frozen=True, slots=True)
class Stamp:
    embedding_model: str
    tokenizer: int = TOKENIZER_VERSION
    position: Position = field(default_factory=Position)
    size: int = 0  # in passages
    built_at: int = 0  # the revision at which its HNSW graph was built, if it has one
    changed: int = 0  # passages added or removed since
    hidden: str | None = None  # a document that was written before it was published


def read_stamp(folder: Path, embedding_model: str | None) -> Stamp | None:
    """None if the shard is damaged, or was made with another model or tokenizer."""
    try:
        fields = json.loads((folder / STAMP).read_bytes())
        stamp = Stamp(**fields | {"position": Position(**fields["position"])})
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return stamp if (stamp.embedding_model, stamp.tokenizer) == (embedding_model, TOKENIZER_VERSION) else None


def write_stamp(folder: Path, stamp: Stamp) -> None:
    (draft := folder / f"{STAMP}.new").write_text(json.dumps(asdict(stamp)))
    draft.replace(folder / STAMP)


def remove_stamp(folder: Path) -> None:
    """And wait for the disk, or a power cut could leave the stamp over files that are half written."""
    (folder / STAMP).unlink(missing_ok=True)
    with suppress(OSError):  # The folder is new, or this system can't sync one.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def drop_unless_for(folder: Path, embedding_model: str | None) -> None:
    """Remove a shard that nobody has open, if it is of no use with this model (None: with any)."""
    if not read_stamp(folder, embedding_model):
        shutil.rmtree(folder, ignore_errors=True)
