"""Paragraphs as plain text, for a terminal and for notifications."""

from collections.abc import Callable, Sequence

from bots.replies.paragraphs import Paragraph, web_address


def plain_text(paragraphs: Sequence[Paragraph]) -> str:
    return joined(paragraphs, _plain)


def joined(paragraphs: Sequence[Paragraph], render: Callable[[Paragraph], str]) -> str:
    """Rendered paragraphs with their list marks and quote marks, and blank lines between them."""
    pieces = []
    for paragraph in paragraphs:
        text = render(paragraph)
        if paragraph.kind == "item":
            indent = "  " * paragraph.depth
            mark = "- " if paragraph.number is None else f"{paragraph.number}. "
            text = indent + mark + text.replace("\n", f"\n{indent}  ")
        if paragraph.quoted:
            text = "> " + text.replace("\n", "\n> ")
        pieces += ["\n" if paragraph.attached else "\n\n", text]
    return "".join(pieces[1:])


def _plain(paragraph: Paragraph) -> str:
    text = "".join(
        f"{span.text} ({span.url})" if span.url and span.url != web_address(span.text) else span.text
        for span in paragraph.spans
    )
    return f"    {text}" if paragraph.kind == "note" and paragraph.attached else text
