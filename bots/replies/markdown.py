"""Markdown as paragraphs."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bots.replies.paragraphs import Paragraph, TextRun, web_address, with_links

# "reference" is off so that a line such as "[1]: notes.pdf" can't turn the markers into links.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("reference")


def paragraphs(markdown: str) -> list[Paragraph]:
    try:
        return [p for p in _blocks(SyntaxTreeNode(_PARSER.parse(markdown)), depth=0) if p.text.strip()]
    except RecursionError:  # Hundreds of asterisks on each side of a word are as many levels of emphasis.
        return [Paragraph((TextRun(markdown),))]


def spans(markdown: str) -> list[TextRun]:
    """Of a part of a line, whose spaces at either end are kept."""
    return list(_spans(SyntaxTreeNode(_PARSER.parseInline(markdown)), TextRun("")))


def _blocks(parent: SyntaxTreeNode, depth: int) -> Iterator[Paragraph]:
    for node in parent.children:
        match node.type:
            case "paragraph" | "heading":
                yield Paragraph(tuple(_spans(node, TextRun("", bold=node.type == "heading"))))
            case "fence" | "code_block":
                language = node.info.strip() if node.info.strip().isalnum() else ""
                yield Paragraph((TextRun(node.content.rstrip("\n")),), "code", language=language[:20])
            case "blockquote":
                for order, paragraph in enumerate(_blocks(node, depth)):
                    yield replace(paragraph, quoted=True, in_same_quote=order > 0)
            case "bullet_list" | "ordered_list":
                yield from _items(node, depth)
            case "table":
                yield Paragraph((TextRun(_table(node)),), "code")


def _items(node: SyntaxTreeNode, depth: int) -> Iterator[Paragraph]:
    for position, item in enumerate(node.children):
        number = int(node.attrs.get("start", 1)) + position if node.type == "ordered_list" else None
        for order, paragraph in enumerate(_blocks(item, depth + 1)):
            if order == 0 and paragraph.kind == "text":
                paragraph = replace(paragraph, kind="item", depth=depth, number=number)
            yield replace(paragraph, attached=True)


def _spans(parent: SyntaxTreeNode, style: TextRun) -> Iterator[TextRun]:
    for node in parent.children:
        match node.type:
            case "text":
                yield from with_links(replace(style, text=node.content))
            case "softbreak" | "hardbreak":
                yield TextRun("\n")
            case "code_inline":
                yield replace(style, text=node.content, code=True)
            case "link" | "image":
                target = str(node.attrs.get("href") or node.attrs.get("src"))
                yield from _spans(node, replace(style, url=web_address(target)))
            case "strong":
                yield from _spans(node, replace(style, bold=True))
            case "em":
                yield from _spans(node, replace(style, italic=True))
            case "s":
                yield from _spans(node, replace(style, strike=True))
            case _:
                yield from _spans(node, style)


def _table(table: SyntaxTreeNode) -> str:
    """Aligned columns for a code block, since neither platform renders a Markdown table."""
    rows = [
        ["".join(span.text for span in _spans(cell, TextRun(""))) for cell in row.children]
        for section in table.children
        for row in section.children
    ]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    )


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.category(char) == "Mn" else 2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
    )
