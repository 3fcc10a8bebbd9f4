"""The content of a reply: the answer, its numbered sources, and a quiet line where one helps."""

from bots.replies.markdown import paragraphs, web_address
from bots.replies.paragraphs import Paragraph, Span, note
from core.jobs import Hint, Reply
from core.schemas import Citation
from core.text import one_line, shorten

EXCERPT_CHARS = 140
NAME_CHARS = 120

HINTS: dict[Hint, str] = {
    "empty": "This knowledge base has no documents yet. Its operator can add some with: footnote add FOLDER",
    "afresh": "The earlier conversation had expired, so I took this as a new question.",
    "language": "This knowledge base is searched in English; an admin can run /kb language multi.",
    "budget": "Today's budget for written answers is used up, so this is quoted from the sources.",
}
DEGRADED = "The chat model is unavailable, so this is quoted from the sources."


def lay_out(reply: Reply) -> list[Paragraph]:
    response = reply.response
    if response.error:
        return [Paragraph((Span(f"⚠️ {response.error}"),))]
    laid_out = paragraphs(response.answer or "")
    if response.citations:
        laid_out.append(Paragraph((Span("Sources" if response.citations[1:] else "Source", bold=True),)))
    for number, citation in enumerate(response.citations, 1):
        laid_out += _source(number, citation)
    notes = [HINTS[hint] for hint in reply.hints] + [DEGRADED] * response.degraded_mode
    return laid_out + [note(text) for text in notes]


def whereabouts(citation: Citation) -> str:
    """What follows a document's name: " › Late work, page 3"."""
    section = (
        f" › {shorten(one_line(citation.section_heading), NAME_CHARS)}" if citation.section_heading else ""
    )
    return section + (f", page {citation.page}" if citation.page else "")


def _source(number: int, citation: Citation) -> list[Paragraph]:
    name = Span(shorten(citation.source_document, NAME_CHARS), url=web_address(citation.url))
    line = Paragraph((Span(f"[{number}] "), name, Span(whereabouts(citation))), attached=True)
    prose = " ".join(text for text in citation.excerpt.split("\n") if not text.startswith("```"))
    excerpt = shorten(one_line(prose), EXCERPT_CHARS)
    return [line, note(f"“{excerpt}”", attached=True)] if excerpt else [line]
