"""What the documents show about whether two questions are the same."""

from collections.abc import Sequence

from core.language.keywords import keywords
from core.language.labels import spelled_as_in
from core.language.question_shape import trimmed
from core.language.text import sentences
from core.models.reranker import Reranker
from core.passages import Hit, for_models

PASSAGES_READ = 2
MOST_SENTENCES = 20
# In the reranker's log-odds: a sentence that may well answer, and a passage that may hold one.
FAIR, ON_TOPIC = -3.0, -7.0


def rival_lead(reranker: Reranker, question: str, known: str, rivals: Sequence[Hit]) -> float:
    """How much better the documents' answer to the question fits it than the known one, in log-odds.

    The sentence that a taught answer corrects fits both alike, so it takes nothing from the correction. The
    sentence on the children's dose fits only the children's question. Whole passages won't do, since one
    often answers both.
    """
    passages = [hit.chunk for hit in rivals if not hit.chunk.taught and hit.score > ON_TOPIC][:PASSAGES_READ]
    texts = [
        for_models(chunk.filename, chunk.passage, sentence.strip())
        for chunk in passages
        for sentence in sentences(chunk.passage.content)
        if sentence.strip()
    ]
    if not texts:
        return 0
    question, known = (spelled_as_in("\n".join(texts), trimmed(text)) for text in (question, known))
    asked = set(keywords(question))
    texts = sorted(texts, key=lambda text: -len(asked.intersection(keywords(text))))[:MOST_SENTENCES]
    score, best = max(zip(reranker.score(question, texts), texts, strict=True))
    return max(score - reranker.score(known, [best])[0], 0) if score > FAIR else 0
