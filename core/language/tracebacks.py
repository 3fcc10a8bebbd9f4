"""A pasted traceback. Its frames are the asker's own paths and code; only its error is in the documents."""

import re

from core.language.text import shorten

ERROR_CHARS = 200

_ERROR = re.compile(
    r"\b[A-Z]\w*(?:Error|Exception|Interrupt)(?::.*|$)|^(?:fatal|error|panic):.*", re.MULTILINE
)
_FRAME = re.compile(r'Traceback \(most recent|File "[^"\n]+", line \d|\bat [\w$.<>]+ ?\(\S+:\d+|-{2,}> \d+')
_NEXT_FRAME = re.compile(r"\s+at [\w$.<>]+ ?\(.*")


def error_of(text: str) -> re.Match[str] | None:
    """The line that a traceback comes down to. Where one error led to another, that is the last."""
    return [None, *_ERROR.finditer(text)][-1] if _FRAME.search(text) else None


def without_frames(text: str) -> str:
    """The error, with the asker's own words before and after the paste."""
    if not (error := error_of(text)):
        return text
    first = min(found.start() for pattern in (_FRAME, _ERROR) if (found := pattern.search(text)))
    before = text[:first].rpartition("\n")[0] or text[:first]
    after = text[error.end() :].rpartition("\n")[2]
    own = [
        words for words in (before, after) if re.search(r"\w+ \w+ ?\w*", words) and not _FRAME.search(words)
    ]
    return " ".join([shorten(_NEXT_FRAME.sub("", error[0]), ERROR_CHARS), *map(str.strip, own)])


def shortened(text: str, limit: int) -> str:
    """A long traceback loses its middle, where any other text loses its end."""
    error = error_of(text) if len(text) > limit else None
    if error is None or error.end() < limit:
        return shorten(text, limit)
    end = shorten(error[0], limit // 2)
    return f"{shorten(text[: error.start()], max(2, limit - len(end) - 1))}\n{end}"[-limit:]
