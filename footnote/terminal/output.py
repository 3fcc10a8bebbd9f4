"""Results as a person reads them in a terminal."""

from collections.abc import Sequence
from functools import partial

import click

from bots.replies.excerpts import excerpt_line
from bots.replies.layout import lay_out
from bots.replies.paragraphs import Paragraph
from bots.replies.plain import plain_text
from bots.replies.sources import whereabouts
from core.language.text import counted
from core.outcomes import Reply
from core.schemas import Citation, Document, QueryResponse


def document_line(document: Document) -> str:
    detail = counted(document.chunks_count, "passage") if document.status == "indexed" else document.error
    return f"{document.status:<10} {document.filename}" + (f": {detail}" if detail else "")


def answer_text(response: QueryResponse) -> str:
    return terminal_text(lay_out(Reply(response=response)))


def terminal_text(paragraphs: Sequence[Paragraph]) -> str:
    """For `click.echo`, which takes the bold off again where the output is no terminal."""
    return plain_text(paragraphs, partial(click.style, bold=True))


def passage_text(rank: int, citation: Citation) -> str:
    heading = f"{rank}. {citation.source_document}{whereabouts(citation)} ({citation.relevance_score:.2f})"
    return f"{heading}\n   {excerpt_line(citation, 240)}"
