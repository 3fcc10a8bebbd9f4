"""Fit a reranker's `Forecast`, and show how much reading the present one saves and what that costs.

python -m benchmarks.forecast SET_FOLDER ...

Name sets in one language, since each reranker has its own.
"""

import sys
from pathlib import Path
from statistics import fmean

import numpy as np

from core.language.labels import agreement
from footnote.evaluation.cases import read_cases
from footnote.evaluation.running import knowledge_bases
from kb import reranking


def measure(folder):
    """For each passage, its score, cosine and share of words, as they differ from its search's means."""
    cases, rows, read, same = read_cases(folder / "questions.jsonl"), [], [], []
    with knowledge_bases(folder, cases) as (app, kbs):
        for case in cases:
            whole = app.retriever.search(kbs[case.kb], case.question)
            short = app.answer_retriever.completed(app.answer_retriever.search(kbs[case.kb], case.question))
            if not whole.hits:
                continue
            read.append(sum(not hit.is_forecast for hit in short.hits))
            standing = app.models.reranker_profile(whole.reranker).standing
            same.append(max(whole.hits, key=standing).chunk == max(short.hits, key=standing).chunk)
            columns = np.array([_columns(whole.query, hit) for hit in whole.hits])
            rows.extend(columns - columns.mean(axis=0))
    print(
        f"{folder.name}: {fmean(read):.1f} passages are read, and the best is the same in {fmean(same):.3f}"
    )
    return rows


def _columns(query, hit):
    text = hit.chunk.titled_content
    return hit.score - agreement(query, text), hit.similarity, reranking.share_of_words(query, text)


if __name__ == "__main__":
    table = np.array([row for folder in sys.argv[1:] for row in measure(Path(folder))])
    similarity, words = np.linalg.lstsq(table[:, 1:], table[:, 0])[0]
    print(f"similarity={similarity:.1f}, words={words:.1f}")
