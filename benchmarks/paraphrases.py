"""Taught answers and gaps: fit the weights, show what each rule and sign earns, and rate on unseen questions.

python benchmarks/paraphrases.py [fit] [rate]
"""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch
from uuid import uuid4

import numpy as np
import yaml

from core.answering.taught import TaughtAnswers, wins
from core.human_answers import HumanAnswer
from core.models.profiles.embedders import Signs
from core.paraphrases import conflicts, matching
from core.paraphrases.matching import WEIGHED, Paraphrases, asks_about, nearest, ruled_out
from core.paraphrases.rivals import rival_lead
from core.settings import read_settings
from core.store.knowledge_bases import StoredKb
from footnote.wiring import App
from kb.feedback.grouping import grouped

HERE = Path(__file__).parent
FOLDS = 5
RIDGE = 0.002


class Pair(NamedTuple):
    question: str
    known: str
    same: bool
    fold: int
    signs: Signs


def load(name: str, language: str) -> list[dict]:
    families = yaml.safe_load((HERE / name).read_bytes())
    return [family for family in families if language == "multi" or "language" not in family]


def questions(families: list[dict]) -> Iterator[tuple[int, str, str]]:
    for number, family in enumerate(families):
        for kind in ("same", "other"):
            for question in family[kind]:
                yield number, kind, question


def new_kb(app: App, language: str) -> StoredKb:
    kb = app.knowledge_base(uuid4().hex, create=True)
    app.ingester.set_language(kb.id, language)
    return app.knowledge_base(kb.name)


def upload(app: App, kb: StoredKb, families: list[dict], sentence: str | None) -> StoredKb:
    """A handbook with a section for each family, whose `sentence` stands among those for the near misses."""
    sections = [
        f"## {family['heading']}\n\n{' '.join([family.get(sentence, ''), *family['nearby']]).strip()}"
        for family in families
        if "heading" in family
    ]
    app.ingester.add(kb.id, "handbook.md", "\n\n".join(sections).encode())
    return app.knowledge_base(kb.name)


def teach(app: App, kb: StoredKb, families: list[dict]) -> StoredKb:
    for family in families:
        app.teacher.teach(kb.id, HumanAnswer(question=family["question"], answer=family["answer"]))
    return app.knowledge_base(kb.name)


def pairs_of(app: App, kb: StoredKb, families: list[dict]) -> list[Pair]:
    """Each pair twice, with the documents and without, since a near miss must lose either way."""
    paraphrases, reranker = Paraphrases(app.models, kb), app.models.reranker(kb.reranker_model)
    taught = [family["question"] for family in families]
    pairs = []
    for number, kind, question in questions(families):
        near = nearest(paraphrases.likeness([question], taught)[0])[:WEIGHED]
        # One family's near miss may well be another's paraphrase, and so may a question in another language.
        near = [
            n
            for n in near
            if n == number or (kind == "same" and "language" not in families[n] | families[number])
        ]
        rivals = app.retriever.search(kb, question).hits if near else []
        for n in near:
            signs = paraphrases.signs(question, taught[n], families[n]["answer"])
            lead = rival_lead(reranker, question, taught[n], rivals)
            pair = Pair(question, taught[n], kind == "same" and n == number, number % FOLDS, signs)
            pairs += [pair, pair._replace(signs=signs._replace(rival=lead))]
    return pairs


def regression(signs: np.ndarray, same: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method."""
    ridge = np.diag(RIDGE * len(same) * signs.var(axis=0) + 1e-9)
    weights = np.zeros(signs.shape[1])
    for _ in range(15):
        chances = sigmoid(signs @ weights)
        curvature = (signs.T * chances * (1 - chances)) @ signs + ridge
        weights += np.linalg.solve(curvature, signs.T @ (same - chances) - ridge @ weights)
    return weights


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


def cross_validated(pairs: list[Pair], bar: float, without: str = "") -> tuple[np.ndarray, str]:
    """The weights, and how weights do on the families that they were not fitted on."""
    kept = [pair for pair in pairs if not ruled_out(pair.question, pair.known)]
    signs = np.array([pair.signs._replace(**{without: 0} if without else {}) for pair in kept], float)
    same, fold = np.array([pair.same for pair in kept]), np.array([pair.fold for pair in kept])
    chances = np.zeros(len(kept))
    for n in range(FOLDS):
        chances[fold == n] = sigmoid(signs[fold == n] @ regression(signs[fold != n], same[fold != n]))
    right, wrong = np.sum(chances[same] >= bar), np.sum(chances[~same] >= bar)
    loss = -np.log(np.where(same, chances, 1 - chances)).sum()
    return regression(signs, same), f"{right:4} right {wrong:3} wrong, log loss {loss:.0f}"


def fit(app: App, language: str) -> None:
    families = load("paraphrases.yaml", language)
    # The outdated sentences tend to be worded like the taught question, which a real one need not be.
    varied = [f | {"outdated": f.get("agreeing", "")} if n % 2 else f for n, f in enumerate(families)]
    kb = upload(app, new_kb(app, language), varied, "outdated")
    pairs, bar = pairs_of(app, kb, families), app.models.embedder_profile(kb.embedding_model).bars.normal
    weights, result = cross_validated(pairs, bar)
    print(f"Signs({', '.join(f'{weight:.2f}' for weight in weights)})")
    print(f"{result}: everything, of {sum(pair.same for pair in pairs)} paraphrases in {len(pairs)} pairs")
    for sign in Signs._fields[1:]:
        print(f"{cross_validated(pairs, bar, sign)[1]}: without the sign {sign}")
    for name in ("RULES", "RIVAL_WORDS"):
        for left_out in (whole := getattr(conflicts, name)):
            with patch.object(conflicts, name, [one for one in whole if one != left_out]):
                print(f"{cross_validated(pairs, bar)[1]}: without {getattr(left_out, '__name__', left_out)}")
    print(f"search: {let_through(families)}")
    with patch.object(matching, "LIGHT_WORDS", ""):
        print(f"search without the light words: {let_through(families)}")


def let_through(families: list[dict]) -> str:
    passed = {
        kind: [asks_about(q, f["question"], f["answer"]) for f in families for q in f.get(kind, ())]
        for kind in ("details", "other")
    }
    return ", ".join(f"{sum(found)} of {len(found)} {kind}" for kind, found in passed.items() if found)


def rate_answers(app: App, kb: StoredKb, families: list[dict]) -> str:
    answers, counts = TaughtAnswers(app.database, app.models), Counter()
    for number, kind, question in questions(families):
        counts[kind] += 1
        if match := answers.closest(kb, [question]):
            own = match.hit.chunk.passage.headings[0] == families[number]["question"]
            won = wins(app.models, kb, match, app.retriever.search(kb, question).hits)
            counts[(kind if own else "stray"), won] += 1
    return (
        f"given for {counts['same', True]} of {counts['same']} paraphrases (near for {counts['same', False]}"
        f" more) and {counts['other', True]} of {counts['other']} near misses;"
        f" another one for {counts['stray', True]}"
    )


def rate_groups(app: App, kb: StoredKb, families: list[dict]) -> str:
    meanings = {question: question for family in families for question in family["other"]}
    for family in families:
        meanings |= dict.fromkeys([family["question"], *family["same"]], family["question"])
    asked = [str(question) for question in np.random.default_rng(0).permutation(list(meanings))]
    ids = grouped(Paraphrases(app.models, kb), [], [(question, uuid4()) for question in asked])
    groups = dict(zip(asked, ids, strict=True))
    pairs = Counter((meanings[a] == meanings[b], groups[a] == groups[b]) for a, b in combinations(asked, 2))
    right = pairs[True, True]
    precision, recall = right / (right + pairs[False, True]), right / (right + pairs[True, False])
    return f"pair precision {precision:.2f}, recall {recall:.2f}"


def rate_warnings(app: App, kb: StoredKb, families: list[dict]) -> Iterator[str]:
    for sentence in ("outdated", "agreeing", None):
        upload(app, kb, families, sentence)
        with patch("kb.feedback.disagreements.MOST_CHECKS", len(families)):
            found = app.disagreements.in_files(kb.id, ["handbook.md"])
        outdated = {family["answer"]: family["outdated"] for family in families if "outdated" in family}
        right = sum(outdated.get(one.answer.answer) == one.sentence for one in found)
        due = len(outdated) if sentence == "outdated" else 0
        yield f"{sentence or 'only nearby'} sentences: {right} of {due} due, {len(found) - right} false"


def rate(app: App, language: str, name: str = "paraphrases_unseen.yaml") -> None:
    families = load(name, language)
    kb = teach(app, new_kb(app, language), families)
    print(f"taught answers alone: {rate_answers(app, kb, families)}")
    print(f"beside documents: {rate_answers(app, upload(app, kb, families, 'outdated'), families)}")
    print(f"search: {let_through(families)}")
    print(f"gaps: {rate_groups(app, kb, families)}")
    for line in rate_warnings(app, kb, families):
        print(f"warnings on {line}")


def main() -> None:
    steps = [step for step in (fit, rate) if step.__name__ in sys.argv[1:] or not sys.argv[1:]]
    with TemporaryDirectory() as home, App(read_settings({"FOOTNOTE_HOME": home})) as app:
        for language in ("english", "multi"):
            for step in steps:
                print(f"\n{step.__name__}, {language}")
                step(app, language)


if __name__ == "__main__":
    main()
