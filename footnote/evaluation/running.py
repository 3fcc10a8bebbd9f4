"""One run of `footnote eval`: which knowledge base is rated, and what the admin is shown."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tqdm import tqdm

from core.errors import FootnoteError
from core.language.text import clean, counted, one_line, shorten
from core.settings import read_settings
from core.store import documents
from core.store.knowledge_bases import DEFAULT_NAME, StoredKb
from footnote.adding import add_paths
from footnote.commands.common import tell
from footnote.evaluation.cases import Case, read_cases, sample
from footnote.evaluation.rating import ANSWER_CHARS, Miss, Report, has_verbatim_answers, rate, reply_to
from footnote.wiring import App

_SHARED_SERVICES = ("DATABASE_URL", "REDIS_URL", "QDRANT_URL")


def evaluate(folder: Path, kb_name: str | None, limit: int | None) -> Report:
    every_case = read_cases(folder / "questions.jsonl")
    cases = sample(every_case, limit)
    with _knowledge_base(folder, kb_name) as (app, kb):
        _check_documents(app, kb, cases)
        asking = tqdm(cases, unit="question", leave=False, disable=None)
        responses = [reply_to(app.pipeline, kb, case) for case in asking]
    return rate(cases, responses, verbatim=has_verbatim_answers(every_case))


def report_text(report: Report) -> str:
    figures = [
        ("cited", report.cited, "answerable, with an expected source cited first"),
        ("right", report.right, f"cited, and an expected answer within {ANSWER_CHARS} characters"),
        ("refused", report.refused, "unanswerable, and refused"),
        ("trust", report.trust, f"the mean of {'cited' if report.right is None else 'right'} and refused"),
    ]
    lines = [f"{name:<8} {share:.2f}  {meaning}" for name, share, meaning in figures if share is not None]
    lines.append(f"{'latency':<8} median {report.median_ms:,} ms, 95th percentile {report.p95_ms:,} ms")
    lines.append(f"{'missed':<8} {len(report.misses):,} of {counted(report.questions, 'question')}")
    misses = [f"{one_line(clean(miss.question))}\n  {_what_went_wrong(miss)}\n" for miss in report.misses]
    return "\n".join([*misses, *lines])


@contextmanager
def _knowledge_base(folder: Path, kb_name: str | None) -> Iterator[tuple[App, StoredKb]]:
    # A cached answer would rate the past, and a new one would be left behind.
    variables = {**os.environ, "FOOTNOTE_CACHE_HOURS": "0"}
    if kb_name is not None:
        with App(read_settings(variables)) as app:
            yield app, app.knowledge_base(kb_name)
        return
    if not (folder / "docs").is_dir():
        raise FootnoteError(
            f"There is no folder {folder / 'docs'}; put the documents there, or use --kb NAME."
        )
    with TemporaryDirectory() as home:
        variables.update(dict.fromkeys(_SHARED_SERVICES, ""), FOOTNOTE_HOME=home)
        with App(read_settings(variables)) as app:
            with redirect_stdout(sys.stderr):
                add_paths(app, [folder / "docs"], app.knowledge_base(DEFAULT_NAME).id, as_json=False)
            yield app, app.knowledge_base(DEFAULT_NAME)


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
        return f"refused; expected {expected}"
    first = response.citations[0]
    source = first.source_document + (f", page {first.page}" if first.page else "")
    if first.source_document == expected:
        expected = "another page"
    return {
        "answered": f"answered from {source}; expected a refusal",
        "source": f"cited {source}; expected {expected}",
        "wording": f"cited {source}, but said: {shorten(one_line(response.answer or ''), 160)}",
    }[miss.fault]
