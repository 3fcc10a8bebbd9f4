"""Why an answer can't be taught as it stands. It needs no model, so a dialog can say so while it is open."""

from uuid import UUID

from sqlalchemy import Connection

from core.answering.understand.followups import points_back
from core.errors import FootnoteError
from core.language.wording import ask_the_same
from core.lessons import Lesson
from core.store import conversations, gaps, taught


def check_teachable(connection: Connection, kb_id: UUID, lesson: Lesson) -> None:
    answers = taught.list_in(connection, kb_id)
    if own := next((answer for answer in answers if answer.id == lesson.id), None):
        rivals = [a for a in answers if a != own and ask_the_same(a.question, lesson.question)]
        if rivals and not ask_the_same(own.question, lesson.question):
            raise FootnoteError(
                f"Answer {rivals[0].number} is for that question already; edit that one, or remove it first."
            )
    if points_back(lesson.question):
        asked = [lesson.interaction_id] if lesson.interaction_id else []
        if lesson.gap_id:
            asked += [miss.interaction_id for miss in gaps.members_of(connection, kb_id, lesson.gap_id)]
        if any(ask_the_same(typed, lesson.question) for typed in conversations.follow_ups(connection, asked)):
            raise FootnoteError(
                "That question was a follow-up, and means nothing without its conversation."
                " Reword it so that it names what it is about."
            )
