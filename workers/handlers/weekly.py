"""The work of the weekly post of what is coming up, and of an admin's weekly digest."""

from core.answering.pipeline import Pipeline
from core.outcomes import Notice, Outcome
from core.schemas import QueryRequest
from core.scope import knowledge_base_for
from core.settings import Settings
from core.store import admins, weekly
from core.store.conversations import Asker
from core.store.knowledge_bases import StoredKb
from core.store.weekly import Subscription
from kb.feedback.gaps import Gaps
from workers.attempt import Attempt

COMING_UP = "What's coming up in the next 7 days?"


class Weekly:
    def __init__(self, pipeline: Pipeline, gaps: Gaps, settings: Settings) -> None:
        self._pipeline = pipeline
        self._gaps = gaps
        self._settings = settings

    def post(self, attempt: Attempt) -> Outcome | None:
        place = attempt.job.place
        # The channel may have been shared with another company since this was switched on.
        place = place.model_copy(update={"shared": attempt.replier.is_shared(place)})
        kb = knowledge_base_for(attempt.database, place, self._settings)
        return self._digest(attempt, kb) if place.user_id else self._coming_up(attempt, kb)

    def _coming_up(self, attempt: Attempt, kb: StoredKb) -> Outcome | None:
        if not ((listed := self._pipeline.quote(kb, COMING_UP)) and listed.rows):
            return None
        place = attempt.job.place
        request = QueryRequest(knowledge_base_id=kb.id, question=COMING_UP, session_id=place.session_id)
        is_private = attempt.replier.is_private(place)
        draft = self._pipeline.draft(
            request, Asker(None, place.workspace, False, place.channel_id, None, is_private)
        )
        with attempt.database.write() as connection:
            return attempt.conclude(self._pipeline.store(connection, draft), connection)

    def _digest(self, attempt: Attempt, kb: StoredKb) -> Outcome | None:
        place = attempt.job.place
        with attempt.database.read() as connection:
            appointed = admins.appointed(connection, place.workspace)
        if not attempt.replier.is_admin(place, appointed):
            with attempt.database.write() as connection:
                weekly.switch(
                    connection, Subscription(place.workspace, place.channel_id, place.user_id), on=False
                )
            return None
        self._gaps.group(kb.id)
        with attempt.database.read() as connection:
            digest = weekly.digest(connection, kb, place.workspace, place.channel_id)
        return attempt.conclude(Notice(study=digest))
