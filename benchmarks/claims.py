"""Measure the claim checker on labelled claims, and fit the weights of core/answering/verify/meaning.py.

python benchmarks/claims.py FOLDER/claims/claims.jsonl

Each line has a `source`, a `question`, a `claim` and whether it is `supported`.
"""

import json
import os
import time
from datetime import UTC, datetime
from functools import cache
from typing import Any, TextIO
from unittest.mock import patch
from uuid import uuid4

import click
import numpy as np
from calibration import regression

from core.answering.verify import meaning, verify
from core.answering.verify.checks import CHECKS
from core.answering.verify.claims import Claim
from core.answering.verify.grounds import Grounds
from core.language.keywords import keywords
from core.models.entailment import Entailment
from core.models.pool import ModelPool
from core.passages import Chunk, Hit, Passage
from core.settings import DEFAULT_EMBEDDING_MODEL, DEFAULT_RERANKER_MODEL, read_settings
from core.store.knowledge_bases import StoredKb

FOLDS = 8
WEIGHED = next(fault for fault, check in CHECKS.items() if check is meaning.is_unfounded)
KB = StoredKb(
    uuid4(),
    "",
    "",
    None,
    1,
    DEFAULT_EMBEDDING_MODEL,
    DEFAULT_RERANKER_MODEL,
    "english",
    "normal",
    datetime.now(UTC),
)

Row = dict[str, Any]


def is_kept(models: ModelPool, row: Row) -> bool:
    """As a sentence of prose with a marker, since the rows have no quotes."""
    hit = Hit(Chunk(uuid4(), "source.txt", None, Passage(row["source"], "source", (), None, 0)), 0)
    return not verify(models, KB, [Claim(row["claim"], (1,))], [hit], row["question"])[0].fault


def signs_of(models: ModelPool, row: Row) -> meaning.Signs | None:
    """None if the weights have no say, because another check drops the claim."""
    seen = []

    def note(grounds: Grounds) -> bool:
        seen.append(meaning.signs(grounds))
        return meaning.is_unfounded(grounds)

    with patch.dict(CHECKS, {WEIGHED: note}), patch.object(meaning, "WEIGHTS", meaning.Signs(1, 0, 0)):
        return seen[-1] if is_kept(models, row) else None


def fit(signs: list[meaning.Signs | None], supported: np.ndarray) -> meaning.Signs:
    """The constant is set so that as many claims are kept as are supported, which evens keep and drop."""
    weighed = np.array([found is not None for found in signs])
    values = np.array([found for found in signs if found])
    weights = regression(values, supported[weighed].astype(float), np.ones(len(values)))
    weights[0] -= np.quantile(values @ weights, max(0, 1 - supported.sum() / len(values)))
    return meaning.Signs(*map(float, weights))


def overlap(row: Row) -> float:
    said = set(keywords(row["claim"]))
    return len(said.intersection(keywords(row["source"]))) / max(len(said), 1)


def report(name: str, kept: Any, supported: np.ndarray) -> None:
    kept = np.array(kept, bool)
    print(f"{kept[supported].mean():.3f}  {1 - kept[~supported].mean():.3f}  {name}", flush=True)


def cross_validate(models: ModelPool, rows: list[Row], supported: np.ndarray) -> None:
    sources = {source: n for n, source in enumerate(dict.fromkeys(row["source"] for row in rows))}
    folds = np.array([sources[row["source"]] % FOLDS for row in rows])
    signs = [signs_of(models, row) for row in rows]
    overlaps = np.array([overlap(row) for row in rows])
    kept, overlapping = np.zeros((2, len(rows)), bool)
    for fold in set(folds):
        out = folds == fold
        weights = fit([signs[n] for n in np.flatnonzero(~out)], supported[~out])
        with patch.object(meaning, "WEIGHTS", weights):
            kept[out] = [is_kept(models, rows[n]) for n in np.flatnonzero(out)]
        overlapping[out] = overlaps[out] > np.quantile(overlaps[~out], 1 - supported[~out].mean())
    report("the checker, fitted on other sources", kept, supported)
    report("word overlap alone, its bar set on other sources", overlapping, supported)
    print(f"Fitted on all: WEIGHTS = Signs({', '.join(f'{w:.2f}' for w in fit(signs, supported))})")


@click.command()
@click.argument("claims", type=click.File(encoding="utf-8"))
def main(claims: TextIO) -> None:
    rows = [json.loads(line) for line in claims if line.strip()]
    supported = np.array([row["supported"] for row in rows], bool)
    with ModelPool(read_settings(os.environ)) as models:
        models.download_entailment()
        if not (model := models.entailment()):
            raise click.ClickException("The entailment model is missing.")
        started = time.process_time()
        kept = [is_kept(models, row) for row in rows]
        print(f"{(time.process_time() - started) / len(rows) * 1000:.0f} ms of CPU time a claim\nkeep   drop")
        report("the checker as shipped", kept, supported)

        # The runs below ask the model the same things over and over.
        infer = cache(model.infer)
        with patch.object(Entailment, "infer", lambda _, pairs: infer(tuple(pairs))):
            for fault in CHECKS:
                with patch.dict(CHECKS, {fault: lambda _: False}):
                    report(f'without "{fault}"', [is_kept(models, row) for row in rows], supported)
            with patch.object(models, "entailment", lambda: None):
                report("without the entailment model", [is_kept(models, row) for row in rows], supported)
            cross_validate(models, rows, supported)


if __name__ == "__main__":
    main()
