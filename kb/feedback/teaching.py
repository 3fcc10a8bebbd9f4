"""Making a source of a person's answer."""

import logging
from contextlib import suppress
from uuid import UUID

from sqlalchemy import Connection

from core import clock
from core.errors import FootnoteError
from core.human_answers import TAUGHT_CHAPTER, UNNAMED_AUTHOR, HumanAnswer, checked_answer
from core.language.wording import ask_the_same
from core.models.pool import ModelPool
from core.passages import Passage, for_models
from core.schemas import TaughtAnswer
from core.settings import Settings
from core.store import chunks, gap_reports, gaps, knowledge_bases, taught
from core.store.database import Database
from kb.feedback.gaps import Gaps
from kb.languages import with_first_models

log = logging.getLogger(__name__)


class Teacher:
    def __init__(self, database: Database, models: ModelPool, gaps: Gaps, settings: Settings) -> None:
        self._database = database
        self._models = models
        self._gaps = gaps
        self._settings = settings

    def teach(self, kb_id: UUID, human_answer: HumanAnswer) -> TaughtAnswer:
        """Store the answer and close the gaps that it fills. A repeat changes nothing."""
        human_answer = checked_answer(human_answer, self._settings.limits)
        gap_id, answer = human_answer.gap_id, None
        with suppress(FootnoteError):  # Grouping needs more of the models than saving does.
            gap_id = self._gaps.intended(kb_id, human_answer)
        while answer is None:
            answer = self._store(kb_id, human_answer, gap_id)
        try:
            self._gaps.close_intended(gap_id, answer)
            self._gaps.close(kb_id)
        except FootnoteError as error:
            log.warning("The answer is saved, but its gaps will be closed later: %s", error)
        return answer

    def _store(self, kb_id: UUID, human_answer: HumanAnswer, gap_id: UUID | None) -> TaughtAnswer | None:
        """None if the knowledge base changed while the text was being embedded."""
        with self._database.write() as connection:
            kb = with_first_models(connection, kb_id, self._settings)
            earlier = taught.get(connection, kb_id, human_answer.id)
            if earlier is None and taught.exists_anywhere(connection, human_answer.id):
                raise FootnoteError("This knowledge base has no such answer.")
            # Teaching a question again corrects its answer, rather than leaving two that disagree.
            wrong = _voted_down(connection, kb_id, gap_id) if gap_id else None
            earlier = earlier or _same_question(taught.list_in(connection, kb_id), human_answer) or wrong
            number = earlier.number if earlier else taught.next_number(connection, kb_id)
        answer = _answer(kb_id, number, human_answer, earlier)
        if earlier and answer.model_copy(update={"updated_at": earlier.updated_at}) == earlier:
            return earlier

        passage = Passage(answer.answer, TAUGHT_CHAPTER, (answer.question,), None, 0)
        self._models.download(kb.embedding_model, kb.reranker_model)
        embedder = self._models.embedder(kb.embedding_model)
        [made] = embedder.embed_passages([for_models(answer.source_document, passage)])
        with self._database.write() as connection:
            model = knowledge_bases.lock(connection, kb_id).embedding_model
            as_planned = taught.get(connection, kb_id, answer.id) == earlier and (
                earlier or taught.next_number(connection, kb_id) == number
            )
            if model != kb.embedding_model or not as_planned:
                return None
            taught.save(connection, answer, chunks.Embedded(passage, made.vector, made.token_count), model)
            if wrong and wrong.id != answer.id:
                taught.give_way(connection, wrong, answer)
        return answer


def _voted_down(connection: Connection, kb_id: UUID, gap_id: UUID) -> TaughtAnswer | None:
    asked = [miss.interaction_id for miss in gaps.members_of(connection, kb_id, gap_id)]
    answer_id = gap_reports.voted_down_answer(connection, kb_id, asked)
    return taught.get(connection, kb_id, answer_id) if answer_id else None


def _same_question(answers: list[TaughtAnswer], human_answer: HumanAnswer) -> TaughtAnswer | None:
    return next((answer for answer in answers if ask_the_same(answer.question, human_answer.question)), None)


def _answer(
    kb_id: UUID, number: int, human_answer: HumanAnswer, earlier: TaughtAnswer | None
) -> TaughtAnswer:
    now = clock.now()
    author, url = human_answer.author or UNNAMED_AUTHOR, human_answer.url
    if earlier and not human_answer.author and earlier.id == human_answer.id:
        author = UNNAMED_AUTHOR if "author" in human_answer.cleared else earlier.author
        url = None if "url" in human_answer.cleared else human_answer.url or earlier.url
    return TaughtAnswer(
        id=earlier.id if earlier else human_answer.id,
        kb_id=kb_id,
        number=number,
        question=human_answer.question,
        answer=human_answer.answer,
        author=author,
        url=url,
        source_document=f"Answer by {author} ({number})",
        created_at=earlier.created_at if earlier else now,
        updated_at=now,
    )
