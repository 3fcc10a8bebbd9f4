"""Indexing files and sources from the terminal, with a progress bar and a status for each document."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from uuid import UUID

from tqdm import tqdm

from core import clock
from core.errors import FootnoteError, UnreadableFileError
from core.language.text import clean, counted, one_line
from core.store import gap_reports, gaps, knowledge_bases
from core.store.arrivals import Provenance
from core.store.knowledge_bases import Language, StoredKb
from footnote.terminal.output import document_line
from footnote.wiring import App
from kb.actions import TERMINAL, Actor, audit
from kb.files import document_name, read_file
from kb.ingest import Ingested, not_received
from kb.progress import Progress, part_of
from kb.sources.audience import who_can_ask
from kb.sources.locations import is_address
from kb.sources.reports import SyncReport


def add_paths(
    app: App,
    paths: Sequence[Path | str],
    kb_id: UUID,
    *,
    as_json: bool,
    language: Language | None = None,
    crawl: bool = False,
    actor: Actor = TERMINAL,
) -> bool:
    """Return whether everything was indexed. One file or source that fails doesn't stop the rest."""
    app.download_models()
    if language:
        with progress_bar() as progress:
            app.ingester.set_language(kb_id, language, progress)
    started = clock.now()
    places = _places(paths)
    output = _Output(as_json=as_json)
    with progress_bar() as progress:
        for number, place in enumerate(places):
            step = part_of(progress, number, len(places))
            if isinstance(place, str) or place.is_dir():
                report = _add_source(app, kb_id, str(place), step, output, crawl=crawl)
                if report and not report.error:
                    _log(app, actor, kb_id, f"added {report.location} to")
            else:
                for result in _add_file(app, kb_id, place, list(output.added), step):
                    output.document(result)
                    output.warn(_remarks(result))
                    if result.document.status == "indexed" and not result.unchanged:
                        _log(app, actor, kb_id, f"uploaded {result.document.filename} to")
            step(1)
    _catch_up(app, kb_id)
    _warn_of_disagreements(app, kb_id, started)
    return output.all_well


def sync_sources(app: App, kb: StoredKb, actor: Actor = TERMINAL) -> bool:
    """Return whether every source was read in full."""
    started = clock.now()
    with progress_bar() as progress:
        reports = app.sources.sync(kb.id, progress)
    if not reports:
        print("There are no sources yet; add a folder or an address with `footnote add`.", file=sys.stderr)
    for report in reports:
        print(report.summary)
        for line in (*report.failures, *report.warnings):
            print(line, file=sys.stderr)
    if any(not report.error for report in reports):
        _log(app, actor, kb.id, "synced")
    _catch_up(app, kb.id)
    _warn_of_disagreements(app, kb.id, started)
    return all(report.ok for report in reports)


def _log(app: App, actor: Actor, kb_id: UUID, change: str) -> None:
    """The knowledge base's name ends the entry."""
    with app.database.write() as connection:
        if kb := knowledge_bases.get(connection, kb_id):
            audit(connection, actor, kb, f"{change} {kb.name}")


def _catch_up(app: App, kb_id: UUID) -> None:
    """The index, so that the first question doesn't have to; and the gaps."""
    with app.database.read() as connection:
        kb = knowledge_bases.get(connection, kb_id)
        has_gaps = bool(gaps.unsettled(connection, kb_id))
    if kb:
        app.index.catch_up(kb)
    if not has_gaps:
        return
    started = clock.now()
    try:
        app.gaps.close(kb_id)
    except FootnoteError as error:
        print(f"The gaps were not checked: {error}", file=sys.stderr)
    with app.database.read() as connection:
        for gap in gap_reports.closed_by(connection, kb_id, None, started):
            print(
                f"Now answered: {one_line(gap.question)} (asked {counted(gap.asked_count, 'time')})",
                file=sys.stderr,
            )


def _warn_of_disagreements(app: App, kb_id: UUID, started: datetime) -> None:
    found = app.disagreements.since(kb_id, started)
    for disagreement in found:
        print(disagreement.warning, file=sys.stderr)
    if found:
        print(
            'To change a taught answer, run `footnote kb answers edit NUMBER "ANSWER"` or'
            " `footnote kb answers remove NUMBER`.",
            file=sys.stderr,
        )


@contextmanager
def progress_bar() -> Iterator[Progress]:
    layout = "{percentage:3.0f}%|{bar:25}| {elapsed}<{remaining}"
    with tqdm(total=1, bar_format=layout, leave=False, disable=None) as bar:

        def progress(share: float) -> None:
            bar.update(share - bar.n)

        yield progress


class _Output:
    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._failures_shown: set[str] = set()
        self.added: dict[UUID, str] = {}  # One command's files never replace each other.
        self._said: set[str] = set()
        self.all_well = True

    def document(self, result: Ingested) -> None:
        document = result.document
        self.added[document.id] = document.filename
        tqdm.write(document.model_dump_json() if self._as_json else document_line(document), file=sys.stdout)
        if document.status != "indexed":
            self._failures_shown.add(f"{document.filename}: {document.error}")
            self.all_well = False

    def source(self, report: SyncReport) -> None:
        unshown = [failure for failure in report.failures if failure not in self._failures_shown]
        self.warn([*unshown, *report.warnings, report.summary])
        self.all_well &= report.ok

    def warn_once(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            self.warn([line])
            sys.stderr.flush()

    def warn(self, lines: Sequence[str]) -> None:
        for line in lines:
            tqdm.write(line, file=sys.stderr)


def _places(paths: Sequence[Path | str]) -> list[Path | str]:
    """Addresses as text and the rest as paths, each once."""
    places: dict[object, Path | str] = {}
    for given in paths:
        if isinstance(given, str) and is_address(given):
            places[given] = given
        else:
            path = Path(given).expanduser()
            places[path.name, path.resolve()] = path
    return list(places.values())


def _add_source(
    app: App, kb_id: UUID, location: str, progress: Progress, output: _Output, *, crawl: bool
) -> SyncReport | None:
    beside = set(output.added.values())

    def tell_who_can_ask() -> None:
        with app.database.read() as connection:
            kb = knowledge_bases.get(connection, kb_id)
        if kb and is_address(location):
            output.warn_once(who_can_ask(app.database, kb))

    try:
        report = app.sources.add(
            kb_id,
            location,
            trusted=True,
            crawl=crawl,
            before_reading=tell_who_can_ask,
            progress=progress,
            on_document=output.document,
            beside=beside,
        )
    except FootnoteError as error:
        output.warn([str(error)])
        output.all_well = False
        return None
    output.source(report)
    return report


def _add_file(
    app: App, kb_id: UUID, path: Path, beside: Sequence[UUID], progress: Progress
) -> list[Ingested]:
    try:
        content = read_file(path)
    except UnreadableFileError as error:
        return [not_received(kb_id, document_name(path.name), error)]
    whole = path.resolve()
    origin = Provenance(
        clean(str(whole)), document_name(whole.parent.name)[:60] if whole.parent.name else None
    )
    return app.ingester.add(kb_id, path.name, content, progress, origin=origin, beside=beside)


def _remarks(result: Ingested) -> list[str]:
    document = result.document
    remarks = [*result.news, *result.warnings]
    if document.resembles and result.news:
        remarks.append(f"If it is, run: footnote kb replace {shlex.quote(document.filename)}")
    return [*(f"{document.filename}: {remark}" for remark in remarks), *result.of_zip]
