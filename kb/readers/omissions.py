"""What a reader left out because a person who opens the file doesn't see it, or sees it withdrawn."""

import re
from collections import Counter
from dataclasses import dataclass, field

from core.language.text import counted

# Comments that are addressed to a program or a lawyer.
_BOILERPLATE = re.compile(
    r"copyright|©|\blicen[sc]e|spdx-|generated (?:by|with|from|using)|auto-?generated|"
    r"do not (?:edit|remove|modify)|lint\b|prettier|doctoc|-\*-|\bvim:|<script|<link|"
    r"^\W*(?:\[if |endif|wp:|tex\b|(?:begin|end|start)\b\D*[^.\s]\s*$)",
    re.IGNORECASE,
)
_TAG = re.compile(r"<[^<>]*>")


@dataclass
class Omissions:
    """Only counts are kept: the report is shown to people who were not meant to read the words."""

    counts: Counter[str] = field(default_factory=Counter)

    def add(self, noun: str, count: int = 1) -> None:
        """The noun is singular and takes an s, as in "struck-out passage" or "hidden column"."""
        self.counts[noun] += count

    def warnings(self) -> tuple[str, ...]:
        listed = ", ".join(counted(count, noun) for noun, count in self.counts.items() if count)
        return (f"Left out: {listed}.",) if listed else ()


def is_remark(comment: str) -> bool:
    """Whether a comment says something that a person might expect to be answered from."""
    text = _TAG.sub(" ", comment)
    words = [word for word in text.split() if any(map(str.isalnum, word))]
    # Thai and Chinese put no spaces between words.
    is_phrase = len(words) > 1 or (len(text.strip()) > 8 and not text.isascii() and bool(words))
    return is_phrase and not _BOILERPLATE.search(comment)
