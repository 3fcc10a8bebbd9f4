"""Fit the weights of core/paraphrases/matching.py, and measure taught answers and gaps on other questions.

python benchmarks/paraphrases.py
"""

from collections import Counter
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np
import yaml
from calibration import regression

from core.language.labels import spelled_as_in
from core.lessons import Lesson
from core.models.profiles.embedders import MULTILINGUAL_EMBEDDER
from core.paraphrases.conflicts import conflict
from core.paraphrases.matching import LEAST_ALIKE, Paraphrases
from core.schemas import QueryRequest
from core.settings import DEFAULT_EMBEDDING_MODEL, read_settings
from footnote.wiring import App
from kb.feedback.grouping import grouped

HERE = Path(__file__).parent
# The set holds several near misses for each paraphrase, which is far more than people ask.
PARAPHRASE_WEIGHT = 3.0


def fit(app: App, families: list[dict]) -> None:
    """One set of weights for both local models, since `Meanings` puts them on one scale."""
    asked = [question for family in families for question in family["same"] + family["other"]]
    signs, same = [], []
    for model in (DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_EMBEDDER.name):
        app.shelf.download(model)
        paraphrases = Paraphrases(app.shelf, model)
        for family in families:
            # Its own near misses, and whatever else comes near enough to be weighed.
            known = family["question"]
            for question, alike in zip(asked, paraphrases.likeness([known], asked)[0], strict=True):
                if alike >= LEAST_ALIKE and not conflict(spelled_as_in(known, question), known):
                    signs.append(paraphrases.signs(question, known))
                    same.append(question in family["same"])
    weights = regression(
        np.array(signs, float), np.array(same, float), np.where(same, PARAPHRASE_WEIGHT, 1.0)
    )
    print(f"WEIGHTS = Signs({', '.join(f'{weight:.2f}' for weight in weights)})")


def measure_answers(app: App, families: list[dict], language: str) -> None:
    """Through the whole pipeline, with every answer taught beside the example course's documents."""
    kb = app.knowledge_base(language, create=True)
    app.ingester.set_language(kb.id, language)
    for file in sorted((HERE.parent / "examples").iterdir()):
        app.ingester.add(kb.id, file.name, file.read_bytes())
    lessons = [Lesson(question=family["question"], answer=family["answer"]) for family in families]
    sources = [app.teacher.teach(kb.id, lesson).source_document for lesson in lessons]
    asked, given = Counter(), Counter()
    for family, source in zip(families, sources, strict=True):
        for kind in ("same", "other"):
            for question in family[kind]:
                reply = app.pipeline.ask(QueryRequest(knowledge_base_id=kb.id, question=question))
                asked[kind] += 1
                led = "".join(citation.source_document for citation in reply.response.citations[:1])
                given[kind] += led == source
                given["stray"] += led != source and led in sources
    print(
        f"{language}: the taught answer led for {given['same']} of {asked['same']} paraphrases,"
        f" and for {given['other']} of {asked['other']} near misses; another one led for {given['stray']}"
    )


def measure_groups(app: App, families: list[dict]) -> None:
    meanings = {question: question for family in families for question in family["other"]}
    for family in families:
        meanings |= dict.fromkeys([family["question"], *family["same"]], family["question"])
    questions = [str(question) for question in np.random.default_rng(0).permutation(list(meanings))]
    paraphrases = Paraphrases(app.shelf, DEFAULT_EMBEDDING_MODEL)
    groups = dict(zip(questions, grouped(paraphrases, [], [(q, uuid4()) for q in questions]), strict=True))
    pairs = Counter(
        (meanings[one] == meanings[other], groups[one] == groups[other])
        for one, other in combinations(questions, 2)
    )
    right = pairs[True, True]
    print(
        f"gaps, {len(questions)} questions: {right / (right + pairs[True, False]):.0%} of the pairs that mean"
        f" the same are in one group, and {right / (right + pairs[False, True]):.0%} of a group's pairs do"
    )


def main() -> None:
    families = yaml.safe_load((HERE / "paraphrases.yaml").read_bytes())
    with TemporaryDirectory() as home, App(read_settings({"FOOTNOTE_HOME": home})) as app:
        app.download_models()
        fit(app, families[::2])
        for language in ("english", "multi"):
            measure_answers(app, families[1::2], language)
        measure_groups(app, families[1::2])


if __name__ == "__main__":
    main()
