"""The work that follows the edit or the deletion of a question."""

from contextlib import suppress

from core.errors import UndeliverableError
from core.jobs import Withdrawal
from core.store import withdrawals
from workers.attempt import Attempt


def follow_message(attempt: Attempt) -> None:
    """Our own copies go first, whether or not the platform answers."""
    job, change = attempt.job, attempt.job.request
    assert isinstance(change, Withdrawal)
    with attempt.database.write() as connection:
        place = job.place.model_copy(update={"message_id": change.message_id})
        found = withdrawals.withdraw(connection, place, change.now_asks, is_thread=change.is_thread)
        # Kept with the job, since a later attempt finds nothing left to withdraw.
        change = change.model_copy(update={"repeats": (*change.repeats, *found)})
        attempt.keep(change, connection)
    for repeat in () if change.is_thread else change.repeats:
        with suppress(UndeliverableError):
            attempt.replier.unsay(job.place, repeat)
