"""Fit the weights in core/answering/judge.py, and rate them on questions that the fit has not seen.

    python benchmarks/calibration.py ../shared/eval

A success here is a best passage from an expected document that holds an expected answer. The quotation is not
judged, so the figures lie a little above those of `footnote eval`.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

import numpy as np

from core.answering import judge as confidence
from core.answering.interface import Inquiry
from core.answering.judge import BARS, Signals
from core.answering.retrieve import find
from core.models.profiles.embedders import MULTILINGUAL_EMBEDDER
from core.models.profiles.rerankers import MULTILINGUAL_RERANKER
from core.passages import Consultation
from core.settings import read_settings
from footnote.adding import add_paths
from footnote.evaluation.cases import read_cases
from footnote.evaluation.rating import earlier_turns, has_verbatim_answers, holds_answer, is_expected_source
from footnote.wiring import App

HERE = Path(__file__).parent
MULTILINGUAL = {
    "FOOTNOTE_EMBEDDING_MODEL": MULTILINGUAL_EMBEDDER.name,
    "FOOTNOTE_RERANKER_MODEL": MULTILINGUAL_RERANKER.name,
}
# Every set counts alike, and as if three questions in four had an answer.
ANSWERABLE_SHARE = 0.75
RIDGE = 1e-3
FOLDS = 5
DIRECTIONS = Signals(0, 1, 1, 1, 1, 1, name_missing=-1, read=1, fact_read=1)


@dataclass(frozen=True)
class Sample:
    source: str
    fold: int
    answerable: bool
    success: bool
    with_reader: Signals
    without_reader: Signals


def measure(source: str, docs: Path, questions: Path, models: dict[str, str]) -> Iterator[Sample]:
    cases = read_cases(questions)
    verbatim = has_verbatim_answers(cases) and not source.endswith("-on-en")
    cache = {name: value for name, value in os.environ.items() if name == "FOOTNOTE_MODEL_CACHE"}
    with (
        TemporaryDirectory() as home,
        App(read_settings({"FOOTNOTE_HOME": home, "FOOTNOTE_CACHE_HOURS": "0", **cache, **models})) as app,
    ):
        with redirect_stdout(StringIO()):
            add_paths(app, [docs], app.knowledge_base("default").id, as_json=False)
        kb = app.knowledge_base("default")
        for case in cases:
            inquiry = Inquiry(kb, case.question, None, earlier_turns(app.pipeline, kb, case), Consultation())
            finding = find(app.retriever, app.shelf, inquiry)
            assert finding
            best = finding.hits[0]
            success = is_expected_source(case, best.citation()) and (
                not verbatim or holds_answer(case, best.chunk.passage.content)
            )
            span = None if models else confidence.read(app.shelf, finding)
            # Questions about one document stay together, so that a fold is tested on other documents.
            fold = crc32(best.chunk.passage.chapter_id.encode()) % FOLDS
            signals = confidence.signals(finding, span), confidence.signals(finding, None)
            yield Sample(source, fold, case.answerable, success, *signals)


def fit(
    signals: np.ndarray, answerable: np.ndarray, success: np.ndarray, importance: np.ndarray
) -> np.ndarray:
    """Weigh the signals to tell successes from unanswerable questions, then scale to the chance of success.

    A wrong source is left out of the first step: often it answers too, and only the label lacks it.
    """
    clear = success | ~answerable
    balanced = np.where(answerable, 1 - ANSWERABLE_SHARE, ANSWERABLE_SHARE) * importance * clear
    weights = regression(signals, success, balanced)
    # A weight against a signal's meaning is an accident of these sets, so that signal is left out.
    while (contrary := weights * DIRECTIONS < 0).any():
        signals = signals * ~contrary
        weights = regression(signals, success, balanced)
    shift, scale = regression(np.column_stack([signals[:, 0], signals @ weights]), success, importance)
    weights *= scale
    weights[0] += shift
    return weights


def regression(signals: np.ndarray, success: np.ndarray, importance: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method. The first signal is the constant."""
    importance = importance / importance.sum()
    ridge = np.diag(RIDGE * signals.var(axis=0) + 1e-9)
    weights = np.zeros(signals.shape[1])
    for _ in range(25):
        chances = sigmoid(signals @ weights)
        curvature = (signals.T * importance * chances * (1 - chances)) @ signals + ridge
        weights += np.linalg.solve(
            curvature, signals.T @ (importance * (success - chances)) - ridge @ weights
        )
    return weights


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


def report(name: str, samples: list[Sample], *, with_reader: bool) -> None:
    signals = np.array([s.with_reader if with_reader else s.without_reader for s in samples], dtype=float)
    source, fold, answerable, success = (
        np.array([getattr(s, field) for s in samples])
        for field in ("source", "fold", "answerable", "success")
    )
    alike = np.array([np.sum((source == s.source) & (answerable == s.answerable)) for s in samples])
    importance = np.where(answerable, ANSWERABLE_SHARE, 1 - ANSWERABLE_SHARE) / alike

    def held_out(groups: np.ndarray) -> np.ndarray:
        chances = np.zeros(len(samples))
        for group in set(groups):
            seen = groups != group
            chances[~seen] = sigmoid(
                signals[~seen] @ fit(signals[seen], answerable[seen], success[seen], importance[seen])
            )
        return chances

    def rates(chances: np.ndarray, bar: float, among: np.ndarray) -> tuple[float, float]:
        answered = chances >= bar
        shares = ((answered & success, among & answerable), (~answered, among & ~answerable))
        return tuple(np.average(good[part], weights=importance[part]) for good, part in shares)

    weights = fit(signals, answerable, success, importance)
    print(f"\n{name} = Signals({', '.join(f'{weight:.2f}' for weight in weights)})")
    by_document = held_out(fold)
    print(f"{'trust':<16} fitted  other documents  other sets")
    estimates = (sigmoid(signals @ weights), by_document, held_out(source))
    for each in dict.fromkeys(source):
        trust = [np.mean(rates(chances, BARS["normal"], source == each)) for chances in estimates]
        print(f"{each:<16} {trust[0]:6.2f} {trust[1]:16.2f} {trust[2]:11.2f}")
    for level, bar in BARS.items():
        print("{:<7} success {:.2f}, refused {:.2f}".format(level, *rates(by_document, bar, importance > 0)))
    for low, high in ((0, 0.2), (0.2, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1)):
        if (band := (by_document > low) & (by_document <= high)).any():
            share = np.average(success[band], weights=importance[band])
            print(f"confidence {low:.1f} to {high:.1f}: {share:.2f} right, of {band.sum()}")


def main(sets: Path) -> None:
    def shared(name: str, models: dict[str, str]) -> Iterator[Sample]:
        return measure(name, sets / name / "docs", sets / name / "questions.jsonl", models)

    course = ("course", HERE.parent / "examples", HERE / "course" / "questions.jsonl")
    english = list(measure(*course, {}))
    for name in ("xquad-en", "reader-pdf", "aws-docs", "mtrag", "squad2"):
        english += shared(name, {})
    report("WITH_READER", english, with_reader=True)
    report("RERANKER_ALONE", english, with_reader=False)

    multilingual = [
        *measure(*course, MULTILINGUAL),
        *shared("xquad-th", MULTILINGUAL),
        *shared("iapp-th", MULTILINGUAL),
        *measure("xquad-th-on-en", sets / "xquad-en/docs", sets / "xquad-th/questions.jsonl", MULTILINGUAL),
    ]
    report("MULTILINGUAL", multilingual, with_reader=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
