"""A cross-encoder: how well a text answers a question."""

from collections.abc import Sequence

import numpy as np

from core.errors import FootnoteError
from core.models.encoder import Encoder

# The two layers that make a score from the first token, as BERT and as RoBERTa name them.
_HEADS = (("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj"))


class Reranker:
    def __init__(self, name: str, encoder: Encoder) -> None:
        self._encoder = encoder
        for self._hidden, self._output in _HEADS:
            if len(encoder.heads.get(f"{self._output}.bias", ())) == 1:
                return
        raise FootnoteError(f"The model {name} is not a cross-encoder; check FOOTNOTE_RERANKER_MODEL.")

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to have a token of its own."""
        with_word, without = self._encoder.tokenize([word, ""])
        return len(with_word) == len(without) + 1

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        """Log-odds, one for each text: from about -11 (unrelated) to 11."""
        scores = [0.0] * len(texts)
        for position, tokens in self._encoder.run(self._encoder.tokenize([(question, t) for t in texts])):
            hidden = np.tanh(self._encoder.apply_head(self._hidden, tokens[0]))
            scores[position] = float(self._encoder.apply_head(self._output, hidden)[0])
        return scores
