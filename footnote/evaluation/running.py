"""One run of `footnote eval`: which knowledge base is rated, and what the admin is shown."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tqdm import tqdm

from core.errors import FootnoteError
from core.language.text import clean, counted, one_line, shorten
from core.settings import read_settings
from core.store import documents
from core.store.knowledge_bases import StoredKb
from footnote.cli.common import tell
from footnote.evaluation.cases import Case, read_cases, sample
from footnote.evaluation.judging import LIST_CHARS, SHORT_CHARS, WHOLE_CHARS, standard_of
from footnote.evaluation.rating import Miss, Report, rate, reply_to
from footnote.terminal.adding import add_paths
from footnote.wiring import App

_SHARED_SERVICES = ("DATABASE_URL", "REDIS_URL", "QDRANT_URL")
_RIGHT = {
    "short": f"cited, and an expected answer within {SHORT_CHARS} characters",
    "whole": f"an expected source and answer within {WHOLE_CHARS:,} characters (a list: {LIST_CHARS:,})",
}


def evaluate(folder: Path, kb_name: str | None, limit: int | None, *, whole: bool = False) -> Report:
    every_case = read_cases(folder / "questions.jsonl")
    cases = sample(every_case, limit)
    with knowledge_bases(folder, cases, kb_name) as (app, kbs):
        for name, kb in kbs.items():
            _check_documents(app, kb, [case for case in cases if case.kb == name])
        asking = tqdm(cases, unit="question", leave=False, disable=None)
        responses = [reply_to(app.pipeline, kbs[case.kb], case) for case in asking]
    return rate(cases, responses, "whole" if whole else standard_of(every_case))


def report_text(report: Report) -> str:
    figures = [
        ("cited", report.cited, "answerable, with an expected source cited first"),
        ("right", report.right, _RIGHT.get(report.standard)),
        ("reached", report.reached, "right, or the answer is in a suggested section"),
        ("refused", report.refused, "unanswerable, and refused"),
        (
            "sound",
            report.sound,
            f"of the answers given, those {'cited' if report.right is None else 'right'}",
        ),
        ("trust", report.trust, f"the mean of {'cited' if report.right is None else 'right'} and refused"),
    ]
    lines = [f"{name:<8} {share:.2f}  {meaning}" for name, share, meaning in figures if share is not None]
    lines.append(f"{'latency':<8} median {report.median_ms:,} ms, 95th percentile {report.p95_ms:,} ms")
    lines.append(f"{'missed':<8} {len(report.misses):,} of {counted(report.questions, 'question')}")
    misses = [f"{one_line(clean(miss.question))}\n  {_what_went_wrong(miss)}\n" for miss in report.misses]
    return "\n".join([*misses, *lines])


@contextmanager
def knowledge_bases(
    folder: Path, cases: Sequence[Case], kb_name: str | None = None, environ: Mapping[str, str] = os.environ
) -> Iterator[tuple[App, dict[str, StoredKb]]]:
    """The knowledge base for each `kb` of the cases: the one that is named, else a temporary one."""
    # A cached answer would rate the past, and a new one would be left behind.
    variables = {**environ, "FOOTNOTE_CACHE_HOURS": "0"}
    names = list(dict.fromkeys(case.kb for case in cases))
    if kb_name is not None:
        with App(read_settings(variables)) as app:
            yield app, dict.fromkeys(names, app.knowledge_base(kb_name))
        return
    for docs in (folder / "docs" / name for name in names):
        if not docs.is_dir():
            raise FootnoteError(f"There is no folder {docs}; put the documents there, or use --kb NAME.")
    with TemporaryDirectory() as home:
        variables.update(dict.fromkeys(_SHARED_SERVICES, ""), FOOTNOTE_HOME=home)
        with App(read_settings(variables)) as app:
            kbs = {}
            for number, name in enumerate(names):
                with redirect_stdout(sys.stderr):
                    kb_id = app.knowledge_base(str(number), create=True).id
                    add_paths(app, [folder / "docs" / name], kb_id, as_json=False)
                kbs[name] = app.knowledge_base(str(number))
            yield app, kbs


def _check_documents(app: App, kb: StoredKb, cases: Sequence[Case]) -> None:
    """A mistyped file name would otherwise look like a failure of search."""
    with app.database.read() as connection:
        indexed = {item.filename for item in documents.list_in(connection, kb.id) if item.status == "indexed"}
    if not indexed:
        raise FootnoteError("There is no indexed document to rate; add some with `footnote add PATH`.")
    known = indexed | {PurePosixPath(filename).name for filename in indexed}
    if lacking := sorted({name for case in cases for name in case.documents} - known):
        tell(f"The questions expect files that are not indexed: {shorten(clean(', '.join(lacking)), 300)}")


def _what_went_wrong(miss: Miss) -> str:
    expected = clean(" or ".join(miss.expected_documents))
    response = miss.response
    if miss.fault == "error":
        return f"failed: {response.error}"
    if miss.fault == "refused":
        places = ", ".join(dict.fromkeys(clean(place.source_document) for place in response.suggestions))
        return f"refused; expected {expected}" + f"; suggested {places}" * bool(places)
    first = response.citations[0]
    source = first.source_document + (f", page {first.page}" if first.page else "")
    if first.source_document == expected:
        expected = "another page"
    return {
        "answered": f"answered from {source}; expected a refusal",
        "source": f"cited {source}; expected {expected}",
        "wording": f"cited {source}, but said: {shorten(one_line(response.answer or ''), 160)}",
    }[miss.fault]
