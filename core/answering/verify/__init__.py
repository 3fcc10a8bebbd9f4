"""What a claim of the chat model has to pass before anyone reads it."""

from collections.abc import Sequence
from dataclasses import replace

from core.answering.verify.claims import Claim
from core.answering.verify.declining import attempts_an_answer, declines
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
    multilingual = not shelf.embedder_profile(model).english_only
    verifier = Verifier(hits, question, shelf.embedder(model), multilingual=multilingual)
    return [
        # A source may itself say "the time is not specified".
        replace(checked, declines=True, fault="it declines")
        if declines(checked.claim.text) and not any(declines(s.text) for s in checked.support)
        else checked
        for checked in map(verifier.check, claims)
    ]
