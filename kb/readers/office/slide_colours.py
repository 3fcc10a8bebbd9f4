"""The colours of a PowerPoint slide, as far as they show that text can't be seen."""

from collections.abc import Sequence

from kb.readers.colours import WHITE, hex_colour
from kb.readers.office.drawing_text import A
from kb.readers.office.package import Element, attributes, local_name

_FILLS = [A + name for name in ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")]


class Palette:
    def __init__(self, pages: Sequence[Element], theme: Element) -> None:
        """`pages` are the slide, its layout and its master."""
        self._pages, self._theme = pages, theme
        maps = (found for page in pages for found in page.iter("{*}overrideClrMapping", "{*}clrMap"))
        self._names = attributes(next(maps, None))

    def colour(self, fill: Element) -> str:
        """Not known for one that is lightened, darkened or partly clear."""
        stated = next(iter(fill), None)
        if stated is None or len(stated):
            return ""
        if local_name(stated) == "schemeClr":
            name = self._names.get(stated.get("val"), stated.get("val"))
            scheme = self._theme.iterfind(f"{A}themeElements/{A}clrScheme/*")
            return next((self.colour(each) for each in scheme if local_name(each) == name), "")
        return hex_colour(stated.get("lastClr") or stated.get("val"))

    def background(self) -> str:
        for stated in (found for page in self._pages for found in page.iterfind("{*}cSld/{*}bg/*")):
            if local_name(stated) == "bgPr":
                return self._solid(next(stated.iterchildren(*_FILLS), None))
            first = self._theme.find(f".//{A}bgFillStyleLst/*")
            is_plain = stated.get("idx") == "1001" and self._is_plain(first)
            return self.colour(stated) if is_plain else ""
        return WHITE

    def of_shape(self, shapes: Sequence[Element]) -> str | None:
        """Given a shape and those that it takes its look from. None if it is clear."""
        for shape in shapes:
            if local_name(shape) != "sp":
                return None if local_name(shape) == "cxnSp" else ""
            fills = (fill for own in shape.iterfind("{*}spPr") for fill in own.iterchildren(*_FILLS))
            if (fill := next(fills, None)) is not None:
                return None if local_name(fill) == "noFill" else self._solid(fill)
            if attributes(shape.find(f"{{*}}style/{A}fillRef")).get("idx", "0") != "0":
                return ""
        return None

    def _solid(self, fill: Element) -> str:
        return self.colour(fill) if self._is_plain(fill) else ""

    @staticmethod
    def _is_plain(fill: Element) -> bool:
        return fill is not None and local_name(fill) == "solidFill" and fill.find("*/*") is None
