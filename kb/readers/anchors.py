"""The anchors that GitHub and most site generators give to headings."""

import unicodedata
from collections import Counter
from dataclasses import replace

from kb.readers.blocks import Block


def with_slugs(blocks: list[Block]) -> list[Block]:
    """Give each heading that has no explicit id its slug; a repeated one is numbered."""
    uses: Counter[str] = Counter()
    result = []
    for block in blocks:
        if block.kind == "heading" and not block.anchor and (slug := _slug(block.text)):
            block = replace(block, anchor=f"{slug}-{uses[slug]}" if uses[slug] else slug)
            uses[slug] += 1
        result.append(block)
    return result


def _slug(heading: str) -> str:
    kept = (char for char in heading.lower() if char in " -_" or unicodedata.category(char)[0] in "LMN")
    return "".join(kept).replace(" ", "-")
