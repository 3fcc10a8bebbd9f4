"""Word documents, which mammoth renders as HTML."""

from dataclasses import replace
from io import BytesIO
from typing import Any

import mammoth
from selectolax.lexbor import LexborHTMLParser

from kb.readers.blocks import Reading
from kb.readers.html_blocks import fragment_blocks

# The title stands above Heading 1. A table of contents only repeats the headings.
_STYLE_MAP = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        *(f"p[style-name='Heading {level}'] => h{min(level + 1, 6)}:fresh" for level in range(1, 10)),
        *(f"p[style-name='toc {level}'] => !" for level in range(1, 10)),
        "p[style-name^='List Bullet'] => ul > li:fresh",
        "p[style-name='Code'] => pre:separator('\\n')",
        "p[style-name='Source Code'] => pre:separator('\\n')",
        "p[style-name='HTML Preformatted'] => pre:separator('\\n')",
    ]
)
_MAX_HEADING_CHARS = 80


def read_docx(data: bytes) -> Reading:
    result = mammoth.convert_to_html(
        BytesIO(data), style_map=_STYLE_MAP, include_embedded_style_map=False, convert_image=_description
    )
    page = LexborHTMLParser(result.value)
    _move_notes_to_their_paragraphs(page)
    if not page.css_first("h2, h3, h4, h5, h6"):
        _promote_bold_lines(page)
    # A bookmark in a Word file is not something that a link can lead to.
    blocks = [replace(block, anchor=None) for block in fragment_blocks(page.html or "")]
    if any("oMath" in message.message for message in result.messages):
        return Reading(blocks, warnings=("Equations were left out; add the file as a PDF to include them.",))
    return Reading(blocks)


def _description(image: Any) -> list[object]:
    return [mammoth.html.element("img", {"alt": image.alt_text or ""})]


def _move_notes_to_their_paragraphs(page: LexborHTMLParser) -> None:
    """Left at the end, a footnote would be cited under the last heading."""
    notes = {f"#{note.id}": note for note in page.css("li[id^=footnote-], li[id^=endnote-]")}
    for reference in reversed(page.css("a[id*=note-ref-]")):
        paragraph = reference
        while paragraph.parent is not None and paragraph.parent.tag != "body":
            paragraph = paragraph.parent
        if (note := notes.pop(reference.attrs.get("href") or "", None)) is not None:
            text = f"{reference.text()} {note.text().rstrip(' ↑').strip()}"
            moved = page.create_node("p")
            moved.insert_child(text)
            paragraph.insert_after(moved)
            note.decompose()


def _promote_bold_lines(page: LexborHTMLParser) -> None:
    """Many people make a heading by pressing Bold."""
    for paragraph in page.css("body > p"):
        text = paragraph.text().strip()
        is_bold = text == "".join(part.text() for part in paragraph.css("strong")).strip()
        if (
            text
            and is_bold
            and len(text) <= _MAX_HEADING_CHARS
            and text[-1] not in ".,;!"
            and ": " not in text
        ):
            heading = page.create_node("h2")
            heading.insert_child(text)
            paragraph.replace_with(heading)
