"""Text that a web page's colours make invisible."""

import re
from collections.abc import Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode
from tinycss2.color3 import RGBA, parse_color

from kb.readers.colours import WHITE, blends

_CLEAR = ("none", "transparent", "inherit", "initial", "unset")
_OTHER_STYLES = "link[rel~=stylesheet], script[src], meta[name=color-scheme]"
_UNREAD_CSS = re.compile(r"@import|@supports|@container|:root|color-scheme|\\")
_EMPHASIS = ("b", "i", "u", "em", "strong", "br", "span")


class Colours:
    def __init__(self, page: LexborHTMLParser, styles: Mapping[int, dict[str, str]]) -> None:
        """`styles` are by each element's `mem_id`."""
        self._styles = styles
        self._has_scripts = page.css_first("script") is not None
        sheets = [sheet.text() for sheet in page.css("style")]
        self._has_sheet = bool(sheets)
        # Any element may then have a background that is not known here.
        self._has_other_styles = page.css_first(_OTHER_STYLES) is not None or any(
            map(_UNREAD_CSS.search, sheets)
        )

    def hide(self, node: LexborNode, style: dict[str, str]) -> bool:
        if style.get("opacity") == "0":
            # Many pages fade their text in.
            return not (self._has_scripts or self._has_other_styles or "animation" in style)
        ink = style.get("color") or (node.tag == "font" and node.attrs.get("color"))
        if not ink or "text-shadow" in style or not _is_one_colour(node):
            return False
        paper = self._paper(node)
        return bool(paper) and (ink == "transparent" or blends(_hex(ink), paper))

    def _paper(self, node: LexborNode | None) -> str:
        while node is not None and node.is_element_node:
            style = self._styles.get(node.mem_id, {})
            if style.get("background-image", "none") != "none" or "background" in node.attrs:
                return ""
            stated = style.get("background") or node.attrs.get("bgcolor") or "none"
            if stated not in _CLEAR:
                return _hex(stated)
            # Something may lie under it, or the site that shows it may give it a colour.
            is_named = "class" in node.attrs or "id" in node.attrs
            if "position" in style or self._has_other_styles or (is_named and not self._has_sheet):
                return ""
            node = node.parent
        return WHITE


def _is_one_colour(node: LexborNode) -> bool:
    return all(
        child.tag in _EMPHASIS and not child.attributes and _is_one_colour(child) for child in node.iter()
    )


def _hex(stated: str) -> str:
    colour = parse_color(stated)
    is_opaque = isinstance(colour, RGBA) and colour.alpha == 1
    return bytes(round(255 * min(max(shade, 0), 1)) for shade in colour[:3]).hex() if is_opaque else ""
