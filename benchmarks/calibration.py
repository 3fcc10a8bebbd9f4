"""Fit the weights in core/models/profiles/rerankers.py, and rate them on documents that the fit has not seen.

    python benchmarks/calibration.py FOLDER_OF_SETS [english] [multilingual]

Each question is quoted for and suggested for, however unsure, and judged as `footnote eval` does.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np

from core.answering.compose.quoting import quote
from core.answering.compose.suggestions import suggest
from core.answering.inquiry import Inquiry
from core.answering.judge import Verdict, as_sure, objections, signals
from core.answering.judge.reading import read, with_span
from core.answering.retrieve import Retrieval
from core.answering.understand import understand
from core.answering.understand.files import FileNames
from core.models.profiles.embedders import MULTILINGUAL_EMBEDDER
from core.models.profiles.rerankers import ENGLISH_RERANKER, MULTILINGUAL_RERANKER, RerankerProfile
from core.schemas import QueryResponse
from footnote.evaluation.cases import read_cases, sample
from footnote.evaluation.judging import fault, is_pointed_to, standard_of
from footnote.evaluation.rating import earlier_turns
from footnote.evaluation.running import knowledge_bases

HERE = Path(__file__).parent
# What each set counts for. Casual questions count for more, and so do the hard unanswerable ones.
# syllabusqa's licence allows measuring alone.
ENGLISH_SETS = {"handbook": 2, "course-site": 2, "syllabusqa": 0, "clapnq": 1.5, "course": 2, "squad2": 2}
ENGLISH_SETS |= {"xquad-en": 1, "reader-pdf": 0.5, "aws-docs": 0.5, "mtrag": 1}
MULTILINGUAL_SETS = {"xquad-th": 2, "iapp-th": 2, "course": 1, "handbook": 1}
MULTILINGUAL_LIMIT = 150
# One set's questions are off the topic of another's documents, and so are these sets' unanswerable ones.
CROSSED = [("handbook", "xquad-en"), ("xquad-en", "handbook")]
CROSSED_LIMIT = 60
OFF_TOPIC_SETS = ("xquad-en", "reader-pdf", "xquad-th", "iapp-th", "crossed")
LEAST_UNANSWERABLE_SHARE = 0.25
RIDGE = 2e-3
FOLDS = 5

# The signals of each model, with the way that each has to point. 0 is either way.
SURE = {"constant": 0, "shortfall": 1, "surplus": 1, "vector_lead": 1, "unrivalled": 1, "words_shared": 1}
SURE |= {"lead": 1, "in_title": 1, "name_missing": -1}
WITH_READER = SURE | {"read": 1, "fact": 0, "fact_read": 1, "fact_score": 1}
CLOSE = {"constant": 0, "shortfall": 1, "surplus": 1, "vector_lead": 1, "name_missing": -1, "personal": 1}
TOPIC = CLOSE | {"similarity": 1, "words_shared": 1}


@dataclass(frozen=True)
class Sample:
    source: str
    fold: int
    answerable: bool
    right: bool
    pointed: bool
    objected: bool
    searched: signals.Signals
    read: signals.Signals


def measure(
    sets: Path, name: str, variables: dict[str, str], limit: int | None = None, asked_of: str | None = None
) -> Iterator[Sample]:
    folder = HERE / name if name == "course" else sets / name
    every_case = read_cases(folder / "questions.jsonl")
    if asked_of:
        name, folder = "crossed", sets / asked_of
        every_case = [case.model_copy(update={"answerable": False}) for case in every_case]
    cases, standard = sample(every_case, limit), standard_of(every_case)
    cache = {key: value for key, value in os.environ.items() if key == "FOOTNOTE_MODEL_CACHE"}
    with knowledge_bases(folder, cases, environ=cache | variables) as (app, kbs):
        retrieval = Retrieval(app.database, app.models, app.answer_retriever)
        for case in cases:
            kb = kbs[case.kb]
            query = understand(
                Inquiry(kb, case.question, None, earlier_turns(app.pipeline, kb, case)), FileNames({})
            )
            if (finding := retrieval.search(kb, query).finding) is None:
                continue
            reading = with_span(app.models, finding, read(app.models, finding, finding.hits[0]))
            verdict = Verdict("close", query, finding.query, finding.hits, readings=[reading])
            with app.database.read() as connection:
                answer = quote(connection, as_sure(app.models, finding, verdict))
            response = QueryResponse(status="answered", answer=answer.text, citations=answer.citations)
            searched = signals.of_search(app.models, query, finding)
            yield Sample(
                name,
                # Questions about one document stay together, so that a fold is tested on other documents.
                crc32(finding.chunk.passage.chapter_id.encode()) % FOLDS,
                case.answerable,
                right=fault(case, response, standard) is None,
                pointed=case.answerable and is_pointed_to(case, suggest(verdict)),
                objected=objections.objects(app.models, finding, reading),
                searched=searched,
                read=signals.of_reading(searched, finding, reading),
            )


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


def signed_regression(
    signals: np.ndarray, directions: np.ndarray, success: np.ndarray, importance: np.ndarray
) -> np.ndarray:
    """A weight against a signal's meaning is an accident of these sets, so that signal is left out."""
    weights = regression(signals, success, importance)
    while (meant := weights * directions * signals.std(axis=0)).min() < 0:
        signals = signals * (meant > meant.min())
        weights = regression(signals, success, importance)
    return weights


def show(label: str, names: dict[str, int], weights: np.ndarray) -> None:
    rounded = {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}
    print(f"{label} =", {name: weight for name, weight in rounded.items() if weight})


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


class Table:
    """The samples as columns."""

    def __init__(self, samples: Sequence[Sample], counts: dict[str, float]) -> None:
        self.samples = samples
        self.source, self.fold, self.answerable, self.right, self.pointed, self.objected = (
            np.array([getattr(each, field) for each in samples])
            for field in ("source", "fold", "answerable", "right", "pointed", "objected")
        )
        self.off_topic = np.isin(self.source, OFF_TOPIC_SETS) & ~self.answerable
        self.importance = np.zeros(len(samples))
        for name, count in counts.items():
            own = self.source == name
            share = max(LEAST_UNANSWERABLE_SHARE, np.mean(~self.answerable[own]))
            for part, weight in ((own & self.answerable, 1 - share), (own & ~self.answerable, share)):
                self.importance[part] = count * weight / part.sum()

    def fit(
        self, columns: np.ndarray, directions: np.ndarray, success: np.ndarray, seen: np.ndarray
    ) -> np.ndarray:
        """Weigh the signals to tell successes from unanswerable questions, then scale that to a chance.

        A wrong source is left out of the first step: often it answers too, and only the label lacks it.
        """
        importance = self.importance * seen
        clear = importance * (success | ~self.answerable)
        weights = signed_regression(columns, directions, success, clear)
        shift, scale = regression(np.column_stack([columns[:, 0], columns @ weights]), success, importance)
        weights *= scale
        weights[0] += shift
        return weights

    def chances(
        self, label: str, names: dict[str, int], field: str, success: np.ndarray
    ) -> dict[str, np.ndarray]:
        """By weights that were fitted on everything, on other documents and on other sets."""
        columns = np.array([[getattr(each, field)[name] for name in names] for each in self.samples], float)
        directions = np.array([*names.values()])
        weights = self.fit(columns, directions, success, self.importance > 0)
        show(label, names, weights)
        found = {"everything": sigmoid(columns @ weights)}
        for seen, groups in (("other documents", self.fold), ("other sets", self.source)):
            found[seen] = np.zeros(len(columns))
            for group in set(groups):
                left_out = groups == group
                found[seen][left_out] = sigmoid(
                    columns[left_out] @ self.fit(columns, directions, success, ~left_out)
                )
        return found

    def on_topic(self) -> np.ndarray:
        """Questions that a suggestion would help and questions off the topic count alike."""
        columns = np.array([[each.searched[name] for name in TOPIC] for each in self.samples], float)
        helped = self.importance * self.pointed
        importance = helped / helped.sum() + self.off_topic / self.off_topic.sum()
        weights = signed_regression(columns, np.array([*TOPIC.values()]), self.pointed, importance)
        show("topic", TOPIC, weights)
        return sigmoid(columns @ weights)

    def figures(self, among: np.ndarray, answered: np.ndarray, suggested: np.ndarray) -> str:
        answered = answered & ~self.objected
        good, shown = answered & self.right, ~answered & suggested
        right, refused = good[among & self.answerable].mean(), (~answered)[among & ~self.answerable].mean()
        reached = (good | (shown & self.pointed))[among & self.answerable].mean()
        shares = (right, good[among & answered].mean(), refused, reached, (right + refused) / 2)
        return " ".join(f"{share:.2f}" for share in (*shares, shown[among & ~self.answerable].mean()))


def report(table: Table, profile: RerankerProfile) -> None:
    table.chances("close", CLOSE, "searched", table.pointed)
    suggested = table.on_topic() >= profile.suggestion_bar
    sure = table.chances("sure", SURE, "searched", table.right)
    if profile.with_reader:
        worth_reading = {
            seen: chances >= profile.bars["normal"] * profile.reading_share for seen, chances in sure.items()
        }
        read = table.chances("with_reader", WITH_READER, "read", table.right)
        sure = {seen: chances * worth_reading[seen] for seen, chances in read.items()}
    print("\nright, sound, refused, reached, trust, and unanswerable questions with suggestions")
    print(f"{'fitted on':<12}", *(f"{seen:<29}" for seen in sure), sep=" | ")
    for name in dict.fromkeys(table.source[table.answerable]):
        cells = (
            table.figures(table.source == name, sure[seen] >= profile.bars["normal"], suggested)
            for seen in sure
        )
        print(f"{name:<12}", *cells, sep=" | ")
    print(f"Off the topic, and given suggestions: {suggested[table.off_topic].mean():.2f}")
    unseen = sure["other documents"]
    for level, bar in profile.bars.items():
        print(
            f"{level:<12}",
            table.figures(table.source != "crossed", unseen >= bar, suggested),
            sep=" | ",
        )
    for low, high in ((0, 0.2), (0.2, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1)):
        if (band := (unseen > low) & (unseen <= high)).any():
            print(
                f"confidence {low:.1f} to {high:.1f}: {table.right[band].mean():.2f} right, of {band.sum()}"
            )


def main(sets: Path, which: Sequence[str]) -> None:
    multilingual = {
        "FOOTNOTE_EMBEDDING_MODEL": MULTILINGUAL_EMBEDDER.name,
        "FOOTNOTE_RERANKER_MODEL": MULTILINGUAL_RERANKER.name,
    }
    runs = {
        "english": (ENGLISH_RERANKER, ENGLISH_SETS, {}, None),
        "multilingual": (MULTILINGUAL_RERANKER, MULTILINGUAL_SETS, multilingual, MULTILINGUAL_LIMIT),
    }
    for profile, counts, variables, limit in (runs[name] for name in which):
        samples = [each for name in counts for each in measure(sets, name, variables, limit)]
        for name, other in CROSSED if limit is None else ():
            samples += measure(sets, name, variables, CROSSED_LIMIT, other)
        report(Table(samples, counts), profile)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ("english", "multilingual"))
