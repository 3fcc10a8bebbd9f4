"""Whether a claim says "is" where its source says "is not", or the other way round."""

import re

from core.language.keywords import fold, keywords

_CLAUSE_END = re.compile(
    r"([;!?\n]|[.:](?:\s|$)|,? \b(?:and|but|so|because|while|whereas|although|otherwise)\b|, (?=not\b)"
    r"|(?<=[ก-๛]) (?=[ก-๛])|แต่)"
)
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|can|cannot|may|must|will|should|do|does)(?:n't)?\b")
_SHORTEST_CLAUSE_WORDS = 5
_INTERJECTION = re.compile(r"^\W*(?:(?:no|nope|non|nein|não|nee) ?[,.!:—–]|ไม่(?:ได้|ใช่)?(?:ครับ|ค่ะ)? )")
_NEGATIONS = {
    "en": r"\b(?:not|no|never|nobody|none|nothing|neither|nor|cannot|forbid\w*|prohibit\w*|banned|disallow\w*"
    r"|unable|exclude[ds]|impossible|unsupported|unavailable|optional|avoid|refuse[ds]?|reject\w*)\b|n't\b",
    "th": "ไม่|ห้าม|มิได้",
    "es": r"\b(?:no|nunca|nadie|ning\w+|ni|prohib\w+)\b",
    "fr": r"\b(?:ne|pas|jamais|aucune?|interdit\w*)\b",
    "de": r"\b(?:nicht|nie|niemand|kein\w*|verboten)\b",
    "pt": r"\b(?:não|nunca|ninguém|nenhum\w*|proibid\w+)\b",
    "it": r"\b(?:non|mai|nessun\w*|vietat\w+)\b",
    "nl": r"\b(?:niet|nooit|niemand|geen|verboden)\b",
}
# "Not after Friday" and "until Friday" agree. Where the bounds differ, a "not" says nothing by itself.
_BOUNDS = re.compile(
    r"\b(?:after|before|until|up to|within|unless|only|without|than|except|if|by|instead|beyond|at most"
    r"|at least)\b|เกิน|ภายใน|เท่านั้น|ก่อน|หลัง|จนกว่า|más tardar|plus tard"
)
_PERMITS = re.compile(
    r"\b(?:allow\w*|permit\w*|may|can|cannot|fine|okay|welcome|forbid\w*|prohibit\w*|banned)\b"
)
# Vectors put these closer than synonyms. Within a line, each alternative excludes the others.
_RIVALS = [
    [frozenset(forms.split()) for forms in line.split("|")]
    for line in (
        "over above more exceeds | under below less fewer",
        "maximum max | minimum min",
        "before earlier | after later",
        "increase increases increased higher | decrease decreases decreased lower",
        "enable enables enabled | disable disables disabled",
        "open opens | closed closes",
        "public | private",
        "true | false",
        "hour hourly | day daily | week weekly | month monthly | year yearly annual annually",
        "$ dollar dollars usd | £ pound pounds gbp | € euro euros eur | ¥ yen | ฿ baht thb",
    )
]
_PREFIXES = ("un", "in", "im", "dis", "non")


def clauses(text: str) -> list[str]:
    """The "and" of "calculators and phones are not allowed" joins nouns, and ends no clause."""
    first, *rest = _CLAUSE_END.split(text)
    found = [first]
    for joint, piece in zip(rest[::2], rest[1::2], strict=True):
        before = found[-1]
        if (
            joint.endswith("and")
            and not _AUXILIARY.search(before)
            and len(before.split()) < _SHORTEST_CLAUSE_WORDS
        ):
            found[-1] += joint + piece
        elif joint.endswith(("and", "but")) and _AUXILIARY.match(piece.strip()):
            # "…, and is not accepted" has the subject of the clause before.
            found.append(" ".join(_AUXILIARY.split(before)[0].split()[:3]) + piece)
        else:
            found.append(piece)
    return [clause for clause in found if clause.strip()]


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


def swaps_for_opposite(claim: str, support: str) -> bool:
    """Whether the claim has "under" for the support's "over", or "unpaid" for its "paid"."""
    ours, theirs = (set(re.findall(r"[a-z]+|[$£€¥฿]", fold(text))) for text in (claim, support))
    if any(re.search(_NEGATIONS["en"], fold(text)) for text in (claim, support)) and not (
        ours & theirs & {"not", "no", "never", "cannot"}
    ):
        return False  # "Not over" is "under".
    if are_rivals(ours, theirs, _RIVALS):
        return True
    pairs = ((ours - theirs, theirs - ours), (theirs - ours, ours - theirs))
    return any(
        prefix + word in longer
        for shorter, longer in pairs
        for word in shorter
        for prefix in _PREFIXES
        if len(word) > 3
    )


def are_rivals(ours: set[str], theirs: set[str], lines: list[list[frozenset[str]]]) -> bool:
    """Whether, within one of the lines, each side has an alternative that the other lacks."""
    for rivals in lines:
        said, known = ({n for n, forms in enumerate(rivals) if forms & found} for found in (ours, theirs))
        if said - known and known - said:
            return True
    return False


def contradicts_in_translation(claim: str, language: str, support: str, source_language: str) -> bool:
    """Words can't be paired across languages, so this sees only a "not" that one side lacks altogether."""
    claim, support = _without_interjection(claim), fold(support)
    if not {language, source_language} <= _NEGATIONS.keys() or _BOUNDS.search(f"{claim} {support}"):
        return False
    denied = [bool(re.search(_NEGATIONS[source_language], clause)) for clause in clauses(support)]
    return not any(denied) if re.search(_NEGATIONS[language], claim) else all(denied)


def _without_interjection(claim: str) -> str:
    """The "no" of "No, it is on Friday" denies the question, not the source."""
    return _INTERJECTION.sub("", fold(claim))


def _opposed(first: str, second: str, language: str) -> bool:
    pattern = _NEGATIONS.get(language, _NEGATIONS["en"])
    one, other = re.search(pattern, first), re.search(pattern, second)
    negation, affirmed = (one, second) if one else (other, first)
    ours, theirs = set(_BOUNDS.findall(first)), set(_BOUNDS.findall(second))
    # "You can" with no bound at all does go against "you can't after Friday".
    if not negation or (one and other) or (ours != theirs and (ours or theirs != {"after"})):
        return False
    denied = keywords(re.sub(r"^ \w{4,}ly\b", "", negation.string[negation.end() :]))[:1]
    if not denied or set(denied) & set(keywords(affirmed)):
        return True
    return bool(_PERMITS.search(first) and _PERMITS.search(second))
