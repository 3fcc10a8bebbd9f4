"""An extractive reader: which words of a text answer a question, if any do."""

from dataclasses import dataclass

import numpy as np

from core.models.encoder import Encoder

LONGEST_SPAN_TOKENS = 40


@dataclass(frozen=True, slots=True)
class AnswerSpan:
    text: str
    margin: float  # log-odds against "the text doesn't say": from about -15 to 15


class SpanReader:
    """For RoBERTa models trained on SQuAD 2.0, whose tokens decode to exactly the text they came from."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def is_name(self, word: str) -> bool:
        """Whether it knows the word with a capital only, as it does "Quebec" and "TSA"."""
        lower, title, upper, empty = map(
            len, self._encoder.tokenize([f" {word.lower()}", f" {word.title()}", f" {word.upper()}", ""])
        )
        return lower > min(title, upper) == empty + 1

    def read(self, question: str, text: str) -> AnswerSpan:
        [encoding] = self._encoder.tokenize([(question, text)])
        [(_, tokens)] = self._encoder.run([encoding])
        starts, ends = self._encoder.apply_head("qa_outputs", tokens).T
        # The tokens are: <s> question </s> </s> text </s>
        ids = encoding.ids
        first = ids.index(ids[-1]) + 2
        spans = starts[first:-1, None] + ends[None, first:-1]
        lengths = np.arange(len(spans))[None, :] - np.arange(len(spans))[:, None]
        spans[(lengths < 0) | (lengths >= LONGEST_SPAN_TOKENS)] = -np.inf
        start, end = divmod(int(spans.argmax()), len(spans))
        words = self._encoder.decode(ids[first + start : first + end + 1])
        return AnswerSpan(words.strip(), float(spans[start, end] - starts[0] - ends[0]))
