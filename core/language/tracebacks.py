"""A pasted traceback. Its frames are the asker's own paths and code; only its error is in the documents."""

import re

from core.language.keywords import fold
from core.language.text import shorten, words

ERROR_CHARS = 200
FEWEST_MESSAGE_WORDS = 3

_ERROR = re.compile(
    r"\b(?P<name>[A-Z]\w*(?:Error|Exception|Interrupt))(?::.*|$)"
    r"|^(?:[Ff]atal|[Ee]rror|panic|(?:\w+\.)+(?P<dotted>\w+)): .*",
    re.MULTILINE,
)
_FRAME = re.compile(
    r'Traceback \(most recent|File "[^"\n]+", line \d|--> \d'
    r"|\bat [\w$./<>]+(?: \[as \w+\])? ?\(\S{1,200}:\d"
)
_NEXT_FRAME = re.compile(r"\s+at [\w$./<>]+ ?[(\[].*")
_SENTENCE = re.compile(r"[\w'’,.!?: ]*\w \w[\w'’,.!?: ]*")
_CODE = re.compile(r"\bE[A-Z_]{4,}\b")
# What differs from one asker's message to the next.
_PARTICULAR = re.compile(r"'[^']*'|\"[^\"]*\"|\S*[\d/]\S*")


def error_of(text: str) -> re.Match[str] | None:
    """The line that a traceback comes down to. Where one error led to another, that is the last."""
    return [None, *_ERROR.finditer(text)][-1] if _FRAME.search(text) else None


def without_frames(text: str) -> str:
    """The error, with the asker's own words before and after the paste."""
    if not (error := error_of(text)):
        return text
    first = min(found.start() for pattern in (_FRAME, _ERROR) if (found := pattern.search(text)))
    ends = (text[:first].partition("\n")[0].strip(), text[error.end() :].rpartition("\n")[2].strip())
    own = [
        end for end in ends if len(end) < ERROR_CHARS and _SENTENCE.fullmatch(end) and not _FRAME.search(end)
    ]
    return "\n".join([shorten(_NEXT_FRAME.sub("", error[0]), ERROR_CHARS), *own])


def is_error(text: str) -> bool:
    return len(text) <= 2 * ERROR_CHARS and bool(_ERROR.match(text))


def is_explained_in(question: str, passage: str) -> bool:
    """Whether the passage names the question's error, and with no other message than the question's."""
    if not (error := _ERROR.search(question)):
        return False
    if any(code in passage for code in _CODE.findall(error[0])):
        return True
    message = _wording(error[0].partition(":")[2])
    if len(message.split()) >= FEWEST_MESSAGE_WORDS and message in _wording(passage):
        quoted = re.findall(r"'[^']+'", error[0])
        # A passage on one missing module says nothing about another.
        return all(each in passage for each in quoted) or not re.search(
            rf"(?i){re.escape(message.split()[-1])} '", passage
        )
    name = error["name"] or error["dotted"]
    return bool(name and name[0].isupper() and re.search(rf"\b{name}\b(?!:)", passage))


def shortened(text: str, limit: int) -> str:
    """A long traceback loses its middle, where any other text loses its end."""
    error = error_of(text) if len(text) > limit else None
    if error is None or error.end() < limit:
        return shorten(text, limit)
    end = shorten(error[0], limit // 2)
    return f"{shorten(text[: error.start()], max(2, limit - len(end) - 1))}\n{end}"[-limit:]


def _wording(text: str) -> str:
    return " ".join(words(fold(_PARTICULAR.sub(" ", text))))
