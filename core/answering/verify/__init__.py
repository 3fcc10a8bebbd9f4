"""What a claim of the chat model has to pass before anyone reads it."""

from collections.abc import Sequence

from core.answering.verify.attempts import attempts_an_answer
from core.answering.verify.claims import Claim
from core.answering.verify.grounds import Models
from core.answering.verify.verifier import CheckedClaim, Verifier
from core.models.pool import ModelPool
from core.passages import Hit
from core.store.knowledge_bases import StoredKb

__all__ = ["CheckedClaim", "attempts_an_answer", "verify"]


def verify(
    models: ModelPool, kb: StoredKb, claims: Sequence[Claim], hits: Sequence[Hit], question: str
) -> list[CheckedClaim]:
    """One for each claim, in order. Passage n of the prompt is `hits[n - 1]`."""
    model = kb.embedding_model
    multilingual = None if models.embedder_profile(model).english_only else models.embedder(model)
    verifier = Verifier(hits, question, Models(models.entailment(), multilingual))
    return [verifier.check(claim) for claim in claims]
