"""OpenDocument text (ODT)."""

from collections.abc import Iterator

from kb.readers.blocks import Reading
from kb.readers.colours import WHITE
from kb.readers.errors import corrupt
from kb.readers.office.flow import document_blocks
from kb.readers.office.lines import Look
from kb.readers.office.open_content import Content, Context
from kb.readers.office.open_styles import Style
from kb.readers.office.package import Element, attributes, local_name


def read_odt(data: bytes) -> Reading:
    content = Content(data)
    body = content.root.find("{*}body/{*}text")
    if body is None:
        raise corrupt("ODT")
    items = content.items(body, Context(Look(paper=_page_colour(content))))
    warnings = content.omissions.warnings()  # Nobody misses the logo in a header.
    margins = [item for margin in _margins(content) for item in content.items(margin, Context())]
    return Reading(document_blocks(items, margins), warnings=warnings)


def _margins(content: Content) -> Iterator[Element]:
    """The headers and footers of the kinds of page that the text uses."""
    pages = {attributes(page).get("name"): page for page in content.shared.iter("{*}master-page")}
    stated = map(attributes, content.root.iter("{*}p", "{*}h", "{*}table"))
    names = {each.get("style-name") for each in stated}
    styles = (content.styles.style(family, name) for name in names for family in ("paragraph", "table"))
    used = {"Standard", *(style.settings.get("master-page-name") for style in styles)}
    used |= {attributes(pages.get(name)).get("next-style-name") for name in used}
    for margin in (child for name, page in pages.items() if name in used for child in page):
        is_shown = attributes(margin).get("display") != "false"
        if is_shown and local_name(margin).startswith(("header", "footer")):
            yield margin


def _page_colour(content: Content) -> str:
    """Not known if any page is coloured, or if a picture or a shape lies behind the text anywhere."""
    for root in (content.shared, content.root):
        for element in root.iter("{*}page-layout-properties", "{*}background-image"):
            stated = attributes(element)
            if "href" in stated or Style(settings=stated).paper(WHITE) != WHITE:
                return ""
        for shape in root.iterfind(".//*[@{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}z-index]"):
            settings = content.styles.style("graphic", attributes(shape).get("style-name")).settings
            if settings.get("run-through") == "background":
                return ""
    return WHITE
