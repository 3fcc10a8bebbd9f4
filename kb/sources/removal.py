"""Which of a source's documents go after a reading."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import timedelta

from core import clock
from core.store import publishing, sources
from core.store.database import Database
from core.store.sources import StoredSource
from core.store.versions import Version
from kb.secrets import why_secret
from kb.sources.listing import Listing, SourceEntry
from kb.sources.naming import Names

# Longer than a bad deployment lasts, and short enough that the next daily sync settles it.
DOUBT_HOURS = 12


@dataclass(slots=True)
class Findings:
    """What became of a listing's entries."""

    read: int = 0
    present: set[str] = field(default_factory=set)  # by their stored names
    unread: list[SourceEntry] = field(default_factory=list)  # they may well exist
    gone: list[SourceEntry] = field(default_factory=list)  # by the source's own word, or not fit to index
    missing: list[SourceEntry] = field(default_factory=list)
    emptied: list[SourceEntry] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Removal:
    removed: set[str]
    doubted: set[str]  # these go if they stay away


def remove_vanished(
    database: Database,
    source: StoredSource,
    known: Collection[Version],
    names: Names,
    listing: Listing,
    found: Findings,
) -> Removal:
    def among(
        entries: Collection[SourceEntry], files: Collection[str] = (), urls: Collection[str] = ()
    ) -> set[str]:
        # A page is known by its address, a file by its name, and a zip's members by the zip's.
        if listing.by_address:
            urls = {*urls, *(entry.url for entry in entries if entry.url)}
            return {version.filename for version in known if version.url in urls}
        files = {*(file.rstrip("/") for file in files), *(entry.name for entry in entries)}
        return {version.filename for version in known if names.is_among(version.filename, files)}

    absent = {version.filename for version in known} - found.present
    certain = absent & among(found.gone, listing.skipped) | {name for name in absent if why_secret(name, b"")}
    absent -= certain | among(found.unread, listing.unread_folders, listing.unread_urls)
    if not listing.is_complete:
        absent &= among(found.missing)
    # Where most of a source is amiss, it is more likely broken than changed on purpose.
    missing = absent & among(found.missing)
    if found.read:
        certain |= absent if found.read >= len(missing) else absent - missing
    doubted = absent - certain
    if found.read > len(found.emptied):
        doubted |= among(found.emptied)
    if not listing.entries and not listing.skipped:
        doubted = set()  # as lost access or a disk that is not mounted leaves it, for however long
    with database.write() as connection:
        since = sources.note_missing(connection, source.id, doubted)
    certain |= {name for name, time in since.items() if clock.now() - time >= timedelta(hours=DOUBT_HOURS)}
    for name in certain:
        with database.write() as connection:
            publishing.remove_own(connection, source.kb_id, name, source.id)
    return Removal(certain, doubted - certain)
