"""When two questions are the same by their wording alone, with no model to ask."""

import re
import unicodedata

from core.language.text import one_line

# Case tells `-r` from `-R`, so options and code keep theirs.
_CASED = re.compile(r"(`[^`]*`|(?<!\S)-\S+)")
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
    return "".join(piece if n % 2 else piece.casefold() for n, piece in enumerate(_CASED.split(text)))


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
