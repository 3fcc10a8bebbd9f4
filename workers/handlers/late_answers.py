"""The work of posting a closed gap's answer in a thread that asked for it."""

from dataclasses import replace

from core.answering.pipeline import Pipeline
from core.jobs import LateAnswer
from core.outcomes import Outcome
from core.schemas import QueryRequest
from core.scope import is_home, knowledge_base_for
from core.settings import Settings
from core.store import exchanges, gap_reports, gaps
from core.store.conversations import Asker
from workers.attempt import Attempt
from workers.missed_changes import unchanged_messages


class LateAnswering:
    def __init__(self, pipeline: Pipeline, settings: Settings) -> None:
        self._pipeline = pipeline
        self._settings = settings

    def answer(self, attempt: Attempt) -> Outcome | None:
        """Silent if the thread may no longer have the answer, or there no longer is one."""
        place, late = attempt.job.place, attempt.job.request
        assert isinstance(late, LateAnswer)
        assert place.thread_id
        if not self._still_uses_it(attempt, late):
            return None
        thread = gaps.AskingThread(late.gap_id, place.workspace, place.channel_id, place.thread_id)
        with attempt.database.read() as connection:
            # The first wording may be a private question's, so only the second may be shown or stored.
            to_ask = gap_reports.question_to_ask(connection, late.kb_id, late.gap_id)
            own_wording = gaps.asked_in_thread(connection, late.kb_id, thread)
            asked = exchanges.in_thread(
                connection, late.kb_id, place.workspace, place.channel_id, place.thread_id
            )
        if not (to_ask and own_wording):
            return None
        original = next((exchange for exchange in asked if exchange.question == own_wording), None)
        if original is None:
            return None
        message_ids = unchanged_messages(attempt.database, attempt.replier, place, original.id)
        if message_ids is None:
            return None
        # Stored as theirs, so that erasing the asker or the message erases this copy of the question too.
        where = (place.workspace, False, place.channel_id, place.thread_id)
        asker = Asker(original.asker, *where, bool(original.in_private_channel), message_ids)
        draft = self._pipeline.draft(
            QueryRequest(knowledge_base_id=late.kb_id, question=to_ask, session_id=place.session_id),
            asker,
            history=[],
            quoted=to_ask != own_wording,
        )
        if draft.response.status != "answered":
            return None
        draft = replace(draft, asked=replace(draft.asked, question=own_wording))
        with attempt.database.write() as connection:
            reply = self._pipeline.store(connection, draft).model_copy(
                update={"earlier_question": own_wording}
            )
            return attempt.conclude(reply, connection)

    def _still_uses_it(self, attempt: Attempt, late: LateAnswer) -> bool:
        place = attempt.job.place
        standing = {
            "home": is_home(place.platform, place.workspace_id, self._settings),
            "shared": attempt.replier.is_shared(place),
        }
        return (
            knowledge_base_for(attempt.database, place.model_copy(update=standing), self._settings).id
            == late.kb_id
        )
