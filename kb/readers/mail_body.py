"""An e-mail's text. What it quotes gets a heading, so that it is not cited as the sender's own words."""

import re
from dataclasses import replace
from itertools import groupby

from selectolax.lexbor import LexborHTMLParser, LexborNode

from kb.readers.blocks import Block, Reading
from kb.readers.html.blocks import node_blocks
from kb.readers.html.page import parse_page
from kb.readers.omissions import Omissions
from kb.readers.plain_text import text_blocks

_QUOTED = "Quoted earlier message"
_REPLY = "Reply"

_QUOTE_MARKS = re.compile(r"(?:> ?)+")
# Outlook marks no lines. All that follows its rule is the earlier message.
_OUTLOOK_RULE = re.compile(r"^(?:-{5} ?\w[\w ]{0,40}-{5}|_{20,})\n+(?=\w{2,10} ?: )", re.MULTILINE)
_QUOTE = "blockquote[type=cite], blockquote.gmail_quote, .yahoo_quoted"
_OUTLOOK_HEAD = '[id$=divRplyFwdMsg], div[style^="border:none;border-top:solid #"]'


def read_text_body(text: str) -> Reading:
    own, *earlier = _OUTLOOK_RULE.split(text)
    blocks: list[Block] = []
    for is_quoted, lines in groupby(own.split("\n"), key=lambda line: line.startswith(">")):
        if found := _paragraphs("\n".join(_unquoted(line) for line in lines)):
            if is_quoted or blocks:
                blocks.append(Block("heading", _QUOTED if is_quoted else _REPLY, level=1))
            blocks += found
    for message in earlier:
        blocks += [Block("heading", _QUOTED, level=1), *_paragraphs(message)]
    return Reading(blocks)


def read_html_body(text: str) -> Reading:
    """Unlike a web page it has no navigation to take out, and its footer may hold the sender's number."""
    page = parse_page(text)
    if page.body is None:
        return Reading([])
    for quote in page.css(_QUOTE):
        quote.insert_before(_heading(_QUOTED))
        if not _is_within_quote(quote):
            quote.insert_after(_heading(_REPLY))
    for head in page.css(_OUTLOOK_HEAD):
        head.insert_before(_heading(_QUOTED))
    omissions = Omissions()
    blocks = node_blocks(page.body, omissions)
    if blocks and blocks[-1].kind == "heading" and blocks[-1].text == _REPLY:
        blocks.pop()
    # The body's own headings go under those two.
    blocks = [
        replace(block, level=block.level + 1)
        if block.level and block.text not in (_QUOTED, _REPLY)
        else block
        for block in blocks
    ]
    return Reading(blocks, warnings=omissions.warnings())


def _unquoted(line: str) -> str:
    marks = _QUOTE_MARKS.match(line)
    return line[marks.end() :] if marks else line


def _paragraphs(text: str) -> list[Block]:
    # A short line of an e-mail is a greeting or a name far more often than a heading.
    return [Block("text", block.text) for block in text_blocks(text)]


def _heading(text: str) -> LexborNode:
    return LexborHTMLParser(f"<h1>{text}</h1>").css("h1")[0]


def _is_within_quote(node: LexborNode) -> bool:
    ancestor = node.parent
    while ancestor is not None and ancestor.tag != "blockquote":
        if "yahoo_quoted" in (ancestor.attributes.get("class") or ""):
            return True
        ancestor = ancestor.parent
    return ancestor is not None
