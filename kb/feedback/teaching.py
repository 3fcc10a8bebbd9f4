"""Making a source of a person's answer."""

import logging
from uuid import UUID

from core import clock
from core.errors import FootnoteError
from core.language.wording import ask_the_same
from core.lessons import TAUGHT_CHAPTER, UNNAMED_AUTHOR, Lesson, checked_lesson
from core.models.shelf import Shelf
from core.passages import Passage, for_models
from core.schemas import TaughtAnswer
from core.settings import Settings
from core.store import chunks, knowledge_bases, taught
from core.store.database import Database
from kb.feedback.gaps import Gaps
from kb.languages import with_first_models

log = logging.getLogger(__name__)


class Teacher:
    def __init__(self, database: Database, shelf: Shelf, gaps: Gaps, settings: Settings) -> None:
        self._database = database
        self._shelf = shelf
        self._gaps = gaps
        self._settings = settings

    def teach(self, kb_id: UUID, lesson: Lesson) -> TaughtAnswer:
        """Store the answer and close the gaps that it fills. A repeat changes nothing."""
        lesson = checked_lesson(lesson, self._settings.limits)
        answer = None
        while answer is None:
            answer = self._store(kb_id, lesson)
        try:
            self._gaps.close_intended(lesson, answer)
            self._gaps.close(kb_id)
        except FootnoteError as error:
            log.warning("The answer is saved, but its gaps will be closed later: %s", error)
        return answer

    def _store(self, kb_id: UUID, lesson: Lesson) -> TaughtAnswer | None:
        """None if the knowledge base changed while the text was being embedded."""
        with self._database.write() as connection:
            kb = with_first_models(connection, kb_id, self._settings)
            earlier = taught.get(connection, kb_id, lesson.id)
            if earlier is None and taught.exists_anywhere(connection, lesson.id):
                raise FootnoteError("This knowledge base has no such answer.")
            # Teaching a question again corrects its answer, rather than leaving two that disagree.
            earlier = earlier or _same_question(taught.list_in(connection, kb_id), lesson)
            number = earlier.number if earlier else taught.next_number(connection, kb_id)
        answer = _answer(kb_id, number, lesson, earlier)
        if earlier and answer.model_copy(update={"updated_at": earlier.updated_at}) == earlier:
            return earlier

        passage = Passage(answer.answer, TAUGHT_CHAPTER, (answer.question,), None, 0)
        self._shelf.download(kb.embedding_model, kb.reranker_model)
        embedder = self._shelf.embedder(kb.embedding_model)
        [made] = embedder.embed_passages([for_models(answer.source_document, passage)])
        with self._database.write() as connection:
            model = knowledge_bases.lock(connection, kb_id).embedding_model
            as_planned = taught.get(connection, kb_id, answer.id) == earlier and (
                earlier or taught.next_number(connection, kb_id) == number
            )
            if model != kb.embedding_model or not as_planned:
                return None
            taught.save(connection, answer, chunks.Embedded(passage, made.vector, made.token_count), model)
        return answer


def _same_question(answers: list[TaughtAnswer], lesson: Lesson) -> TaughtAnswer | None:
    return next((answer for answer in answers if ask_the_same(answer.question, lesson.question)), None)


def _answer(kb_id: UUID, number: int, lesson: Lesson, earlier: TaughtAnswer | None) -> TaughtAnswer:
    now = clock.now()
    author, url = lesson.author or UNNAMED_AUTHOR, lesson.url
    if earlier and not lesson.author and earlier.id == lesson.id:
        author, url = earlier.author, lesson.url or earlier.url
    return TaughtAnswer(
        id=earlier.id if earlier else lesson.id,
        kb_id=kb_id,
        number=number,
        question=lesson.question,
        answer=lesson.answer,
        author=author,
        url=url,
        source_document=f"Answer by {author} ({number})",
        created_at=earlier.created_at if earlier else now,
        updated_at=now,
    )
