"""The claims that passed, as one answer whose markers and citations agree."""

import re
from collections.abc import Sequence

from core.answering.compose.markers import marked
from core.answering.verify import CheckedClaim
from core.answers import Answer
from core.passages import Hit
from core.schemas import EXCERPT_CHARS, MESSAGE_CHARS, Citation

_CONJUNCTION = re.compile(r"^[,; ]*(?:(?:and|but|while|so) )?")


def compose(claims: Sequence[CheckedClaim], hits: Sequence[Hit]) -> Answer | None:
    text = ""
    cited: dict[int, list[CheckedClaim]] = {}  # by passage, in order of first use
    said: set[str] = set()
    follows_on = False
    for checked in claims:
        words, lead = checked.claim.text, checked.claim.lead
        if checked.fault or words in said or len(text) + len(words) > MESSAGE_CHARS - 100:
            follows_on = False
            continue
        said.add(words)
        if not follows_on and (rest := _CONJUNCTION.sub("", words)) != words:
            # The first half of its sentence was dropped.
            words, lead = rest[:1].upper() + rest[1:], " "
        passages = list(dict.fromkeys(sentence.passage for sentence in checked.support))
        for passage in passages:
            cited.setdefault(passage, []).append(checked)
        if words.startswith("```") or (lead == " " and re.search(r"\n(?:\[\d+\])+$", text)):
            lead = "\n\n"
        text += lead + marked(words, [list(cited).index(passage) + 1 for passage in passages])
        follows_on = True
    citations = [_citation(hits[passage - 1], passage, uses) for passage, uses in cited.items()]
    return Answer(text.strip(), citations) if citations else None


def _citation(hit: Hit, passage: int, uses: list[CheckedClaim]) -> Citation:
    """The excerpt covers all the supporting sentences where they fit, else it starts at the first claim's."""
    support = [sentence for use in uses for sentence in use.support if sentence.passage == passage]
    start, end = min(s.start for s in support), max(s.end for s in support)
    if end - start > EXCERPT_CHARS:
        start, end = support[0].start, support[0].end
    if end - start > EXCERPT_CHARS and start < uses[0].quoted_at < end:
        start = uses[0].quoted_at
    return hit.citation(hit.chunk.passage.content[start:end].strip())
