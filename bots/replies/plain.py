"""Paragraphs as plain text, for a terminal and for notifications."""

from collections.abc import Callable, Sequence

from bots.replies.paragraphs import Paragraph, TextRun, web_address


def plain_text(paragraphs: Sequence[Paragraph], in_bold: Callable[[str], str] = str) -> str:
    return joined(paragraphs, lambda paragraph: _plain(paragraph, in_bold))


def joined(paragraphs: Sequence[Paragraph], render: Callable[[Paragraph], str]) -> str:
    """Rendered paragraphs with their list marks and quote marks, and blank lines between them."""
    pieces, in_quote = [], False
    for paragraph in paragraphs:
        text = render(paragraph)
        if paragraph.kind == "item":
            indent = "  " * paragraph.depth
            mark = "- " if paragraph.number is None else f"{paragraph.number}. "
            text = indent + mark + text.replace("\n", f"\n{indent}  ")
        if paragraph.quoted:
            text = "> " + text.replace("\n", "\n> ")
        # A blank line without the mark would break the quote's bar in two.
        blank = "> " if in_quote and paragraph.in_same_quote else ""
        pieces += ["\n" if paragraph.attached else f"\n{blank}\n", text]
        in_quote = paragraph.quoted
    return "".join(pieces[1:])


def _plain(paragraph: Paragraph, in_bold: Callable[[str], str]) -> str:
    text = "".join(
        in_bold(_with_address(span)) if span.bold else _with_address(span) for span in paragraph.spans
    )
    return f"    {text}" if paragraph.kind == "note" and paragraph.attached else text


def _with_address(span: TextRun) -> str:
    if not span.url or span.url == web_address(span.text):
        return span.text
    # Where a host's name stands for a long address, the address alone says both.
    is_host = span.url.split("/")[2].removeprefix("www.") == span.text
    return span.url if is_host else f"{span.text} ({span.url})"
