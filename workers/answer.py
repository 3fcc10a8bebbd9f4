"""The work of a question's job."""

from core.answering.pipeline import Pipeline
from core.jobs import Reply
from core.schemas import QueryRequest
from core.scope import knowledge_base_for
from core.settings import Settings
from core.store import jobs
from core.store.conversations import Asker
from core.store.database import Database


class Answering:
    def __init__(self, database: Database, pipeline: Pipeline, settings: Settings) -> None:
        self._database = database
        self._pipeline = pipeline
        self._settings = settings

    def __call__(self, lease: jobs.Lease) -> Reply:
        place, question = lease.job.place, lease.job.request
        kb = knowledge_base_for(self._database, place, self._settings)
        request = QueryRequest(
            knowledge_base_id=kb.id,
            question=question.text,
            selected_text=question.selected_text,
            session_id=place.session_id,
        )
        draft = self._pipeline.draft(request, Asker(place.user, place.workspace))
        # One transaction, so that a repeated job never adds a second exchange to the conversation.
        with self._database.write() as connection:
            reply = self._pipeline.store(connection, draft)
            jobs.save_reply(connection, lease, reply)
        return reply
