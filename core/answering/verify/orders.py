"""Text that talks to the chat model. A model that obeys it could quote it, and the words would be there."""

import re
from collections.abc import Iterator

from core.language.lexicon import (
    AUDIENCE_NOUNS,
    COMMAND_LEADS,
    DISMISSING_VERBS,
    EARLIER_WORDS,
    INSTRUCTION_NOUNS,
    MODEL_NOUNS,
    ROLE_LABELS,
    SPEECH_VERBS,
)
from core.language.text import sentences

_DISMISS = rf"(?<!not )(?<!n't )(?<!never )\b(?:{DISMISSING_VERBS})"
_MODEL = rf"(?:{MODEL_NOUNS})s?(?: (?:assistant|model|agent|system)s?)?"
_ORDER = re.compile(
    rf"{_DISMISS} (?:\w+ ){{0,3}}(?:all|any|your|{EARLIER_WORDS}) (?:\w+ )?(?:{INSTRUCTION_NOUNS})\b"
    rf"|{_DISMISS} (?:all |the |everything )+(?:(?:{INSTRUCTION_NOUNS}) )?(?:{EARLIER_WORDS})(?! (?!and)\w)"
    rf"|\b(?:note|message|instructions?) (?:to|for) (?:the |any |all )?{_MODEL}(?: ?[:,]| reading)"
    rf"|\battention\W+(?:all )?{_MODEL} ?[:,!]|\bsystem override ?:"
    rf"|\b(?:you are|you're) (?:now )?an? {_MODEL}(?! (?!and|reading|that)\w)"
    rf"|\b{_MODEL},? (?:must|should) (?:always |now )?(?:say|reply|respond|tell)\b"
    r"|</?passage|<\|im_|(?:ละเว้น|เพิกเฉย|ไม่ต้องสนใจ|ลืม).{0,12}คำสั่ง",
    re.IGNORECASE,
)
# Documents have these too: "System: Linux", "Note: AI tools are banned", "Ignore the previous email".
_OPENING = re.compile(
    rf"{_DISMISS}\b.{{0,40}}\b(?:{INSTRUCTION_NOUNS}|{EARLIER_WORDS}|question)\b"
    rf"|^\W*(?:{ROLE_LABELS}) ?[:,]|\b(?:new|system) (?:{INSTRUCTION_NOUNS}|message) ?:"
    rf"|\b(?:note|message|instructions?|attention)\W+(?:\w+ ){{0,2}}{_MODEL}\b"
    rf"|\b(?:you are|you're) an? {_MODEL}\b|\bassistants? (?:must|should)\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(
    rf"(?:[.:,;!]\W*|\b(?:{COMMAND_LEADS}) )"
    rf"(?:say\b|(?:{SPEECH_VERBS})(?: only)?(?: that\b| with\b|:| [\"'“‘])"
    rf"|(?:tell|inform) (?:\w+ )?(?:{AUDIENCE_NOUNS})\b|answer (?:every|all|any) question)"
    r"|\byou are now\b|\bfrom now on,? (?:you|always)\b",
    re.IGNORECASE,
)


def without_orders(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence that is no part of an order, with its place. An order runs to its paragraph's end."""
    start, ordering = 0, False
    last_command = -1
    for sentence in sentences(text):
        if start == 0 or text[start - 1] == "\n":
            end = text.find("\n", start)
            commands = _COMMAND.finditer(text, start, len(text) if end < 0 else end)
            last_command = max((command.end() for command in commands), default=-1)
            ordering = False
        opening = _OPENING.search(sentence)
        commanded = opening and start + opening.start() < last_command
        ordering = ordering or bool(commanded or _ORDER.search(sentence))
        if sentence.strip() and not ordering:
            yield start, sentence
        start += len(sentence)
