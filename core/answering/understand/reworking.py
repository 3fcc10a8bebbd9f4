"""Requests to say the last answer another way: "shorter, please", "give an example"."""

import math
import re
from collections.abc import Sequence

from sqlalchemy import Connection

from core.answering.interface import Evidence, Inquiry
from core.language.keywords import fold, keywords
from core.passages import Hit
from core.store import chunks
from core.store.conversations import Turn

_MANNER = re.compile(
    r"\b(?:short(?:er|en)?|brief(?:ly|er)?|concise(?:ly)?|summar\w+|sum (?:it |that )?up|tl;?dr|longer"
    r"|too long|simpl\w+|plain(?:er)?|easier|clearer|clarify|eli5|examples?|elaborate|expand|details?"
    r"|detailed|rephrase|reword|other words|explain|(?:me|say) more|bullets?|as a (?:list|table)"
    r"|step by step|(?:one|two|a) (?:sentence|line)s?|translate"
    r"|(?:in|into|to) (?:english|thai|spanish|french|german|portuguese|italian|dutch|japanese|chinese))\b"
    r"|สั้น|สรุป|ตัวอย่าง|ง่าย|ละเอียด|อธิบาย|แปล|ภาษาไทย|ภาษาอังกฤษ"
)
# What such a request may say besides. Any other keyword is a subject, and needs a search.
_ASIDES = frozenset(
    keywords(
        "give show make say put write keep try answer version way words terms language points bit little "
        "again another one concrete quick further less thanks thank ok okay now pls like want need use "
        "ขอ ช่วย หน่อย ยก ลง กว่า ขึ้น อีก เพิ่ม เพิ่มเติม เติม ตอบ แบบ ราย ๆ"
    )
)
_SUREST = 0.9999  # A stored relevance is rounded, and 1 has no log-odds.


def asks_to_rework(question: str) -> bool:
    rest, manners = _MANNER.subn(" ", fold(question))
    return manners > 0 and _ASIDES.issuperset(keywords(rest))


def without_reworkings(history: Sequence[Turn]) -> list[Turn]:
    """The turns that have a subject for a later "it" to mean."""
    return [turn for turn in history if not asks_to_rework(turn.question)]


def earlier_evidence(connection: Connection, inquiry: Inquiry) -> Evidence | None:
    """The sources of the answer that is to be reworked, as far as they are still there."""
    # An example that the sources didn't have must not stand in the way of "shorter, then".
    turns = [turn for turn in inquiry.history if turn.answer or not asks_to_rework(turn.question)]
    if not turns or not turns[-1].answer:
        return None
    subject = (without_reworkings(turns) or turns)[-1]
    relevances = dict(turns[-1].sources) | dict(subject.sources if subject.answer else ())
    live = chunks.live(connection, inquiry.kb.id, relevances)
    hits = [Hit(live[id_], _log_odds(relevance)) for id_, relevance in relevances.items() if id_ in live]
    return Evidence(subject.question, hits, subject.confidence, reworks=True) if hits else None


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1 - _SUREST), _SUREST)
    return math.log(chance / (1 - chance))
