"""What a zip that comes again does to the documents that came of the earlier one."""

from collections.abc import Collection, Sequence
from uuid import UUID

from sqlalchemy import Connection

from core.language.text import counted
from core.schemas import Document
from core.store import documents, knowledge_bases, publishing, versions
from core.store.arrivals import Provenance
from core.store.documents import Origin
from core.store.replaced import KEPT
from core.store.versions import Version

NAMES_SHOWN = 10


def earlier_members(connection: Connection, kb_id: UUID, name: str, origin: object) -> list[Version]:
    source_id = origin.source_id if isinstance(origin, Origin) else None
    stored = versions.under_name(connection, kb_id, name, members=True)
    return [version for version in stored if version.source_id == source_id and version.filename != name]


def settle_missing(
    connection: Connection,
    kb_id: UUID,
    name: str,
    origin: Origin | Provenance | None,
    earlier: Sequence[Version],
    present: Collection[str],
) -> list[str]:
    """Retire what a new version of the zip lacks, and say so. Another zip of its name takes nothing."""
    missing = sorted({version.filename for version in earlier} - set(present))
    live = {version.filename for version in earlier if version.status == "indexed"}
    lost = [member.removeprefix(f"{name}/") for member in missing if member in live]
    if isinstance(origin, Origin):
        for member in missing:
            publishing.remove_own(connection, kb_id, member, origin.source_id)
        return []
    if origin and not _is_new_version(origin, earlier, live, present):
        return [
            f"{counted(len(lost), 'file')} from an earlier zip of this name stayed: {_listed(lost)}."
        ] * bool(lost)
    for member in missing:
        publishing.retire(connection, kb_id, member)
    return [no_longer_in(lost)] if lost else []


def no_longer_in(members: Sequence[str]) -> str:
    return (
        f"The zip no longer has {_listed(members)}, which I have stopped answering from."
        f" That can be restored for {KEPT.days} days."
    )


def keep_warnings(
    connection: Connection, name: str, members: Sequence[Document], said: Sequence[str]
) -> None:
    """A zip has no row of its own, so the first of its documents carries what is said of the whole."""
    knowledge_bases.lock(connection, members[0].kb_id)
    for position, member in enumerate(members):
        own = [warning for warning in member.warnings if not warning.startswith(f"In {name}: ")]
        wanted = own + [f"In {name}: {warning}" for warning in said if position == 0]
        if wanted != member.warnings:
            documents.annotate(connection, member.id, warnings=wanted)


def _is_new_version(
    origin: Provenance, earlier: Sequence[Version], live: set[str], present: Collection[str]
) -> bool:
    paths = [version.path or "" for version in earlier]
    if origin.path and paths and all(path.startswith(f"{origin.path}/") for path in paths):
        return True
    # A member that is unlike its namesake has taken another name, so it doesn't count.
    return len(live.intersection(present)) > len(live) / 2


def _listed(names: Sequence[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
