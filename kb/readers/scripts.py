"""Superscripts and subscripts as plain text. Run together with its base, 10⁻⁶ would read as 10-6."""

from core.language.scripts import LOWERED, RAISED

# The endings of ordinal numbers, which Word raises by itself, mean the same on the line.
_ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th", "er", "re", "ère", "ème"})
# Anything longer, in several words, is small print.
_MAX_SCRIPT_CHARS = 15


def raised(text: str) -> str:
    if text == "TM":
        return "™"
    return text if text.strip() in _ORDINAL_ENDINGS else _shifted(text, RAISED, "^")


def lowered(text: str) -> str:
    return _shifted(text, LOWERED, "_")


def _shifted(text: str, forms: dict[str, str], sign: str) -> str:
    """In Unicode's own letters where it has them all, and otherwise as people type it: e^(-t/2)."""
    core = text.strip()
    if not any(char.isalnum() or char in forms for char in core) or set(core) <= set(forms.values()):
        return text
    if len(core) > _MAX_SCRIPT_CHARS and len([word for word in core.split() if len(word) > 2]) > 1:
        return f" {text} "
    if all(char in forms for char in core):
        written = "".join(forms[char] for char in core)
    elif core.startswith("[") and core.endswith("]"):
        written = core
    else:
        written = f"{sign}{core}" if core.isalnum() else f"{sign}({core})"
    return text.replace(core, written, 1)
