"""Telling an answer that cites nothing from a refusal in words of the model's own."""

from collections.abc import Sequence

from core.answering.verify.languages import language_of
from core.answering.verify.names import links, names
from core.answering.verify.quantities import quantities
from core.answering.verify.verifier import CheckedClaim
from core.language.keywords import keywords
from core.passages import Hit


def attempts_an_answer(checked: CheckedClaim, hits: Sequence[Hit], question: str) -> bool:
    """Of a reply that cites nothing. One that also states nothing is a refusal, however it is worded."""
    text = checked.claim.text
    sources = "\n".join(hit.chunk.passage.content for hit in hits)
    stated = quantities(text, language_of(text)).stated - quantities(question, language_of(question)).stated
    new_words = set(keywords(text)) - set(keywords(question))
    named = new_words.intersection(keywords(" ".join(names(text))))
    return bool(
        not checked.fault or stated or named or links(text) or len(new_words & set(keywords(sources))) > 1
    )
