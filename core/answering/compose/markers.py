"""Citation markers, such as "[2]", in an answer's Markdown."""

import re
from collections.abc import Callable

from core.language.markdown import map_prose

# Ours stand after a space or another marker. "items[0]" is a source's own text.
_MARKERS = re.compile(r"(?<!\S)(?:\[\d+\])+(?!\()")


def marked(text: str, numbers: list[int]) -> str:
    """The markers go before a closing full stop, and below a block of code."""
    markers = "".join(f"[{number}]" for number in numbers)
    if text.endswith("```"):
        return f"{text}\n{markers}"
    body = text.rstrip(".。")
    return f"{body} {markers}{text[len(body) :]}"


def renumbered(text: str, new_number: Callable[[int], int]) -> str:
    def change(run: re.Match[str]) -> str:
        return "".join(f"[{new_number(int(number))}]" for number in re.findall(r"\d+", run[0]))

    return map_prose(text, lambda prose: _MARKERS.sub(change, prose))


def unmarked(text: str) -> str:
    return map_prose(text, lambda prose: re.sub(" ?" + _MARKERS.pattern, "", prose))
