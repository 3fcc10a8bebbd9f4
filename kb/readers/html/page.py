"""Web pages: the content, without the navigation and scripts around it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from core.errors import UnreadableFileError
from core.language.text import one_line
from kb.readers.blocks import Block, Reading
from kb.readers.html.appearance import apply_styles, comments, is_links, remove, show_as_seen, text_length
from kb.readers.html.blocks import node_blocks
from kb.readers.metadata import published_on
from kb.readers.omissions import Omissions

_NEVER_CONTENT = (
    "script, style, noscript, template, nav, dialog, [role=navigation], [role=search], [role=banner], "
    "[role=contentinfo], .headerlink, .hash-link, .mw-editsection, .linenos, .sr-only, .visually-hidden, "
    ".skip-link, .katex-html, "
    # The button that opens a folded part is its title, such as a question in an FAQ.
    "button:not([aria-expanded], [aria-controls], [class*=accordion], [class*=collaps], [class*=faq], dt > *)"
)
# These names usually mark furniture, but some sites give them to a wrapper around everything.
_USUALLY_FURNITURE = ", ".join(
    f".{name}, div#{name}, ul#{name}"
    for name in ("nav", "navbar", "navigation", "breadcrumb", "breadcrumbs", "sphinxsidebar", "cookie-banner")
)
_MAYBE_FURNITURE = "header, footer, aside, .sidebar, #sidebar, .menu, #menu, .toc, #toc, .footer, #footer"
# All that a page shows while it waits for its scripts.
_PLACEHOLDER = re.compile(
    r"(?:(?:loading|redirecting|please wait|just a moment)[\s.…]*)*"
    r"|.{0,80}\b(?:enable javascript|javascript (?:is required|enabled))\b.{0,80}",
    re.IGNORECASE,
)
# Most comments in a page are its builder's signposts. One with a sentence, a figure or content is not.
_WITHDRAWN_CONTENT = re.compile(r"\w[.!?]\s*$|\s[$€£]?\d+\b|<(?:p|li|td|h\d)\b[^<>]*>\s*\w")
_FONT_TAG = re.compile(r"</?font\b[^<>]*>", re.IGNORECASE)
_TELLING_FONT = re.compile("hidden|display|line-through", re.IGNORECASE)
_COLOURED_WORDS = re.compile(r"<font\b(?=[^<>]*color)[^<>]*>[^<]*</font", re.IGNORECASE)
_SELF_CLOSED = re.compile(r"<(a|div|iframe|p|script|span|style|textarea|title)(\s[^<>]*)?/>", re.IGNORECASE)


def read_html(text: str) -> Reading:
    page = parse_page(text)
    has_scripts = page.css_first("script") is not None
    title = one_line(node.text()) if (node := page.css_first("head > title")) else ""
    published = published_on(page)  # before the scripts and headers are taken out
    omissions = Omissions()
    blocks = _content_blocks(page, omissions)
    if has_scripts and _PLACEHOLDER.fullmatch(" ".join(block.text for block in blocks)):
        raise UnreadableFileError("The page is empty until its scripts run; print it to PDF from a browser.")
    if title and blocks and not any(block.level == 1 for block in blocks):
        blocks.insert(0, Block("heading", title, level=1))
    return Reading(blocks, warnings=omissions.warnings(), published_on=published)


def parse_page(text: str) -> LexborHTMLParser:
    # XHTML may close any element on the spot. To an HTML parser, <title/> swallows the rest of the page.
    closed = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
    return LexborHTMLParser(_without_plain_fonts(closed))


def _without_plain_fonts(text: str) -> str:
    """Old pages open a <font> on each line and close none, which nests them hundreds deep."""
    kept: list[bool] = []  # for each that is open

    def replacement(tag: re.Match[str]) -> str:
        if tag[0].startswith("</"):
            return tag[0] if kept and kept.pop() else ""
        kept.append(bool(_TELLING_FONT.search(tag[0]) or _COLOURED_WORDS.match(text, tag.start())))
        return tag[0] if kept[-1] else ""

    return _FONT_TAG.sub(replacement, text)


def _content_blocks(page: LexborHTMLParser, omissions: Omissions) -> list[Block]:
    if page.body is None:
        return []
    apply_styles(page)
    remove(page.body.css(_NEVER_CONTENT))
    mains = page.css("main, [role=main]")
    # Some layouts keep only a banner in their main element, and the article beside it.
    longest_article = max(map(text_length, page.css("article")), default=0)
    root = mains[0] if len(mains) == 1 and text_length(mains[0]) >= max(1, longest_article) else page.body
    half = text_length(root) / 2
    remove([node for node in root.css(_USUALLY_FURNITURE) if text_length(node) < half or is_links(node)])
    remove([node for node in root.css(_MAYBE_FURNITURE) if _is_furniture(node, half)])
    remove([node for node in comments(root) if not _WITHDRAWN_CONTENT.search(node.comment_content or "")])
    blocks = node_blocks(root, omissions)
    # Some layouts put the page's own heading above its main element.
    if not any(block.level == 1 for block in blocks):
        show_as_seen(page.body, Omissions())
        if (title := page.css_first("h1")) is not None and text_length(title):
            blocks.insert(0, Block("heading", one_line(title.text()), level=1, anchor=title.id))
    return blocks


def _is_furniture(node: LexborNode, half: float) -> bool:
    if node.tag in ("body", "main", "section") or node.css_first("h1") is not None:
        return False
    ancestor = node.parent
    while ancestor is not None and ancestor.tag not in ("article", "main", "section", "blockquote"):
        ancestor = ancestor.parent
    if node.tag == "footer" and ancestor is None and text_length(node) < half:
        return True
    return is_links(node) and not (node.tag == "header" and node.css_first("h2, h3"))
