"""Looking for damage in shards without opening them, so also in those that another process has open."""

import shutil
from functools import lru_cache
from itertools import chain
from pathlib import Path

from core.store.knowledge_bases import StoredKb
from kb.index import integrity
from kb.index.slots import idle_slots
from kb.index.snapshots import SNAPSHOTS
from kb.index.stamp import STAMP, read_stamp

REMEMBERED_SHARDS = 4096


def is_damaged(folder: Path, kb: StoredKb) -> bool:
    """One without a stamp is only unsaved, and one with another model's is only out of date."""
    try:
        before = (folder / STAMP).read_bytes()
        if not read_stamp(folder, kb.embedding_model):
            return not before.endswith(b"}")
        state = hash((before, *integrity.survey(folder).items()))
        # Its process removes the stamp before it writes.
        return not _is_as_sealed(folder, state) and (folder / STAMP).read_bytes() == before
    except OSError:
        return False


@lru_cache(REMEMBERED_SHARDS)
def _is_as_sealed(folder: Path, _state: int) -> bool:
    """So that a health check reads only the shards whose files have changed since the last."""
    return integrity.is_as_sealed(folder)


def damaged_copies(index_folder: Path, kb: StoredKb) -> list[Path]:
    """Among the slots of all processes, and the snapshot."""
    return [folder for folder in sorted(index_folder.glob(f"*/{kb.id}")) if is_damaged(folder, kb)]


def drop_damaged(index_folder: Path, kb: StoredKb) -> None:
    """The copies that no process holds. Whoever is copying the snapshot checks the copy."""
    for place in chain(idle_slots(index_folder), [index_folder / SNAPSHOTS]):
        if is_damaged(place / str(kb.id), kb):
            shutil.rmtree(place / str(kb.id), ignore_errors=True)
