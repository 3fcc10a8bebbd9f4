"""Markdown and MDX, rendered as a site would render them and then read as HTML."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from kb.readers.anchors import with_slugs
from kb.readers.blocks import Block, Reading
from kb.readers.html.blocks import fragment_blocks
from kb.readers.markdown.extras import extras, with_notes_in_place
from kb.readers.markdown.site_syntax import without_site_syntax
from kb.readers.omissions import Omissions, is_remark
from kb.readers.wrapping import separators
from kb.readers.yaml_data import Data, MalformedYamlError, load_yaml

# Cut off before parsing, so that its YAML is not rewritten as a site's syntax, and prose can be put back.
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_EXPLICIT_ID = re.compile(r" ?\{:? ?#([^\s{}]+) ?\}$")
_TAG_NAME = re.compile(r"</?([A-Za-z][\w-]*)")
# Anything else in angle brackets, such as <your-name>, is a placeholder that the reader should see.
_INLINE_TAGS = {
    *("a", "abbr", "b", "br", "center", "cite", "code", "details", "div", "em", "font", "i", "img"),
    *("ins", "kbd", "li", "mark", "ol", "p", "pre", "q", "samp", "small", "span", "strong"),
    *("summary", "table", "tbody", "td", "th", "thead", "tr", "tt", "u", "ul", "var", "wbr"),
}
# Front matter that tells a site generator what to do, and tells a reader nothing.
_SITE_SETTING = re.compile(
    r"id|title|slug|layout|permalink|weight|draft|image|template|toc|hide|.*sidebar.*"
    r"|(?:hide|toc|nav|pagination|custom|redirect)[_-].*"
)

# A definition that nothing refers to is the usual way to write a comment that even the HTML lacks.
_COMMENT_TARGETS = ("#", "")

_OPTIONS = {"maxNesting": 100, "tasklists": True, "inline_definitions": True}
_PARSER = MarkdownIt("commonmark", _OPTIONS).enable(["table", "strikethrough"]).use(extras)
# MDX indents the children of components freely, so there an indent does not mean code.
_MDX_PARSER = (
    MarkdownIt("commonmark", _OPTIONS).enable(["table", "strikethrough"]).use(extras).disable("code")
)


def read_markdown(text: str) -> Reading:
    return _read(text, mdx=False)


def read_mdx(text: str) -> Reading:
    return _read(text, mdx=True)


def markdown_blocks(text: str, omissions: Omissions, *, mdx: bool = False) -> list[Block]:
    parser = _MDX_PARSER if mdx else _PARSER
    tokens = with_notes_in_place(parser.parse(without_site_syntax(text, omissions, mdx=mdx)), omissions)
    # These may be closed in a later paragraph.
    closed = {name for name in ("s", "strike") if f"</{name}>" in text}
    for token in tokens:
        if token.children:
            _keep_placeholders(token.children, closed)
            _keep_meant_line_breaks(token.children)
        elif token.type == "html_block" and "\n" not in token.content.strip():
            _keep_placeholder_line(token)
        elif token.type == "definition" and token.meta["url"] in _COMMENT_TARGETS:
            omissions.add("comment", is_remark(token.meta["title"]))
    tokens = [token for token in tokens if token.type != "definition"]
    html = parser.renderer.render(tokens, parser.options, {})
    return [_with_explicit_id(block) for block in fragment_blocks(html, omissions)]


def _read(text: str, *, mdx: bool) -> Reading:
    fields, body = _split_front_matter(text)
    omissions = Omissions()
    blocks = markdown_blocks(body, omissions, mdx=mdx)
    title, chapter_id = fields.get("title"), fields.get("id")
    opens_with_title = bool(blocks) and blocks[0].kind == "heading" and blocks[0].level == 1
    lead = [blocks.pop(0)] if opens_with_title else []
    if isinstance(title, str) and title and not (lead and title in lead[0].text):
        lead.append(Block("text", title) if lead else Block("heading", title, level=1))
    blocks = with_slugs([*lead, *_field_blocks(fields), *blocks])
    chapter_id = chapter_id if isinstance(chapter_id, str) and chapter_id else None
    return Reading(blocks, chapter_id, warnings=omissions.warnings())


def _split_front_matter(text: str) -> tuple[dict[str, Data], str]:
    match = _FRONT_MATTER.match(text)
    if not match:
        return {}, text
    try:
        documents = load_yaml(match[1] or "")
    except MalformedYamlError:
        # The blank line keeps the closing rule from making a heading of it.
        return {}, f"{match[1]}\n{text[match.end() :]}"
    if len(documents) == 1 and isinstance(documents[0], dict):
        return documents[0], text[match.end() :]
    return {}, text


def _field_blocks(fields: dict[str, Data]) -> Iterator[Block]:
    for name, value in fields.items():
        values = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
        if any(values) and not _SITE_SETTING.fullmatch(name):
            yield Block("text", f"{name}: {', '.join(values)}")


def _keep_placeholders(children: list[Token], closed_later: set[str]) -> None:
    closed = closed_later | {
        child.content[2:-1].strip().lower() for child in children if child.content.startswith("</")
    }
    for child in children:
        if child.type == "html_inline" and _is_placeholder(child.content, closed):
            child.type = "text"


def _keep_placeholder_line(token: Token) -> None:
    if re.fullmatch(r"<\w+[-_][\w-]+>", token.content.strip()):
        token.content = f"<p>{escape(token.content)}</p>"


def _is_placeholder(tag: str, closed: set[str]) -> bool:
    name = _TAG_NAME.match(tag)
    if name is None or (name[1].lower() == "input" and "type=" in tag):
        return False
    return name[1].lower() not in _INLINE_TAGS and name[1].lower() not in closed


def _keep_meant_line_breaks(children: list[Token]) -> None:
    breaks = [child for child in children if child.type in ("softbreak", "hardbreak")]
    if not breaks:
        return
    lines = [""]
    for child in children:
        if child.type in ("softbreak", "hardbreak"):
            lines.append("")
        elif child.type == "link_open":
            # The address took up room on the line when it was wrapped.
            lines[-1] += "" if not lines[-1] else "_" * len(str(child.attrs.get("href", "")))
        elif child.type != "html_inline":
            lines[-1] += child.content
    for token, separator in zip(breaks, separators(lines), strict=True):
        if separator == "\n":
            token.type = "hardbreak"
        elif token.type == "softbreak":
            token.type, token.content = "text", separator


def _with_explicit_id(block: Block) -> Block:
    if block.kind == "heading" and (match := _EXPLICIT_ID.search(block.text)):
        return replace(block, text=block.text[: match.start()], anchor=match[1])
    return block
