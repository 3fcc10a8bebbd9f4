"""The scripts that tell a language by themselves."""

import re

# Japanese comes before Chinese, whose characters it shares.
_LETTERS = {
    "th": "\u0e00-\u0e7f",
    "lo": "\u0e80-\u0eff",
    "km": "\u1780-\u17ff",
    "my": "\u1000-\u109f",
    "ja": "\u3040-\u30ff",
    "ko": "\uac00-\ud7af",
    "zh": "\u3400-\u9fff",
}
# Many languages share each of these. The commonest stands for them all.
_SHARED_LETTERS = {"ru": "\u0430-\u044f", "ar": "\u0621-\u064a"}


def language_by_script(text: str, *, guess: bool = False) -> str | None:
    scripts = _LETTERS | _SHARED_LETTERS if guess else _LETTERS
    return next((language for language, letters in scripts.items() if re.search(f"[{letters}]", text)), None)
