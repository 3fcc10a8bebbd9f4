"""Why an answer can't be taught as it stands. It needs no model, so a dialog can say so while it is open."""

from uuid import UUID

from sqlalchemy import Connection

from core.answering.understand.followups import points_back
from core.errors import FootnoteError
from core.human_answers import HumanAnswer
from core.language.wording import ask_the_same
from core.store import conversations, gaps, taught


def check_teachable(connection: Connection, kb_id: UUID, human_answer: HumanAnswer) -> None:
    answers = taught.list_in(connection, kb_id)
    if own := next((answer for answer in answers if answer.id == human_answer.id), None):
        rivals = [a for a in answers if a != own and ask_the_same(a.question, human_answer.question)]
        if rivals and not ask_the_same(own.question, human_answer.question):
            raise FootnoteError(
                f"Answer {rivals[0].number} is for that question already; edit that one, or remove it first."
            )
    if points_back(human_answer.question):
        asked = [human_answer.interaction_id] if human_answer.interaction_id else []
        if human_answer.gap_id:
            asked += [miss.interaction_id for miss in gaps.members_of(connection, kb_id, human_answer.gap_id)]
        if any(
            ask_the_same(typed, human_answer.question)
            for typed in conversations.follow_ups(connection, asked)
        ):
            raise FootnoteError(
                "That question was a follow-up, and means nothing without its conversation."
                " Reword it so that it names what it is about."
            )
