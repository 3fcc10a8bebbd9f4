"""An entry as Markdown, in which the glossary's own text is literal."""

import re

from core.language.markdown import literal
from kb.glossary.entries import GlossaryEntry, fields, heading

# Most text has no sign that could be markup, and escaping is the costly part of formatting.
_HARMLESS = re.compile(r"[A-Za-z0-9 ,.:;()%'/\-\x80-\U0010ffff]*")


def entry_markdown(entry: GlossaryEntry, language: str | None = None) -> str:
    """A language leads with its name and definition. Without one, every definition is shown."""
    title = heading(entry, language) if language else heading(entry)
    items = (f"- **{inline(label)}:** {inline(text)}" for label, text in fields(entry, language))
    return "\n".join([f"**{inline(title)}**", *items])


def inline(text: str) -> str:
    """For the middle of a line, where three backticks open no block of code."""
    return text if _HARMLESS.fullmatch(text) else literal(f". {text}")[2:]
