"""Word's fields, which DOCX and RTF store alike: an instruction, and the result that was last shown."""

import re

from kb.readers.office.symbols import shown

_LINK = re.compile(r'\s*HYPERLINK\s+"?([^"\s]+)', re.IGNORECASE)
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{2,4})\b(?:.*?\\f\s*"([^"]*)")?', re.IGNORECASE)
_BUTTON = re.compile(r"\s*MACROBUTTON\s+\S+\s+(.*)", re.IGNORECASE)


def link_target(instruction: str) -> str:
    return link[1] if (link := _LINK.match(instruction)) else ""


def counts_pages(instruction: str) -> bool:
    return instruction.upper().split()[:1] in (["PAGE"], ["NUMPAGES"], ["SECTIONPAGES"])


def unsaved_result(instruction: str) -> str:
    """A few fields store no result, because their instruction says what to show."""
    if symbol := _SYMBOL.match(instruction):
        return shown(chr(int(symbol[1])), symbol[2] or "")
    return button[1] if (button := _BUTTON.match(instruction)) else ""
