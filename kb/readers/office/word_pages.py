"""What is on a Word file's pages besides its text: their colour, headers and footers."""

from collections.abc import Iterator

from kb.readers.colours import WHITE
from kb.readers.office.drawing_text import ON, R
from kb.readers.office.package import Element
from kb.readers.office.word_styles import W, is_on


def margin_ids(root: Element, settings: Element) -> Iterator[str]:
    """Of the headers and footers. Word keeps those for first and even pages after they are switched off."""
    for section in root.iterfind(f".//{W}sectPr"):
        is_shown = {"first": is_on(section, "titlePg"), "even": is_on(settings, "evenAndOddHeaders")}
        for reference in section.iterchildren(f"{W}headerReference", f"{W}footerReference"):
            if is_shown.get(reference.get(f"{W}type"), True):
                yield reference.get(f"{R}id")


def page_colour(*parts: Element) -> str:
    """Not known if the pages are coloured, or if a picture or a shape lies behind the text anywhere."""
    for element in (e for part in parts for e in part.iter("{*}anchor", f"{W}background", f"{W}pict")):
        if element.tag == f"{W}background":
            is_behind = element.get(f"{W}color", WHITE).lower() != WHITE or len(element) > 0
        else:
            is_behind = element.get("behindDoc") in ON or any(
                "z-index:-" in shape.get("style", "") for shape in element
            )
        if is_behind:
            return ""
    return WHITE
