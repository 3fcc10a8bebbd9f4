"""What a claim of the chat model has to pass before anyone reads it."""

from collections.abc import Sequence

from core.answering.verify.attempts import attempts_an_answer
from core.answering.verify.claims import Claim
from core.answering.verify.grounds import Models
from core.answering.verify.verifier import CheckedClaim, Verifier
from core.models.shelf import Shelf
from core.passages import Hit
from core.store.knowledge_bases import StoredKb

__all__ = ["CheckedClaim", "attempts_an_answer", "verify"]


def verify(
    shelf: Shelf, kb: StoredKb, claims: Sequence[Claim], hits: Sequence[Hit], question: str
) -> list[CheckedClaim]:
    """One for each claim, in order. Passage n of the prompt is `hits[n - 1]`."""
    model = kb.embedding_model
    multilingual = None if shelf.embedder_profile(model).english_only else shelf.embedder(model)
    verifier = Verifier(hits, question, Models(shelf.entailment(), multilingual))
    return [verifier.check(claim) for claim in claims]
