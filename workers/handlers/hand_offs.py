"""The work of "Ask a human"."""

from contextlib import suppress

from core.errors import FootnoteError, UndeliverableError
from core.jobs import HandOff
from core.outcomes import HelpRequest, Notice, Outcome
from core.store import exchanges
from core.store.exchanges import Exchange
from workers.attempt import Attempt
from workers.missed_changes import unchanged_messages


def call_helpers(attempt: Attempt) -> Outcome | None:
    """The presser hears back only if the call went somewhere that they have to be shown, or nowhere."""
    job, hand_off = attempt.job, attempt.job.request
    assert isinstance(hand_off, HandOff)
    with attempt.database.write() as connection:
        exchange = exchanges.get(connection, hand_off.interaction_id)
        if exchange is None:
            raise FootnoteError("That question has been erased, so I asked nobody.")
        # Before the post, so that the bot is silent by the time of the quickest helper's reply.
        if not exchanges.claim_hand_off(connection, exchange, job.asked_at):
            return None
    call = HelpRequest(
        helpers=hand_off.helpers,
        question=exchange.question,
        selected_text=exchange.selected_text,
        was_private=exchange.private or hand_off.channel_id is None,
    )
    # Even a first attempt looks for a post: an earlier press's job may have given up without knowing.
    since = job.asked_at if attempt.lease.attempt > 1 else exchange.asked_at
    try:
        _check_unchanged(attempt, exchange)
        called = attempt.replier.call_helpers(job, call, since)
    except Exception as error:  # Whatever the cause, the button must work again.
        with attempt.database.write() as connection:
            exchanges.release_hand_off(connection, exchange)
        if isinstance(error, UndeliverableError):
            raise FootnoteError(
                f"I couldn't reach the helpers. {error} Press again once that is mended."
            ) from error
        raise
    with attempt.database.write() as connection:
        exchanges.settle_hand_off(connection, exchange, called.channel_id, called.thread_id)
        if called.thread_id == exchange.thread_id:
            return None
        where = f"here: {called.url}" if called.url else "under my message to them."
        return attempt.conclude(
            Notice(lines=(f"I've asked the helpers. Look for their reply {where}",)), connection
        )


def _check_unchanged(attempt: Attempt, exchange: Exchange) -> None:
    """A private question needs no check, since its asker has just agreed to these words."""
    if exchange.private:
        return
    asked_in = {"channel_id": exchange.channel_id, "thread_id": exchange.thread_id}
    place = attempt.job.place.model_copy(update=asked_in)
    with suppress(UndeliverableError):  # Helpers can be called where the history can't be read.
        if unchanged_messages(attempt.database, attempt.replier, place, exchange.id) is None:
            raise FootnoteError("That question has been edited or deleted, so I asked nobody.")
