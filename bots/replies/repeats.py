"""Recognising the bot's own messages that repeat someone's question."""

from core.jobs import Repeat

LATE_ANSWER = "I now have an answer to what was asked here: "
CALL_FOR_HELP = ": can you help with this question?"
WITHDRAWN = "The question that stood here has been edited or deleted by its asker."
UNNAMED_THREAD = "Question"
# Less than any message or thread name shortens a question to.
_COMPARED_CHARS = 60


def is_repeat(text: str, repeat: Repeat) -> bool:
    is_ours = any(_letters(lead) in _letters(text) for lead in (LATE_ANSWER, CALL_FOR_HELP))
    return is_ours and holds_words(text, repeat)


def holds_words(text: str, repeat: Repeat) -> bool:
    return any(_letters(wording[:_COMPARED_CHARS]) in _letters(text) for wording in repeat.wordings)


def _letters(text: str) -> str:
    """Each platform escapes and marks up the rest in its own way."""
    return "".join(filter(str.isalnum, text))
