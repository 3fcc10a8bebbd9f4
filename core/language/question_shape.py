"""The shape of a question, as people type it in a chat. The patterns are English."""

import re

from core.language.keywords import keyword, keywords
from core.language.text import words

_ASKING = r"what|when|where|which|who|whom|whose|why|how"
_AUXILIARY = r"is|are|was|were|do|does|did|can|could|will|would|should|may|must|has|have|am"

_OPENING = re.compile(
    r"^(?:(?:hi|hey|hello|yo|ok|okay|oh|so|well|yes|no|sorry|oops|great|cool|wow|thanks|thank you|got it"
    r"|i see|no worries|by the way|btw|quick question|question)(?: all| everyone| guys| there)?[,.:!]+\s*"
    r"|(?:hi|hey|please|pls|btw) "
    r"|(?:(?:does )?(?:any|some)(?:one|body) knows?|do you know|(?:(?:can|could) you )?(?:please )?tell me"
    r"|i(?: want|'d like| would like| need) to know|i(?: was|'m| am) wondering|i meant?)"
    r"(?: (?:some )?more)?(?: about| if| whether)?,? )+",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"(?:,? +(?:please|pls|plz|thanks(?: in advance| a lot)?|thank you|thx))+(?:[.!]*|(\?)[?!]*)$",
    re.IGNORECASE,
)
_ASKS_FOR_SOMETHING = re.compile(rf"\b(?:{_ASKING})\b", re.IGNORECASE)
_PERSONAL = re.compile(r"\b(?:(?<!War )I|i|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur|[Yy]our|me|us)\b")
_OPEN_ENDED = re.compile(
    rf"^(?:{_AUXILIARY}|how (?:to|{_AUXILIARY}))\b"
    r"|\b(?:differences?|steps|means?|what happens)\b|[.?!] +\w+ \w+",
    re.IGNORECASE,
)
_CONTRACTED = re.compile(r"\b(what|when|where|who|how)'?s\b", re.IGNORECASE)
_SENTENCE_START = re.compile(r"(?:^|[.?!] +)(\w+)")
_IDENTIFIER = re.compile(r"[A-Za-z]\d|[a-z][A-Z]|\w_\w")

MOST_PARTS = 3
# "When and where is the exam?" is one question: its first half has too few words to be another.
FEWEST_WORDS = 3

_SECOND_VERB = r"(?:is|are|can|may|do|does|should|must|will)\b"
_JOINT = re.compile(
    rf"(?<=\?)\s+(?:(?:and|also),?\s+)*(?=\w)|[,;]?\s+and(?: also)?,?\s+(?=(?:{_ASKING})\b)"
    rf"|[,;]\s+and\s+(?={_SECOND_VERB})|\s+and\s+(?={_SECOND_VERB} (?:i|we|there|it)\b)",
    re.IGNORECASE,
)
_THAI_ASKS = re.compile("อะไร|ใคร|ไหน|เมื่อไ|เมื่อใด|เท่าไ|เท่าใด|กี่|อย่างไร|ยังไง|ทำไม|ไหม")


def trimmed(question: str) -> str:
    """Without greetings and thanks, which the models take for part of what is asked."""
    core = _CLOSING.sub(r"\1", _OPENING.sub("", question.replace("’", "'"))).strip()
    return core if any(map(str.isalnum, core)) else question


def is_courtesy(message: str) -> bool:
    """Whether it is only "thanks!" or "ok", which asks nothing about the last answer."""
    return bool(_OPENING.fullmatch(", ".join(re.findall(r"(?i)thank you|got it|i see|\w+", message)) + "."))


def well_formed(question: str) -> str:
    """Written as the span reader's training questions were. It does far worse on "what's the fee"."""
    spelled_out = re.sub(r"\bi\b", "I", _CONTRACTED.sub(r"\1 is", question))
    return f"{spelled_out[:1].upper()}{spelled_out[1:].rstrip('?.! ')}?"


def asks_for_a_fact(question: str) -> bool:
    """Whether a few words would answer it, unlike a how-to, a yes-or-no question or a search phrase."""
    return bool(_ASKS_FOR_SOMETHING.search(question)) and not (
        _PERSONAL.search(question) or _OPEN_ENDED.search(question)
    )


def names(question: str) -> set[str]:
    """The keywords that are written as names or identifiers, for which no synonym will do."""
    tokens = words(question)
    capitals_tell = sum(word[0].isupper() for word in tokens) < 0.7 * len(tokens)
    starts = {match[1] for match in _SENTENCE_START.finditer(question)}
    return {
        stem
        for word in tokens
        if (stem := keyword(word))
        and word.isascii()
        # "PR" or "USA" may well be written out in the documents.
        and not (word.removesuffix("'s").isupper() and stem.isalpha() and len(stem) <= 3)
        and (_IDENTIFIER.search(word) or (capitals_tell and word[0].isupper() and word not in starts))
    }


def split_question(question: str) -> list[str]:
    halves = question.split("และ")
    parts = halves if all(map(_THAI_ASKS.search, halves)) else _JOINT.split(question)
    if 1 < len(parts) <= MOST_PARTS and all(len(words(p)) >= FEWEST_WORDS and keywords(p) for p in parts):
        return [f"{part.strip('? ')}?" for part in parts]
    return [question]
