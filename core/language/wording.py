"""When two questions are the same by their wording alone, with no model to ask."""

import re
import unicodedata

from core.language.text import one_line

# Case tells `-r` from `-R`, so options and code keep theirs.
_CASED = re.compile(r"(`[^`]*`|(?<!\S)-\S+)")
# It also tells megabytes from megabits, and milliwatts from megawatts.
_UNIT = re.compile(r"(?<![^\W\d])(?:[kmgt]i?b(?:ps|it)?|m(?:wh?|v|hz|pa))\b", re.IGNORECASE)
_CAPITALS = re.compile(r"\b[A-Z]{2,}\b")
# Other common words in capitals are only stressed, as in "do I HAVE to".
_ACRONYM_WORDS = frozenset({"it", "us", "who"})
_END = re.compile(r"(?:\s*\?|(?<=[^\W\d])[.!])[?!.]*$")
_CONTRACTIONS = (
    (r"\b(?:can't|cannot)\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"\b(what|when|where|who|how|why|there|it)'?s\b(?<!\bits)", r"\1 is"),
    (r"'re\b", " are"),
)
# Not those of the lexicon: links are stored by a hash of `substance`, so what it drops must never change.
_COURTESY = re.compile(
    r"^(?:(?:hi|hey|hello|please|(?:can|could) you(?: please)? tell me|tell me|do you know)[, ]+)+"
    r"|(?:[,? ]+(?:please|thanks|thank you|again|exactly)|\s*(?:ครับ|ค่ะ|คะ))+$"
)
# An article only before a word: in "is plan a cheaper" or "vitamin a", "a" is a name.
_UNSAID = re.compile(r"\b(?:the|is|are|am|does|do(?= (?:i|we|you) ))\b(?=\s|$)|,(?= )")
_ARTICLE = re.compile(r"\b(is|are|of|for|in|on|to|with|have|has|get|use) an? (?=\w{3})")
_ALIKE = {"for": "of", "which": "what", "may": "can"}


def normalised(question: str) -> str:
    """Without the case, spacing and closing punctuation that differ from one typist to the next."""
    text = _END.sub("", one_line(unicodedata.normalize("NFC", question).replace("’", "'")))
    return "".join(piece if n % 2 else _folded(piece, text) for n, piece in enumerate(_CASED.split(text)))


def other_case(first: str, second: str) -> bool:
    """Whether one has "1 MB" for the other's "1 Mb", or "IT" for its "it"."""
    ours, theirs = (set(re.findall(r"[^\W\d]+", normalised(text))) for text in (first, second))
    lost = {word.casefold(): word for word in ours - theirs}
    # Someone who types "mb" has not said which.
    return any(
        (other := lost.get(word.casefold()))
        and (word.casefold() in _ACRONYM_WORDS or not (word.islower() or other.islower()))
        for word in theirs - ours
    )


def _folded(piece: str, question: str) -> str:
    """In lower case but for units, and for an acronym that would otherwise be a common word: IT, US, WHO."""
    kept = [match.span() for match in _UNIT.finditer(piece)]
    if not question.isupper():
        kept += [m.span() for m in _CAPITALS.finditer(piece) if m[0].casefold() in _ACRONYM_WORDS]
    parts, end = [], 0
    for start, stop in sorted(kept):
        parts += [piece[end:start].casefold(), piece[start:stop]]
        end = stop
    return "".join(parts) + piece[end:].casefold()


def ask_the_same(first: str, second: str) -> bool:
    """Whether they differ only in words that carry nothing.

    Vectors barely move for another number, name or question word, for a "not", or for "A to B" against
    "B to A". No list of such differences is complete, so this lists the harmless ones instead.
    """
    return substance(first) == substance(second)


def substance(question: str) -> list[str]:
    """Links store a hash of this, so a change here loses the linked wordings that it touches."""
    text = _COURTESY.sub("", normalised(question))
    for pattern, written_out in _CONTRACTIONS:
        text = re.sub(pattern, written_out, text)
    text = _UNSAID.sub(" ", _ARTICLE.sub(r"\1 ", text))
    return [_ALIKE.get(word, word) for word in text.split()]
