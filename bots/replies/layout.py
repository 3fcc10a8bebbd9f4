"""The content of a reply: the answer, its numbered sources, and a quiet line where one helps."""

from bots.replies.markdown import paragraphs
from bots.replies.paragraphs import Paragraph, Span, bold, line, note, web_address
from bots.replies.uploads import upload_status
from core.jobs import Hint, Job, Notice, Question, Reply
from core.schemas import Citation
from core.text import one_line, shorten

EXCERPT_CHARS = 140
NAME_CHARS = 120
ECHO_CHARS = 500

HINTS: dict[Hint, str] = {
    "empty": "This knowledge base has no documents yet. An admin can add some with /kb upload.",
    "afresh": "The earlier conversation had ended, so I took this as a new question.",
    "language": "This knowledge base is searched in English; an admin can run /kb language multi.",
    "budget": "Today's budget for written answers is used up, so this is quoted from the sources.",
}
DEGRADED = "A service that I use is down, so this answer may be rougher than usual."


def lay_out(reply: Reply | Notice) -> list[Paragraph]:
    if isinstance(reply, Notice):
        lines = [line(text, attached=True) for text in reply.lines]
        return lines + upload_status(reply.files, reply.audience)
    response = reply.response
    if response.error:
        return [line(f"⚠️ {response.error}")]
    laid_out = paragraphs(response.answer or "")
    if response.citations:
        laid_out.append(line(bold("Sources" if response.citations[1:] else "Source")))
    for number, citation in enumerate(response.citations, 1):
        laid_out += _source(number, citation)
    notes = [HINTS[hint] for hint in reply.hints] + [DEGRADED] * response.degraded_mode
    return laid_out + [note(text) for text in notes]


def echo(job: Job) -> list[Paragraph]:
    """The question of a command, which nobody can see unless the bot repeats it."""
    if not (
        isinstance(job.request, Question) and job.request.text and job.place.route in ("command", "private")
    ):
        return []
    asker = f"{job.place.user_name} asked: " if job.place.route == "command" and job.place.user_name else ""
    laid_out = [line(asker, bold(shorten(job.request.text, ECHO_CHARS)))]
    if job.request.selected_text:
        laid_out.append(
            note(f"About: “{shorten(one_line(job.request.selected_text), EXCERPT_CHARS)}”", attached=True)
        )
    return laid_out


def whereabouts(citation: Citation) -> str:
    """What follows a document's name: " › Late work, page 3"."""
    section = (
        f" › {shorten(one_line(citation.section_heading), NAME_CHARS)}" if citation.section_heading else ""
    )
    return section + (f", page {citation.page}" if citation.page else "")


def _source(number: int, citation: Citation) -> list[Paragraph]:
    name = Span(shorten(citation.source_document, NAME_CHARS), url=web_address(citation.url))
    heading = line(f"[{number}] ", name, whereabouts(citation), attached=True)
    prose = " ".join(text for text in citation.excerpt.split("\n") if not text.startswith("```"))
    excerpt = shorten(one_line(prose), EXCERPT_CHARS)
    return [heading, note(f"“{excerpt}”", attached=True)] if excerpt else [heading]
