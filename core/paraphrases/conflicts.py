"""Differences that make another question, however alike the two look to a model."""

import re

from core.language.keywords import fold, keywords
from core.language.labels import MISMATCH_PENALTY, agreement, identifiers

_ASKS_FOR = {
    "time": r"\b(?:when|what time|(?:what|which) (?:day|date)|how (?:early|late|soon|often|frequently))\b"
    r"(?! (?:i|we|you|it|my)\b)|เมื่อไ|กี่โมง|วันไหน",
    "place": r"\b(?:where|(?:what|which) (?:room|building|floor))\b|ที่ไหน|ห้องไหน",
    "person": r"\b(?:who|whom|whose)\b|ใคร",
    "amount": r"\bhow (?:much|many|big|large|long(?! until| till| before))\b|เท่าไ|กี่(?!โมง)",
    "reason": r"\bwhy\b|ทำไม",
}
# A how-to may be put as "where do I…?" or "why won't it…?", but never asks for a time, a person or a number.
_HOW_TO = re.compile(r"\bhow (?:to|do|can|should) (?:i |we |you )?(?!much|many)|ยังไง|อย่างไร")
# Nor does a yes-or-no question, though "is there parking?" does ask where.
_YES_OR_NO = re.compile(r"^(?:is|are|can|may|do|does|should|will) (?!(?:you|any\w+|some\w+)\b)")
_EXACT_KINDS = {"time", "person", "amount"}
# Within a line, each alternative excludes the others. Vectors put such words closer than synonyms.
_RIVALS = [
    [frozenset(keywords(forms)) for forms in line.split("|")]
    for line in (
        "monday | tuesday | wednesday | thursday | friday | saturday | sunday",
        "จันทร์ | อังคาร | พุธ | พฤหัสบดี | ศุกร์ | เสาร์ | อาทิตย์",
        "january | february | march | april | june | july | august | september | october | november"
        " | december",
        "spring | summer | autumn fall | winter",
        "morning | afternoon | evening night",
        "today | tomorrow | yesterday",
        "start begin open เริ่ม เปิด | end finish close stop ปิด",
        "add create join invite เพิ่ม | remove delete leave cancel drop ลบ ยกเลิก",
        "upload | download",
        "import | export",
        "buy | sell",
        "maximum max | minimum min",
        "enable | disable",
        "public | private",
        "midterm กลาง | final ปลาย",
        "development dev | staging | production prod",
        "windows | linux ubuntu | mac macos | android | ios iphone",
    )
]
_PREFIXES = ("un", "in", "im", "dis", "non")
_DIRECTION = re.compile(
    r"\bfrom (?:(?:my|our|the|an?) )?(\w+)(?: \w+)? (?:in)?to (?:(?:my|our|the|an?) )?(\w+)"
)
# "Why can't I log in?" is one way to ask how to log in, so only a plain denial counts.
_DENIAL = re.compile(r"\b(?:(?:is|are|was|were)(?:n't| not)|not (?!sure)\w+ed|without|except)\b")


def conflict(first: str, second: str) -> bool:
    one, other = fold(first), fold(second)
    return (
        agreement(one, other) <= -MISMATCH_PENALTY
        or _disjoint(identifiers(one), identifiers(other))
        or _disjoint(kinds(one), kinds(other))
        or any(_is_general(a) and kinds(b) & _EXACT_KINDS for a, b in ((one, other), (other, one)))
        or _are_rivals(set(keywords(one)), set(keywords(other)))
        or _swaps_for_opposite(one, other)
        or any(way[::-1] in _DIRECTION.findall(other) for way in _DIRECTION.findall(one))
        or (bool(_DENIAL.search(one)) != bool(_DENIAL.search(other)) and _same_but_for_denial(one, other))
    )


def kinds(question: str) -> set[str]:
    """What its question words ask for."""
    return {kind for kind, pattern in _ASKS_FOR.items() if re.search(pattern, fold(question))}


def _is_general(question: str) -> bool:
    return bool(_HOW_TO.search(question) or _YES_OR_NO.match(question)) and not kinds(question)


def _disjoint(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours and theirs) and not ours & theirs


def _same_but_for_denial(one: str, other: str) -> bool:
    denying = {"without", "except", "isn't", "aren't", "wasn't", "weren't", "with"}
    return set(keywords(one)) - denying == set(keywords(other)) - denying


def _are_rivals(ours: set[str], theirs: set[str]) -> bool:
    for rivals in _RIVALS:
        said, known = ({n for n, forms in enumerate(rivals) if forms & found} for found in (ours, theirs))
        if said - known and known - said:
            return True
    return False


def _swaps_for_opposite(one: str, other: str) -> bool:
    """Whether one has "unpaid" for the other's "paid"."""
    ours, theirs = (set(re.findall(r"[a-z]{4,}", text)) for text in (one, other))
    pairs = ((ours - theirs, theirs - ours), (theirs - ours, ours - theirs))
    return any(
        prefix + word in longer for shorter, longer in pairs for word in shorter for prefix in _PREFIXES
    )
