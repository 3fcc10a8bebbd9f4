"""What is usable in a chat model's reply."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import json_repair

_TAGS = "think|thinking|thought|reasoning"

# Some servers put the opening tag in the prompt, and a reply that is cut off lacks the closing one.
_THINKING = re.compile(rf"\A.*</(?:{_TAGS})>|<(?:{_TAGS})>.*\Z", re.DOTALL | re.IGNORECASE)
# json-repair closes whatever is open, which would make a whole claim of "Late work is accepted[ only if…]".
# So the reply gets one more field, which lands inside any object that the model left open.
_END = "\ufdd0"
_LAST_FIELD = f'{_END}", "{_END}": "{_END}"'
# It would also end the text at the inch mark of: "It is 27", but only on loan."
_INNER_MARK = re.compile(r'(": ?"[^"\\\n]*+)"(?=, ?[^\W\d][^:"\n]*+")')


def without_thinking(reply: str) -> str:
    return _THINKING.sub("", reply).strip()


def whole_objects(reply: str) -> list[dict[str, Any]]:
    """Each JSON object that the model finished, mended, however deep it stands."""
    _, brace, rest = without_thinking(reply).partition("{")
    # json-repair would drop an escaped backslash before a quotation mark, and characters such as 𝑥.
    with suppress(ValueError, RecursionError):
        valid, end = json.JSONDecoder(strict=False).raw_decode(brace + rest)
        if "{" not in (brace + rest)[end:]:
            return [*_objects(valid)]
    rest = _INNER_MARK.sub(r'\1\\"', rest)
    try:
        # In a list, because of several objects in a row json-repair keeps only the last.
        mended = json_repair.loads(f"[{brace}{rest}{_LAST_FIELD}", stream_stable=True)
        return [each for each in _objects(mended) if _END not in json.dumps(each, ensure_ascii=False)]
    except (ValueError, RecursionError):
        return []


def _objects(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = [*value.values()]
    for each in value if isinstance(value, list) else ():
        yield from _objects(each)
