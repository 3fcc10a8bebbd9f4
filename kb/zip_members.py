"""What a zip that comes again does to the documents that came of the earlier one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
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


def with_a_path(origin: Provenance, content: bytes) -> Provenance:
    """Its files' paths tell which zip they came of, so one from chat is given a path by its content."""
    return origin if origin.path else replace(origin, path=f"zip:{documents.hash_of(content)}")


def settle_missing(
    connection: Connection,
    kb_id: UUID,
    name: str,
    origin: Origin | Provenance | None,
    earlier: Sequence[Version],
    members: Sequence[Document],
) -> list[str]:
    """Retire what a new version of the zip lacks, and say so. Another zip of its name takes nothing."""
    present = {member.filename for member in members}
    missing = {version.filename for version in earlier} - present
    if isinstance(origin, Origin):
        for member in sorted(missing):
            publishing.remove_own(connection, kb_id, member, origin.source_id)
        return []
    knowledge_bases.lock(connection, kb_id)
    own = _of_earlier_versions(origin, earlier, present) if origin else missing
    for document in members if origin else ():
        inner = documents.given_name(connection, document).removeprefix(f"{name}/")
        documents.annotate(connection, document.id, path=f"{origin and origin.path}/{inner}")
        # It was rewritten, and so was taken for an unrelated file.
        rewritten = document.resembles or ""
        if rewritten in own & missing and publishing.supersede(connection, document, rewritten, rewritten):
            missing.remove(rewritten)
    for member in sorted(own & missing):
        publishing.retire(connection, kb_id, member)
    live = {version.filename for version in earlier if version.status == "indexed"}
    lost, stayed = (
        [member.removeprefix(f"{name}/") for member in sorted(part & live)]
        for part in (missing & own, missing - own)
    )
    news = [no_longer_in(lost)] if lost else []
    if stayed:
        news.append(
            f"{counted(len(stayed), 'file')} from an earlier zip of this name stayed: {_listed(stayed)}."
        )
    return news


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


def _of_earlier_versions(origin: Provenance, earlier: Sequence[Version], present: set[str]) -> set[str]:
    """Several zips may share the name. This is a new version of one at its path, or mostly of its files."""
    zips: dict[str, list[Version]] = defaultdict(list)
    for version in earlier:
        zips[_path_of_zip(version)].append(version)
    own, all_live = set(), {version.filename for version in earlier if version.status == "indexed"}
    for path, its in zips.items():
        live = {version.filename for version in its if version.status == "indexed"}
        # A member that is unlike its namesake has taken another name, so it doesn't count.
        if path == origin.path or len(live & present) > len(live) / 2:
            own |= live | ({version.filename for version in its} - all_live)
    return own


def _path_of_zip(member: Version) -> str:
    depth = member.filename.count("/")
    return (member.path or "").rsplit("/", depth)[0]


def _listed(names: Sequence[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
