"""Running a converted model: texts in, one vector per token out."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from itertools import chain
from pathlib import Path

import ctranslate2
import numpy as np
from tokenizers import CompiledTokenizer, Encoding, Tokenizer, Truncation

from core.memory import give_back
from core.models.last_layer import LastLayer, Matrix, dense
from core.models.scheduler import Scheduler, thread_count

# Small batches of like length waste little on padding, stay in the processor's cache,
# and let a question slip in between the batches of an upload.
BATCH_TOKENS = 512

# By digest. The two multilingual models have the same one, which takes 250 MB.
_tokenizers: dict[str, CompiledTokenizer] = {}


class Encoder:
    def __init__(self, folder: Path) -> None:
        description = json.loads((folder / "footnote.json").read_bytes())
        self.pool_first_token: bool = description["pool_first_token"]
        self.query_prefix: str = description["query_prefix"]
        self.passage_prefix: str = description["passage_prefix"]
        self._uses_token_types: bool = description["uses_token_types"]
        self._truncation = Truncation(description["max_tokens"])
        self._tokenizer = _tokenizer(folder, description["tokenizer"])
        self._model = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=_scheduler().count, intra_threads=1
        )
        last = description.get("last_layer")
        self._last_layer = LastLayer(folder / "last_layer.npz", **last) if last else None
        with np.load(folder / "heads.npz") as heads:
            self.heads: dict[str, Matrix] = dict(heads)
        top_layers = b"".join(self.heads[name].tobytes() for name in sorted(self.heads))
        self.fingerprint = sha256(top_layers).hexdigest()[:12]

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

    def run(self, encodings: Sequence[Encoding], *, urgent: bool = True) -> Iterator[tuple[int, Matrix]]:
        """Each input's position and its token vectors (of a classifier, the first), in any order."""

        def forward(batch: list[int]) -> list[tuple[int, Matrix]]:
            ids = [encodings[position].ids for position in batch]
            types = [encodings[position].type_ids for position in batch] if self._uses_token_types else None
            states = np.asarray(self._model.forward_batch(ids, token_type_ids=types).last_hidden_state)
            return [(position, states[row, : len(ids[row])]) for row, position in enumerate(batch)]

        scheduler = _scheduler()
        batches = list(_batches([len(encoding) for encoding in encodings], scheduler.count))
        found = chain.from_iterable((scheduler.at_once if urgent else scheduler.when_free)(forward, batches))
        if not (self._last_layer and encodings):
            return found
        # All at once, because most of its time goes to fetching its weights from memory.
        positions, tokens = zip(*found, strict=True)
        return zip(positions, self._last_layer.first_tokens(tokens)[:, None], strict=True)

    def apply_head(self, name: str, vectors: Matrix) -> Matrix:
        return dense(self.heads, name, vectors)


def _tokenizer(folder: Path, digest: str) -> CompiledTokenizer:
    if digest not in _tokenizers:
        _tokenizers[digest] = Tokenizer.from_file(folder / "tokenizer.json").compile()
        give_back()
    return _tokenizers[digest]


def _batches(lengths: Sequence[int], threads: int) -> Iterator[list[int]]:
    """The longest first and at least two for each thread, so that the threads finish together."""
    most = min(BATCH_TOKENS, sum(lengths) // (2 * threads)) if threads > 1 else BATCH_TOKENS
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        if batch and (len(batch) + 1) * lengths[batch[0]] > most:
            yield batch
            batch = []
        batch.append(position)
    if batch:
        yield batch


@cache
def _scheduler() -> Scheduler:
    """One for all models, since they share the processor."""
    return Scheduler(thread_count())
