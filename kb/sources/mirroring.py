"""Making a source's documents match its listing."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from core.errors import FootnoteError, UnreadableFileError
from core.language.text import counted
from core.schemas import Document
from core.store import documents, sources, versions
from core.store.database import Database
from core.store.documents import Origin
from core.store.sources import StoredSource
from core.store.versions import Version
from kb.ingest import Ingested, Ingester, not_received
from kb.progress import Progress, part_of, unwatched
from kb.readers.formats import HTML, TEXT, named_format
from kb.readers.selection import reason_if_refused, skipped_warnings
from kb.secrets import why_secret
from kb.sources.claims import Claims, stand_in_remark, stored_passages
from kb.sources.listing import DeclinedError, GoneError, Listing, MissingError, SourceEntry
from kb.sources.locations import shown
from kb.sources.naming import Names
from kb.sources.notices import Change, change_to, may_be_notice, notices_among
from kb.sources.removal import DOUBT_HOURS, Findings, Removal, remove_vanished
from kb.sources.reports import SyncReport

OnDocument = Callable[[Ingested], None]


@dataclass(frozen=True, slots=True)
class Stored:
    """What a source has here. Take it before the listing, or what another sync adds looks gone."""

    versions: list[Version]
    stand_ins: dict[str, Version]
    unchanged: dict[tuple[str, str | None, str], Ingested]  # by name, address and hash
    by_version: dict[str, list[Document]]

    @property
    def urls(self) -> set[str]:
        return {version.url for version in self.versions if version.url}


def stored_from(database: Database, source: StoredSource) -> Stored:
    with database.read() as connection:
        indexed = versions.indexed_from(connection, source.id)
        stand_ins = sources.stand_ins(connection, source)
        return Stored(
            versions.from_source(connection, source.id),
            {version.filename: version for version in stand_ins},
            {key: Ingested(document, unchanged=True) for key, document in indexed.items()},
            versions.by_source_version(connection, source.id),
        )


@dataclass(frozen=True, slots=True)
class _ShortPage:
    """It waits until the other pages show whether it is a notice."""

    entry: SourceEntry
    packed: bytes
    change: Change


class Mirror:
    """One reading of one source."""

    def __init__(
        self,
        database: Database,
        ingester: Ingester,
        source: StoredSource,
        stored: Stored,
        listing: Listing,
        *,
        asked: bool,
        beside: Collection[str] = (),
    ) -> None:
        """`asked`: someone is adding it just now, so a new version replaces an upload not `beside` it."""
        self._database = database
        self._ingester = ingester
        self._source = source
        self._stored = stored
        self._listing = listing
        self._asked = asked
        self._live = {version.filename for version in stored.versions if version.status == "indexed"}
        self._live_at: defaultdict[str | None, list[str]] = defaultdict(list)
        for version in stored.versions:
            if version.status == "indexed":
                self._live_at[version.url].append(version.filename)
        listed = {*(entry.name for entry in listing.entries), *listing.skipped}
        self._names = Names(
            source.location, listed, [*(v.filename for v in stored.versions), *stored.stand_ins]
        )
        self._claims = Claims(database, source, self._names, ingester.text_of, asked=asked, beside=beside)
        self._found = Findings()
        self._seen: set[str] = set()
        self._short: dict[str, _ShortPage] = {}
        self._counts: Counter[str] = Counter()
        self._failures: list[str] = []
        self._warnings: list[str] = []

    def apply(self, progress: Progress, on_document: OnDocument) -> SyncReport:
        for result in self._results(progress):
            self._count(result)
            on_document(result)
        listing, counts = self._listing, self._counts
        self._found.read = counts.total()
        removal = remove_vanished(
            self._database, self._source, self._stored.versions, self._names, listing, self._found
        )
        failures = (*dict.fromkeys(listing.failures), *self._failures)
        advice = listing.advice if self._asked else []
        warnings = (*advice, *listing.warnings, *self._warnings, *skipped_warnings(listing.skipped))
        doubt = self._doubt(removal)
        return SyncReport(
            shown(self._source.location),
            added=counts["added"],
            updated=counts["updated"],
            unchanged=counts["unchanged"],
            removed=len(removal.removed & self._live),
            failures=(*failures, *doubt),
            warnings=warnings,
            error=None if counts else self._why_nothing(failures, warnings, removal),
        )

    def _results(self, progress: Progress) -> Iterator[Ingested]:
        for number, entry in enumerate(self._listing.entries):
            step = part_of(progress, number, len(self._listing.entries))
            yield from self._results_of(entry, step)
            step(1)
        changes = {name: page.change for name, page in self._short.items()}
        notices = notices_among(changes, len(self._live), len(self._found.missing))
        for name, page in self._short.items():
            if self._listing.by_links and (page.change.says or name in notices):
                self._listing.is_complete = False
            if page.change.says == "not found":
                yield from self._not_read(page.entry, MissingError("The site says that it has no such page."))
            elif name in notices:
                notice = FootnoteError(
                    "The site shows a notice in its place, such as one of maintenance or a sign-in, so"
                    " nothing was changed; if that is meant, remove the document and sync again."
                )
                yield from self._not_read(page.entry, notice)
            else:
                added = self._add(page.entry, name, zlib.decompress(page.packed), unwatched)
                yield from self._noted(page.entry, added)

    def _results_of(self, entry: SourceEntry, progress: Progress) -> list[Ingested]:
        try:
            entry = entry.look() if entry.look else entry
        except FootnoteError as error:
            return self._not_read(entry, error)
        if entry.fingerprint in self._listing.textless:
            return []
        return self._kept(entry) or self._noted(entry, self._take(entry, progress))

    def _kept(self, entry: SourceEntry) -> list[Ingested]:
        """Its documents, if the source lists it as it did when they were read."""
        kept = self._stored.by_version.get(entry.fingerprint or "", [])
        if any(why_secret(document.filename, b"") for document in kept):
            return []
        self._found.present.update(document.filename for document in kept)
        self._seen.update(document.filename for document in kept)
        return [Ingested(document, unchanged=True) for document in kept]

    def _noted(self, entry: SourceEntry, results: list[Ingested]) -> list[Ingested]:
        """Noted for each entry in turn, so that a sync which is cut short goes on where it stopped."""
        if results and (entry.version or self._stored.by_version):
            is_whole = all(result.document.status == "indexed" for result in results)
            ids = [result.document.id for result in results]
            with self._database.write() as connection:
                versions.set_source_version(connection, ids, entry.fingerprint if is_whole else None)
        return results

    def _take(self, entry: SourceEntry, progress: Progress) -> list[Ingested]:
        try:
            name, content = entry.read()
        except FootnoteError as error:
            return self._not_read(entry, error)
        if reason := why_secret(name, content):
            return self._not_read(entry, GoneError(reason))
        if name in self._seen:
            clash = UnreadableFileError("Another document of this source has the same name; rename one.")
            if not self._listing.by_address:
                return [not_received(self._source.kb_id, name, clash)]
            self._warnings.append(f"{entry.url}: It has the same name as another page, and was left out.")
            return []
        self._seen.add(name)
        stored_as = self._names.stored_as(name) or name
        if same := self._stored.unchanged.get((stored_as, entry.url, documents.hash_of(content))):
            # Most of a source is as it was, and that needs no SQL.
            self._found.present.add(stored_as)
            return [same]
        if self._listing.may_show_notices and self._live and may_be_notice(content):
            passages = stored_passages(self._database, self._source, self._live_at[entry.url])
            # Without its headings, which a notice may well keep.
            before = "\n".join(passage.content for passage in passages)
            if change := change_to(self._ingester.text_of(name, content), content, before):
                self._short[name] = _ShortPage(entry, zlib.compress(content), change)
                return []
        return self._add(entry, name, content, progress)

    def _not_read(self, entry: SourceEntry, error: FootnoteError) -> list[Ingested]:
        found = self._found
        kinds: dict[type, list[SourceEntry]] = {GoneError: found.gone, MissingError: found.missing}
        kinds.get(type(error), found.unread).append(entry)
        if not isinstance(error, GoneError | MissingError | DeclinedError):
            return [not_received(self._source.kb_id, entry.name, error)]
        self._warnings.append(f"{entry.name}: {error}")
        return []

    def _add(self, entry: SourceEntry, name: str, content: bytes, progress: Progress) -> list[Ingested]:
        source, claim = self._source, self._claims.of(name, entry.url, content)
        if claim.name is None:
            self._counts["unchanged"] += 1
            self._warnings += filter(None, [claim.remark])
            return []
        origin = Origin(source.id, entry.url, claim.replaces_upload)
        is_new = claim.name not in self._live
        excuse = reason_if_refused(name) if is_new and self._listing.has_loose_pictures else None
        # A link may lead to a menu or a set of frames, which is no failure.
        may_be_bare = is_new and self._listing.by_links and named_format(name) in (HTML, TEXT)
        results = self._ingester.add(
            source.kb_id, claim.name, content, progress, origin=origin, tentative=bool(excuse) or may_be_bare
        )
        self._found.present.update(result.document.filename for result in results)
        if not any(result.document.error and result.document.filename == claim.name for result in results):
            self._warnings += filter(None, [claim.remark])
            return [result for result in results if not self._has_stand_in(result)]
        self._found.unread.append(entry)
        if not content.strip():
            self._found.emptied.append(entry)
        if excuse:
            self._listing.skipped[name] = excuse
            return []
        if may_be_bare and not self._ingester.text_of(name, content):
            self._listing.textless.add(entry.fingerprint or "")
            self._warnings.append(f"{name}: {results[0].document.error}")
            return []
        return results

    def _has_stand_in(self, member: Ingested) -> bool:
        """A zip's members are not known before it is unpacked, so one is refused, which is no failure."""
        stand_in = self._stored.stand_ins.get(member.document.filename)
        if stand_in is None or not member.document.error:
            return False
        self._counts["unchanged"] += 1
        self._warnings.append(stand_in_remark(stand_in))
        return True

    def _count(self, result: Ingested) -> None:
        name = result.document.filename
        self._warnings.extend(f"{name}: {warning}" for warning in result.warnings)
        self._warnings.extend(result.of_zip)
        if result.document.status != "indexed":
            self._failures.append(f"{name}: {result.document.error}")
        else:
            self._counts[
                "unchanged" if result.unchanged else "updated" if name in self._live else "added"
            ] += 1

    def _doubt(self, removal: Removal) -> list[str]:
        if not (count := len(removal.doubted & self._live)):
            return []
        return [
            f"Kept {counted(count, 'missing document')}, to go if still missing after {DOUBT_HOURS} hours."
        ]

    def _why_nothing(
        self, failures: tuple[str, ...], warnings: tuple[str, ...], removal: Removal
    ) -> str | None:
        is_wanted_anew = self._asked and not removal.removed
        if not (failures or self._live - removal.removed or is_wanted_anew):
            return None  # All that it had is rightly gone.
        causes = [*failures, *warnings]
        cause = f"No document could be read. {causes[0]}" if causes else "There is no document in it."
        if count := len(removal.removed & self._live):
            return f"{cause} Removed {counted(count, 'document')}."
        return f"{cause} Nothing was removed." if self._live else cause
