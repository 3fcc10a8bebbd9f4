"""Questions in groups, by meaning."""

from collections.abc import Sequence
from uuid import UUID

import numpy as np

from core.models.shelf import Shelf
from core.store.knowledge_bases import StoredKb


def grouped(
    shelf: Shelf, kb: StoredKb, settled: Sequence[tuple[str, UUID]], new: Sequence[tuple[str, UUID]]
) -> list[UUID]:
    """Each new question's group: that of a question like it, else the id that came with it."""
    embedder = shelf.embedder(kb.embedding_model)
    vectors = np.array([embedder.embed_query(text) for text, _ in (*settled, *new)])
    ids = [group for _, group in settled]
    for _, own in new:
        alike = vectors[: len(ids)] @ vectors[len(ids)]
        ids.append(ids[int(alike.argmax())] if ids and alike.max() > 0.75 else own)
    return ids[len(settled) :]
