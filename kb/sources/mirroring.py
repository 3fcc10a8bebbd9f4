"""Making a source's documents match its listing."""

from collections import Counter
from collections.abc import Callable
from pathlib import PurePosixPath

from core.errors import FootnoteError, UnreadableFileError
from core.store import documents, publishing, versions
from core.store.database import Database
from core.store.documents import Origin
from core.store.sources import StoredSource
from core.store.versions import Version
from kb.files import document_name
from kb.ingest import Ingested, Ingester, not_received
from kb.progress import Progress, part_of
from kb.readers.archives import is_archive
from kb.sources.listing import DeclinedError, Entry, GoneError, Listing
from kb.sources.locations import shown
from kb.sources.reports import SyncReport

OnDocument = Callable[[Ingested], None]


class Mirror:
    """One reading of one source."""

    def __init__(self, database: Database, ingester: Ingester, source: StoredSource, *, asked: bool) -> None:
        """`asked`: someone is adding it just now, so it replaces uploads as any added file does."""
        self._database = database
        self._ingester = ingester
        self._source = source
        self._asked = asked
        # Taken before the listing, so that what another sync adds meanwhile is not taken for gone.
        with database.read() as connection:
            self._known = versions.from_source(connection, source.id)
            self._indexed = versions.indexed_from(connection, source.id)
        self._live = {version.filename for version in self._known if version.status == "indexed"}
        self._present: set[str] = set()
        self._unread: list[Entry] = []
        self._counts: Counter[str] = Counter()
        self._failures: list[str] = []
        self._warnings: list[str] = []

    @property
    def known_urls(self) -> set[str]:
        return {version.url for version in self._known if version.url}

    def apply(self, listing: Listing, progress: Progress, on_document: OnDocument) -> SyncReport:
        for number, entry in enumerate(listing.entries):
            step = part_of(progress, number, len(listing.entries))
            for result in self._take(entry, step):
                self._count(result)
                on_document(result)
            step(1)
        # If not one document could be read, the source is more likely broken than emptied.
        if self._counts and not listing.failures:
            self._counts["removed"] = self._remove_vanished(listing)
        counts = self._counts
        return SyncReport(
            shown(self._source.location),
            added=counts["added"],
            updated=counts["updated"],
            unchanged=counts["unchanged"],
            removed=counts["removed"],
            failures=(*dict.fromkeys(listing.failures), *self._failures),
            warnings=(*listing.warnings, *self._warnings),
            error=None if counts else self._why_nothing(listing),
        )

    def _take(self, entry: Entry, progress: Progress) -> list[Ingested]:
        try:
            name, content = entry.read()
        except FootnoteError as error:
            if not isinstance(error, GoneError):
                self._unread.append(entry)
            if isinstance(error, GoneError | DeclinedError):
                self._warnings.append(f"{entry.name}: {error}")
                return []
            return [not_received(self._source.kb_id, entry.name, error)]
        if name in self._present:
            clash = UnreadableFileError("Another document of this source has the same name; rename one.")
            if self._source.kind != "web":
                return [not_received(self._source.kb_id, name, clash)]
            self._warnings.append(f"{entry.url}: It has the same name as another page, and was left out.")
            return []
        if same := self._indexed.get((name, entry.url, documents.hash_of(content))):
            # Most of a source is as it was, and that needs no SQL.
            self._present.add(name)
            return [Ingested(same, unchanged=True)]
        return self._add(entry, name, content, progress)

    def _add(self, entry: Entry, name: str, content: bytes, progress: Progress) -> list[Ingested]:
        source, zipped = self._source, is_archive(name, content)
        with self._database.read() as connection:
            under_name = versions.under_name(connection, source.kb_id, name, members=zipped)
            under_spare = versions.under_name(connection, source.kb_id, self._spare(name), members=zipped)
        others = [v for v in under_name if v.source_id != source.id and v.status != "error"]
        content_hash = documents.hash_of(content) if others else None
        copies = [v for v in others if v.content_hash == content_hash or (v.url and v.url == entry.url)]
        replaces_upload = (self._asked or bool(copies)) and not any(v.source_id for v in others)
        if any(version.source_id == source.id for version in under_spare):
            name = self._spare(name)
        elif others and not replaces_upload:
            if copies:  # Another source has this very document, and goes on looking after it.
                self._counts["unchanged"] += 1
                self._warnings.append(f"{name}: Another source already provides it.")
                return []
            self._warnings.append(f"{name}: The name is taken, so it is stored as {self._spare(name)}.")
            name = self._spare(name)
        origin = Origin(source.id, entry.url, replaces_upload)
        results = self._ingester.add(source.kb_id, name, content, progress, origin=origin)
        self._present.update(result.document.filename for result in results)
        if any(result.document.error and result.document.filename == name for result in results):
            self._unread.append(entry)
        return results

    def _count(self, result: Ingested) -> None:
        name = result.document.filename
        self._warnings.extend(f"{name}: {warning}" for warning in result.warnings)
        if result.document.status != "indexed":
            self._failures.append(f"{name}: {result.document.error}")
        else:
            self._counts[
                "unchanged" if result.unchanged else "updated" if name in self._live else "added"
            ] += 1

    def _remove_vanished(self, listing: Listing) -> int:
        urls = listing.unread_urls | {entry.url for entry in self._unread if entry.url}
        # A page is known by its address, a file by its name, and a zip's members by the zip's.
        files = [] if self._source.kind == "web" else [entry.name for entry in self._unread]
        folders = tuple(f"{name}/" for file in files for name in (file, self._spare(file)))

        def may_exist(version: Version) -> bool:
            name = version.filename
            return name in self._present or version.url in urls or f"{name}/".startswith(folders)

        vanished = {version.filename for version in self._known if not may_exist(version)}
        for name in vanished:
            with self._database.write() as connection:
                publishing.remove_own(connection, self._source.kb_id, name, self._source.id)
        return len(vanished & self._live)

    def _spare(self, name: str) -> str:
        """The name for a document whose own is taken, such as "README (week-2).md"."""
        path = PurePosixPath(name)
        label = PurePosixPath(shown(self._source.location).partition("?")[0]).name.removesuffix(".git")
        return document_name(str(path.with_name(f"{path.stem} ({label}){path.suffix}")))

    def _why_nothing(self, listing: Listing) -> str:
        kept = " Nothing was removed." if self._live else ""
        causes = [*listing.failures, *self._failures, *self._warnings]
        return (f"No document could be read. {causes[0]}" if causes else "There is no document in it.") + kept
