"""The content of a reply: the answer, its sources or places to look, and a quiet line where one helps."""

from bots.replies.buttons import Button, under_answer
from bots.replies.gaps import closed_button, closed_news, gap_buttons, gap_report
from bots.replies.markdown import paragraphs
from bots.replies.paragraphs import Paragraph, TextRun, bold, line, note, with_links
from bots.replies.repeats import LATE_ANSWER
from bots.replies.sources import cited, places_to_look
from bots.replies.study import study_buttons, study_paragraphs
from bots.replies.uploads import upload_buttons, upload_status
from core.jobs import Job, Question
from core.language.text import one_line, shorten
from core.outcomes import Hint, Notice, Reply

ABOUT_CHARS = 140
ECHO_CHARS = 500

HINTS: dict[Hint, str] = {
    "empty": "This knowledge base has no documents yet. An admin can add some with /kb upload.",
    "afresh": "The earlier conversation had ended, so I took this as a new question.",
    "language": "This knowledge base is searched in English; an admin can run /kb language multi.",
    "budget": "Today's budget for written answers is used up, so this is quoted from the sources.",
    "undated": "An admin can add a calendar: an .ics file with /kb upload, or its address with /kb add.",
    "unread": "I answered from your words alone, without the attached file.",
    "partial": "The attached text is long, so I read only the part closest to your question.",
}
DEGRADED = "A service that I use is down, so this answer may be rougher than usual."


def lay_out(reply: Reply | Notice) -> list[Paragraph]:
    if isinstance(reply, Notice):
        if reply.report:
            return gap_report(reply.report)
        lines = [line(*with_links(TextRun(text)), attached=True) for text in reply.lines]
        news = [closed_news(reply.closed)] if reply.closed else []
        lines += study_paragraphs(reply.study) if reply.study else []
        return lines + upload_status(reply.files, reply.audience, reply.disagreements) + news
    response = reply.response
    if response.error:
        return [line(f"⚠️ {response.error}")]
    laid_out = paragraphs(response.answer or "")
    if reply.earlier_question:
        asked = bold(shorten(one_line(reply.earlier_question), ECHO_CHARS))
        laid_out.insert(0, line(LATE_ANSWER, asked))
    laid_out += cited(response.citations, laid_out) + places_to_look(response.suggestions)
    notes = [HINTS[hint] for hint in reply.hints] + [DEGRADED] * response.degraded_mode
    return laid_out + [note(text) for text in notes]


def buttons_under(reply: Reply | Notice) -> list[Button]:
    """For the last message of a reply that takes several."""
    if isinstance(reply, Reply):
        return under_answer(reply.response, is_private=reply.is_private)
    if reply.study:
        return study_buttons(reply.study)
    if reply.report:
        return gap_buttons(reply.report)
    buttons = [closed_button(reply.closed)] if reply.closed else []
    buttons += [Button("Restore the earlier answer", f"undo:{reply.replaces}")] if reply.replaces else []
    return buttons + upload_buttons(reply.files)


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
            note(f"About: “{shorten(one_line(job.request.selected_text), ABOUT_CHARS)}”", attached=True)
        )
    return laid_out
