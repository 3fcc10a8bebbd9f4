"""Asking which of several documents was meant, and reading the reply."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection

from core.answering.overview.message import cite, listing, named
from core.answering.overview.names import FORMS, Name, name_of
from core.answering.overview.requests import bare, summary_request
from core.answering.overview.targets import Target
from core.answers import Answer
from core.language.lexicon import CARDINALS, ORDINALS, QUESTION_WORDS
from core.store import chunks

WHICH = "Which one do you mean?"

_NUMBERS = {word: n for row in (CARDINALS, ORDINALS) for n, word in enumerate(row, 1)} | {"former": 1}
_AROUND = re.compile(
    r"^(?:the |number |no\.? ?|option |#|\[|อันที่ ?|ข้อ ?)+|(?:\]|(?<=\w) (?:one|file|document))$"
)
_ASKS = re.compile(rf"\b(?:{QUESTION_WORDS})\b")


def ask_which(connection: Connection, targets: Sequence[Target]) -> Answer:
    items = [
        (named(target.name, 110), cite(chunk))
        for target in targets[: len(ORDINALS)]
        for chunk in chunks.between(connection, target.parts[0].document_id, *[target.parts[0].first] * 2)
    ]
    return listing(WHICH, items, "Reply with its number or its name.", numbered=True, total=len(targets))


def chosen(reply: str, targets: Sequence[Target]) -> Target | None:
    """None unless the reply picks one of them, or all."""
    request = summary_request(reply)
    words = _AROUND.sub("", request.subject if request and request.is_explicit else bare(reply))
    if re.fullmatch("(?:both|all)(?: of them)?|ทั้งหมด", words):
        return Target(tuple(part for target in targets for part in target.parts))
    digits = re.fullmatch(r"(\d{1,2})(?:st|nd|rd|th)?", words)
    if (
        number := int(digits[1])
        if digits
        else len(targets)
        if words in ("last", "latter")
        else _NUMBERS.get(words)
    ):
        return targets[number - 1] if number <= len(targets) else None
    if exact := [target for target in targets if target.name.casefold() == words]:
        return exact[0]
    asked = name_of(words, typed=True)
    if _ASKS.search(words) or not (asked.labels or asked.words):
        return None
    for wanted in (asked, Name(asked.labels, asked.words - FORMS)):
        fitting = [target for target in targets if _has(target, wanted)]
        if len(fitting) == 1:
            return fitting[0]
    return None


def _has(target: Target, wanted: Name) -> bool:
    own = Name()
    for part in target.parts:
        for text in (part.filename, part.title, *part.headings[-1:]):
            own |= name_of(text)
    return wanted.labels <= own.labels and wanted.words <= own.words
