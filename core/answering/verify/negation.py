"""Whether a claim says "is" where its source says "is not", for text that the entailment model can't read."""

import re

from core.language.keywords import fold, keywords
from core.language.lexicon import BOUND_WORDS, CLAUSE_JOINERS, NEGATIONS

_BOUNDS = re.compile(rf"\b(?:{BOUND_WORDS})\b|เกิน|ภายใน|เท่านั้น|ก่อน|หลัง|จนกว่า|más tardar|plus tard")
_CLAUSE_END = re.compile(rf"[;!?\n]|[.:](?:\s|$)|, and\b| (?:{CLAUSE_JOINERS})\b|(?<=[ก-๛]) (?=[ก-๛])|แต่")
_INTERJECTION = re.compile(r"^\W*(?:(?:no|nope|non|nein|não|nee) ?[,.!:—–]|ไม่(?:ได้|ใช่)?(?:ครับ|ค่ะ)? )")


def clauses(text: str) -> list[str]:
    return [clause for clause in _CLAUSE_END.split(text) if clause.strip()]


def contradicts(claim: str, support: str, language: str) -> bool:
    """Each clause is held against the clauses of the support that share most words with it."""
    theirs = clauses(fold(support))
    for clause in clauses(_without_interjection(claim)):
        said = set(keywords(clause))
        shared = [len(said.intersection(keywords(other))) for other in theirs]
        closest = [other for other, count in zip(theirs, shared, strict=True) if count == max(shared) > 0]
        if closest and all(_opposed(clause, other, language) for other in closest):
            return True
    return False


def contradicts_in_translation(claim: str, language: str, support: str, source_language: str) -> bool:
    """Words can't be paired across languages, so this sees only a "not" that one side lacks altogether."""
    claim, support = _without_interjection(claim), fold(support)
    if not {language, source_language} <= NEGATIONS.keys() or _BOUNDS.search(f"{claim} {support}"):
        return False
    denied = [bool(re.search(NEGATIONS[source_language], clause)) for clause in clauses(support)]
    return not any(denied) if re.search(NEGATIONS[language], claim) else all(denied)


def _without_interjection(claim: str) -> str:
    """The "no" of "No, it is on Friday" denies the question, not the source."""
    return _INTERJECTION.sub("", fold(claim))


def _opposed(claim: str, source: str, language: str) -> bool:
    pattern = NEGATIONS.get(language, NEGATIONS["en"])
    ours, theirs = set(_BOUNDS.findall(claim)), set(_BOUNDS.findall(source))
    if ours and ours != theirs:
        return False
    return bool(re.search(pattern, claim)) != bool(re.search(pattern, source))
