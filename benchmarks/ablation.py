"""What each hand-written rule of the answer path earns: the figures with that rule switched off.

    python -m benchmarks.ablation FOLDER_OF_SETS [RULE ...]

A question is asked again only if the rule did something for it, and no model reads the same text twice.
A rule has to win replies on the sets, or hold one of the cases in tests/core/answering/cases.py.
"""

import importlib
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from core.models.reranker import Reranker
from core.models.span_reader import SpanReader
from core.settings import read_settings
from footnote.evaluation.cases import read_cases
from footnote.evaluation.judging import fault, is_pointed_to, standard_of
from footnote.evaluation.rating import reply_to
from footnote.evaluation.running import knowledge_bases
from footnote.wiring import App
from tests.core.answering.cases import CASES

HERE = Path(__file__).parent
SETS = ("handbook", "course-site", "syllabusqa", "clapnq", "course", "mtrag", "aws-docs", "squad2")
NEVER = re.compile("(?!)")


def first(value: Any, *_: Any) -> Any:
    return value


def always(value: Any) -> Callable[..., Any]:
    return lambda *_, **__: value


# Each rule's place, and what stands there while it is off.
RULES: dict[str, tuple[str, Any]] = {
    "greetings": ("core.language.question_shape:_OPENING", NEVER),
    "thanks": ("core.language.question_shape:_CLOSING", re.compile("(?!)()")),
    "whats": ("core.language.question_shape:_CONTRACTED", re.compile("(?!)()")),
    "well-formed": ("core.language.question_shape:well_formed", first),
    "fact-questions": ("core.language.question_shape:asks_for_a_fact", always(False)),
    "list-questions": ("core.language.question_shape:asks_for_several", always(False)),
    "parts": ("core.language.question_shape:split_question", lambda question: [question]),
    "names": ("core.language.question_shape:names", always(set())),
    "lower-case-names": ("core.models.span_reader:SpanReader.is_name", always(False)),
    "tracebacks": ("core.language.tracebacks:error_of", always(None)),
    "file-names": ("core.answering.understand.files:_FILE", NEVER),
    "file-titles": ("core.answering.understand.files:_PHRASE", NEVER),
    "typos": ("core.language.spelling:suspects", always([])),
    "respelt-labels": ("core.language.labels:spelled_as_in", lambda _text, question: question),
    "labels": ("core.language.labels:agreement", always(0)),
    "amounts-asked": ("core.language.labels:_AFTER_VERB", NEVER),
    "amounts-bounded": ("core.language.labels:_BOUND", NEVER),
    "amounts-counted": ("core.language.labels:_COUNTED", NEVER),
    "clauses": ("core.language.clauses:asked_clause", always(None)),
    "respelt-scripts": ("core.language.scripts:scripts_as_in", lambda _text, question: question),
    "tick-boxes": ("core.passages:_BOXES", {}),
    "row-names": ("core.passages:_ROW_NUMBER", NEVER),
    "row-floor": ("core.answering.retrieve:with_row_floor", lambda _query, hit: hit),
    "error-floor": ("core.language.tracebacks:is_explained_in", always(False)),
    "outlines": ("core.answering.compose.outline:outline", always(None)),
    "after-a-refusal": ("core.answering.understand.followups:continues_a_refusal", always(False)),
    "vector-order": ("core.models.profiles.rerankers:RerankerProfile.standing", lambda _self, hit: hit.score),
    "pronouns": ("core.answering.understand.followups:_PRONOUN", NEVER),
    "persons": ("core.answering.understand.followups:_PERSON", NEVER),
    "what-about": ("core.answering.understand.followups:_CONTINUATION", NEVER),
    "topic": ("core.answering.understand.followups:topic", always(())),
    "new-subject": ("core.answering.understand.followups:new_words", always(frozenset())),
    "refused-subject": ("core.answering.understand.followups:on_subject", first),
    "own-words": ("core.answering.retrieve:_shared", always(1)),
    "reading-margin": ("core.answering.retrieve:READING_MARGIN", 0),
    "another-name": ("core.answering.judge.objections:is_of_another_name", always(False)),
    "another-kind": ("core.answering.judge.objections:is_of_another_kind", always(False)),
    "summaries": ("core.answering.judge.objections:is_no_summary", always(False)),
    "real-date": ("core.answering.judge.dates:with_real_date", always(None)),
    "disagreement": ("core.answering.judge.rivals:disagreeing", always([])),
    "second-passage": ("core.answering.judge:second_passage", always([])),
    "brief": ("core.answering.compose.selection:is_brief", always(False)),
    "headings": ("core.answering.compose.selection:_heading", always("")),
    "whole-lists": ("core.answering.compose.selection:_wanted_whole", always(False)),
    "pointing-back": ("core.answering.compose.selection:_POINTS_BACK", NEVER),
    "matching-rows": ("core.language.rows:matching_rows", always([])),
    "relative-days": ("core.language.days:relative_day", always(None)),
}

# Whether the reply is good, whether it is a wrong answer, and whether the answer is reached.
Outcome = tuple[bool, bool, bool]
Question = tuple[str, Callable[[], Outcome]]


def original(place: str) -> tuple[Any, str, Any]:
    module, _, path = place.partition(":")
    *owners, name = path.split(".")
    owner = importlib.import_module(module)
    for step in owners:
        owner = getattr(owner, step)
    return owner, name, getattr(owner, name)


@contextmanager
def replaced(place: str, stand_in: Any) -> Iterator[None]:
    """Also in the modules that have imported it by name."""
    owner, name, real = original(place)
    importers = [
        m
        for n, m in list(sys.modules.items())
        if n.startswith(("core.", "kb.")) and vars(m).get(name) is real
    ]
    with ExitStack() as patches:
        for holder in {owner, *importers}:
            patches.enter_context(patch.object(holder, name, stand_in))
        yield


class Watched:
    """A pattern that notes when it matches."""

    def __init__(self, pattern: re.Pattern[str], note: Callable[[], None]) -> None:
        self._pattern, self._note = pattern, note

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            if self._pattern.search(arguments[method == "sub"]):
                self._note()
            return getattr(self._pattern, method)(*arguments)

        return call


def watched(real: Any, off: Any, note: Callable[[], None]) -> Any:
    def call(*arguments: Any) -> Any:
        if (result := real(*arguments)) != off(*arguments):
            note()
        return result

    return Watched(real, note) if isinstance(real, re.Pattern) else call


def remember_models(patches: ExitStack) -> None:
    score, read = Reranker.score, SpanReader.read
    scores: dict[tuple[str, str], float] = {}
    spans: dict[tuple[str, str], Any] = {}

    def scored(model: Reranker, question: str, texts: list[str]) -> list[float]:
        new = [text for text in texts if (question, text) not in scores]
        scores.update(zip(((question, text) for text in new), score(model, question, new), strict=True))
        return [scores[question, text] for text in texts]

    def was_read(model: SpanReader, *pair: str) -> Any:
        return spans.get(pair) or spans.setdefault(pair, read(model, *pair))

    patches.enter_context(patch.object(Reranker, "score", scored))
    patches.enter_context(patch.object(SpanReader, "read", was_read))


def questions(sets: Path, opened: ExitStack) -> Iterator[Question]:
    environ = {name: value for name, value in os.environ.items() if name == "FOOTNOTE_MODEL_CACHE"}

    def of_set(app: App, kb: Any, case: Any, standard: Any) -> Outcome:
        response = reply_to(app.pipeline, kb, case)
        good = fault(case, response, standard) is None
        return (
            good,
            response.status == "answered" and not good,
            good or is_pointed_to(case, response.suggestions),
        )

    for name in SETS:
        folder = HERE / name if name == "course" else sets / name
        cases = read_cases(folder / "questions.jsonl")
        app, kbs = opened.enter_context(knowledge_bases(folder, cases, environ=environ))
        yield from ((name, partial(of_set, app, kbs[case.kb], case, standard_of(cases))) for case in cases)

    home = opened.enter_context(TemporaryDirectory())
    app = opened.enter_context(
        App(read_settings(environ | {"FOOTNOTE_HOME": home, "FOOTNOTE_CACHE_HOURS": "0"}))
    )
    sessions = map(str, count())
    for case in CASES:
        case.add_to(app)
        yield (
            f"case: {case.name}",
            lambda case=case: (case.is_met_by(case.reply(app, next(sessions))), False, False),
        )


def main(sets: Path, names: list[str]) -> None:
    rules = {name: RULES[name] for name in names or RULES}
    with ExitStack() as opened:
        remember_models(opened)
        asked = list(questions(sets, opened))
        asked[0][1]()  # So that whatever is imported on first use has its rules in place to be watched.
        # A number can't be watched, so every question is asked again for it.
        numbers = {name for name, (_, off) in rules.items() if isinstance(off, int)}
        touched: dict[str, set[int]] = {
            name: set(range(len(asked)) if name in numbers else ()) for name in rules
        }
        before: list[Outcome] = []
        with ExitStack() as watching:
            for name in rules.keys() - numbers:
                place, off = rules[name]
                note = partial(lambda name: touched[name].add(len(before)), name)
                watching.enter_context(replaced(place, watched(original(place)[2], off, note)))
            for _, ask in asked:
                before.append(ask())

        print(
            f"Of {len(asked)} questions, each rule's gain in good replies, wrong answers and answers reached"
        )
        for name, (place, off) in rules.items():
            gains, by_source = [0, 0, 0], Counter[str]()
            with replaced(place, off):
                for position in sorted(touched[name]):
                    source, ask = asked[position]
                    change = [ours - theirs for ours, theirs in zip(before[position], ask(), strict=True)]
                    by_source[source] += change[0]
                    if not source.startswith("case"):
                        gains = [sum(pair) for pair in zip(gains, change, strict=True)]
            where = ", ".join(f"{source} {gain:+}" for source, gain in by_source.items() if gain)
            print(f"{name:<17}", *(f"{gain:+4}" for gain in gains), f" {where}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
