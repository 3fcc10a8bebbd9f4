"""Running a converted model: texts in, one vector per token out."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer, Truncation

Matrix = NDArray[np.float32]

# Small batches of like length waste little on padding, stay in the processor's cache,
# and let a question slip in between the batches of an upload.
BATCH_TOKENS = 1024
# Models this small gain little from more, and a container often sees more cores than it may use.
MAX_THREADS = 4


class Encoder:
    def __init__(self, folder: Path) -> None:
        description = json.loads((folder / "footnote.json").read_bytes())
        self.pool_first_token: bool = description["pool_first_token"]
        self.query_prefix: str = description["query_prefix"]
        self.passage_prefix: str = description["passage_prefix"]
        self._uses_token_types: bool = description["uses_token_types"]
        self._truncation = Truncation(description["max_tokens"])
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._model = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=_threads())
        with np.load(folder / "heads.npz") as heads:
            self.heads: dict[str, Matrix] = dict(heads)

    def tokenize(self, texts: Sequence[str | tuple[str, str]]) -> list[Encoding]:
        # encode_special_tokens: a "[SEP]" that someone wrote is text, not a separator.
        return [
            self._tokenizer.encode(
                text, padding=None, truncation=self._truncation, encode_special_tokens=True
            )
            for text in texts
        ]

    def decode(self, ids: Sequence[int]) -> str:
        return self._tokenizer.decode(ids)

    def run(self, encodings: Sequence[Encoding]) -> Iterator[tuple[int, Matrix]]:
        """Each input's position and its token vectors, in no particular order."""
        for batch in _batches([len(encoding) for encoding in encodings]):
            ids = [encodings[position].ids for position in batch]
            types = [encodings[position].type_ids for position in batch] if self._uses_token_types else None
            states = np.asarray(self._model.forward_batch(ids, token_type_ids=types).last_hidden_state)
            for row, position in enumerate(batch):
                yield position, states[row, : len(ids[row])]

    def apply_head(self, name: str, vectors: Matrix) -> Matrix:
        # einsum, because `@` would wake BLAS threads that then compete with the model's.
        product: Matrix = np.einsum("...i,oi->...o", vectors, self.heads[f"{name}.weight"])
        return product + self.heads[f"{name}.bias"]


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[position] > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


def _threads() -> int:
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)
