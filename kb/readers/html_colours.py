"""Text that a web page's colours make invisible."""

from collections.abc import Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode
from tinycss2.color3 import RGBA, parse_color

from kb.readers.colours import WHITE, blends

_CLEAR = ("none", "transparent", "inherit", "initial", "unset")
_EMPHASIS = ("b", "i", "u", "em", "strong", "br", "span")


class Colours:
    def __init__(self, page: LexborHTMLParser, styles: Mapping[int, dict[str, str]]) -> None:
        """`styles` are by each element's `mem_id`."""
        self._styles = styles
        self._has_scripts = page.css_first("script") is not None
        has_imports = any("@import" in sheet.text() or ":root" in sheet.text() for sheet in page.css("style"))
        # Any element may then have a background that is not known here.
        self._has_other_styles = (
            has_imports or page.css_first("link[rel~=stylesheet], script[src]") is not None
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

    def _paper(self, start: LexborNode) -> str:
        node: LexborNode | None = start
        while node is not None and node.is_element_node:
            style = self._styles.get(node.mem_id, {})
            if style.get("background-image", "none") != "none" or "background" in node.attrs:
                return ""
            stated = style.get("background") or node.attrs.get("bgcolor") or "none"
            if stated not in _CLEAR:
                return _hex(stated)
            # Something may lie under it, or give it a colour.
            if "position" in style or (
                self._has_other_styles and (node is not start or "class" in node.attrs)
            ):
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
