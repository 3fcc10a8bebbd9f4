"""Blocks from an HTML tree. Every format that a library can render as HTML comes through here."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from core.language.text import one_line
from kb.readers.blocks import Block
from kb.readers.html.appearance import TICKED, UNTICKED, apply_styles, show_as_seen
from kb.readers.html.lists import item_markers
from kb.readers.html.tables import html_table_blocks, is_layout
from kb.readers.omissions import Omissions

HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_UNSEEN = {"head", "title"}
_BREAKING = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "main"),
    *("nav", "ol", "p", "section", "summary", "table", "td", "th", "tr", "ul", "li", "pre", *HEADING_LEVELS),
}
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_PERMALINK_MARKS = "#¶§🔗\u200b\uf0c1 \n"


def fragment_blocks(html: str, omissions: Omissions | None = None) -> list[Block]:
    body = LexborHTMLParser(html).body
    return node_blocks(body, omissions) if body else []


def node_blocks(root: LexborNode, omissions: Omissions | None = None) -> list[Block]:
    """What is hidden or struck out is taken out of the tree, and counted. Call it once for a page."""
    apply_styles(root.parser)
    show_as_seen(root, omissions or Omissions())
    return _blocks(root)


def _blocks(root: LexborNode) -> list[Block]:
    writer = _Writer()
    writer.write_children(root)
    writer.end_paragraph()
    return writer.blocks


@dataclass
class _Writer:
    blocks: list[Block] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)
    list_marker: str = ""

    def end_paragraph(self) -> None:
        lines = [line for raw in "".join(self.pending).split("\n") if (line := one_line(raw))]
        self.pending.clear()
        if lines in ([TICKED], [UNTICKED]) and self.list_marker:
            # The box stands beside a paragraph of its item.
            self.list_marker += f"{lines[0]} "
        elif lines:
            self.blocks.append(Block("text", self.list_marker + "\n".join(lines)))
            self.list_marker = ""

    def write_children(self, parent: LexborNode) -> None:
        markers = item_markers(parent)
        for node in parent.iter(include_text=True):
            if node.tag == "li":
                self.end_paragraph()
                self.list_marker = next(markers)
                self.write(node)
                self.list_marker = ""
            else:
                self.write(node)

    def write(self, node: LexborNode) -> None:
        if node.is_text_node:
            self.pending.append((node.text_content or "").replace("\n", " ").replace("\xad", ""))
        elif not node.is_element_node or node.tag in _UNSEEN:
            return
        elif node.tag in _BREAKING:
            self.end_paragraph()
            self._write_block(node)
            self.end_paragraph()
        else:
            self._write_inline(node)

    def _write_block(self, node: LexborNode) -> None:
        if node.tag in HEADING_LEVELS:
            if text := _flat_text(node, links=False):
                if self.list_marker[:1].isalnum():
                    text, self.list_marker = self.list_marker + text, ""
                self.blocks.append(Block("heading", text, None, HEADING_LEVELS[node.tag], _anchor(node)))
        elif node.tag == "pre":
            for line_break in node.css("br"):
                line_break.replace_with("\n")
            self.blocks.append(Block("code", node.text().rstrip().lstrip("\n")))
        elif node.tag == "table" and not is_layout(node):
            self.blocks.extend(html_table_blocks(node, _flat_text))
        else:
            self.write_children(node)

    def _write_inline(self, node: LexborNode) -> None:
        if node.tag == "br":
            self.pending.append("\n")
        elif node.tag == "img":
            if description := one_line(node.attrs.get("alt") or ""):
                self.pending.append(f" {description} ")
        elif _is_inline_code(node):
            if code := one_line(node.text()):
                self.pending.append(f"`{code}`")
        elif node.tag in ("button", "label"):
            self.pending.append(" ")
            self.write_children(node)
            self.pending.append(" ")
        elif node.tag == "a":
            self._write_link(node)
        else:
            self.write_children(node)

    def _write_link(self, node: LexborNode) -> None:
        target, label = (node.attrs.get("href") or "").strip(), node.text().strip()
        if "#" in target and label and not label.strip(_PERMALINK_MARKS):
            return
        self.write_children(node)
        if label and _WEB_ADDRESS.match(target) and label.rstrip("/") != target.rstrip("/"):
            self.pending.append(f" ({target})")


def _is_inline_code(node: LexborNode) -> bool:
    is_literal = node.tag == "span" and node.attrs.get("class") == "docutils literal"
    return is_literal or (node.tag in ("code", "tt") and not node.css_first("pre"))


def _flat_text(node: LexborNode, *, links: bool = True) -> str:
    if not links:
        for link in node.css("a[href^=http]"):
            link.attrs["href"] = "#"
    return one_line(" ".join(block.text for block in _blocks(node)))


def _anchor(heading: LexborNode) -> str | None:
    """Sites put the id on the heading, inside it, on an empty element before it, or on its section."""
    candidates = [heading, *heading.css("a[name], a[id], span[id]")]
    before = heading.prev
    while before is not None and not before.is_element_node and not (before.text_content or "").strip():
        before = before.prev
    if before is None or (before.is_element_node and not before.text().strip()):
        if before is not None and before.tag == "a":
            candidates.append(before)
        if heading.parent is not None and heading.parent.tag in ("section", "div", "article"):
            candidates.append(heading.parent)
    return next(
        (name for node in candidates if (name := node.attrs.get("id") or node.attrs.get("name"))), None
    )
