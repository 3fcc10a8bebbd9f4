"""Whether text has the colour of what it stands on.

A colour is six hex digits, or a name of the format's own such as a theme's. An empty one is not known, and
text is taken for seen on it: white type usually stands on something dark.
"""

import re

WHITE = "ffffff"
# Out of 255. The eye misses a smaller difference in shade.
FAINT = 12
_HEX = re.compile("#?([0-9a-fA-F]{6})")


def hex_colour(stated: str | None) -> str:
    """Empty for "auto", "transparent" and the like."""
    return found[1].lower() if (found := _HEX.fullmatch(stated or "")) else ""


def blends(ink: str, paper: str) -> bool:
    if not (ink and paper):
        return False
    if not (hex_colour(ink) and hex_colour(paper)):
        return ink == paper
    return all(abs(a - b) < FAINT for a, b in zip(bytes.fromhex(ink), bytes.fromhex(paper), strict=True))
