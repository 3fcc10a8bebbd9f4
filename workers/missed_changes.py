"""Finding the questions that were edited or deleted while the bot was away, since no platform says so."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from core.errors import UndeliverableError
from core.places import Place, Platform
from core.protocols import Replier
from core.store import gaps, withdrawals
from core.store.database import Database

# Each look is a request or two, and replies need most of what Slack allows in a minute.
PACE = timedelta(seconds=10)


def unchanged_messages(
    database: Database, replier: Replier, place: Place, interaction_id: UUID
) -> tuple[str, ...] | None:
    """The ids of the messages that a question came in. None if one has changed; it is then erased."""
    with database.read() as connection:
        read_at = withdrawals.messages_of(connection, interaction_id)
    for message_id, at in read_at.items():
        if at and replier.has_changed(place, message_id, at):
            with database.write() as connection:
                changed = place.model_copy(update={"message_id": message_id})
                repeats = withdrawals.withdraw(connection, changed, None)
            for repeat in repeats:
                replier.unsay(place, repeat)
            return None
    return tuple(read_at)


def gap_checker(database: Database, repliers: Mapping[Platform, Replier]) -> Callable[[], None]:
    """A chore that looks at one question each time, of those that were in open gaps at the start."""
    waiting: list[tuple[UUID, Place]] | None = None

    def look_at_next() -> None:
        nonlocal waiting
        if waiting is None:
            with database.read() as connection:
                waiting = [each for each in gaps.asked_openly(connection) if each[1].platform in repliers]
        if waiting:
            # To the back first, so that a platform which is down holds up no other's questions.
            waiting.append(waiting.pop(0))
            interaction_id, place = waiting[-1]
            with suppress(UndeliverableError):  # The bot may no longer read that channel.
                unchanged_messages(database, repliers[place.platform], place, interaction_id)
            waiting.pop()

    return look_at_next
