"""Any number of made-up passages that resemble real ones, for benchmarks/scale.py.

Real: the questions, a sample of passages from the English question sets, and the embeddings of both.
Synthetic: every passage that is stored. Each blends one real passage with two of its neighbours.
Its text is drawn from their sentences. Its vector is not that text's embedding, but a mix of their
three, plus noise that is spread as real neighbours differ. No new words come with more passages,
which is harder on BM25 than real growth.
"""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from core.models.embedding import Embedder
from core.passages import Passage, for_models
from core.store import arrivals, chunks, publishing
from core.store.knowledge_bases import StoredKb
from footnote.wiring import App
from kb.chunking import chunk_reading
from kb.readers import read_document

SETS = ("aws-docs", "mtrag", "squad2", "xquad-en")
REAL_PASSAGES = 2500
QUESTIONS_PER_SET = 100
NEIGHBOURS = 30
# With this much, the made-up passages are about as far from their nearest as the real ones are.
NOISE = 0.7
PASSAGES_PER_DOCUMENT = 50


@dataclass(frozen=True, slots=True)
class Sample:
    passages: list[Passage]
    vectors: NDArray[np.float32]
    questions: list[tuple[str, list[float]]]


def read_sample(eval_folder: Path, embedder: Embedder) -> Sample:
    chance = random.Random(0)
    found, questions = [], []
    for name in SETS:
        for file in sorted((eval_folder / name / "docs").iterdir()):
            reading = read_document(file.name, file.read_bytes())
            found += [(file.name, passage) for passage in chunk_reading(reading, file.name)]
        lines = (eval_folder / name / "questions.jsonl").read_text().splitlines()
        questions += [json.loads(line)["question"] for line in lines[:QUESTIONS_PER_SET]]
    found = chance.sample(found, REAL_PASSAGES)
    embedded = embedder.embed_passages([for_models(*pair) for pair in found])
    return Sample(
        [passage for _, passage in found],
        np.array([made.vector for made in embedded], np.float32),
        list(zip(questions, embedder.embed_queries(questions), strict=True)),
    )


def made_up_documents(sample: Sample) -> Iterator[list[chunks.Embedded]]:
    """Without end, and always the same."""
    chance, draw = random.Random(0), np.random.default_rng(0)
    real = sample.vectors
    near = np.argsort(-real @ real.T)[:, 1 : NEIGHBOURS + 1]
    differences = real - real[near[:, 0]]
    spread = np.linalg.cholesky(np.cov(differences.T) + 1e-9 * np.eye(real.shape[1])).astype(np.float32)
    sentences = [re.split(r"(?<=[.?!])\s+|\n", passage.content) for passage in sample.passages]
    while True:
        document = []
        for noise in draw.standard_normal((PASSAGES_PER_DOCUMENT, real.shape[1]), np.float32) @ spread.T:
            first = chance.randrange(len(real))
            three = [first, *chance.sample(near[first].tolist(), 2)]
            vector = draw.dirichlet([3, 1, 1]) @ real[three] + NOISE * noise
            text = " ".join(chance.sample([s for n in three for s in sentences[n]], len(sentences[first])))
            passage = replace(sample.passages[first], content=text)
            document.append(chunks.Embedded(passage, (vector / np.linalg.norm(vector)).tolist(), 0))
        yield document


def store(app: App, kb: StoredKb, passages: list[chunks.Embedded]) -> None:
    """As an upload ends, less the reading and the embedding."""
    with app.database.write() as connection:
        document = arrivals.receive(connection, kb.id, f"{uuid4().hex[:8]}.md", b"made up")
        chunks.replace_from(connection, document.id, 0, passages, kb.embedding_model)
    app.index.preload(kb.id, document.id)
    with app.database.write() as connection:
        publishing.publish(connection, document, len(passages), None, "document")


def nearest_cosine(vectors: NDArray[np.float32]) -> float:
    """The median over a few hundred passages. Near-duplicates would show as nearly 1."""
    return float(np.median(np.sort(vectors[:300] @ vectors.T)[:, -2]))
