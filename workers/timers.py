"""Starting the jobs that a time calls for. Each has an id of its own, so several workers start it once."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from core import clock
from core.calendar.zones import zone_set_for
from core.errors import FootnoteError
from core.jobs import Job, WeeklyPost
from core.places import Place
from core.protocols import JobQueue
from core.scope import is_home, knowledge_base_for
from core.settings import Settings
from core.store import quizzes, weekly
from core.store.database import Database

WEEK_STARTS_AFTER = timedelta(hours=8)  # on Monday, in the knowledge base's own time


def quiz_ender(
    database: Database, queue: JobQueue, idle: timedelta, uses: Callable[[], int]
) -> Callable[[], None]:
    """A chore that ends the quizzes which have gone quiet. With none open, it lets the database sleep."""
    seen, any_open = -1, False

    def end_quiet_ones() -> None:
        nonlocal seen, any_open
        if (count := uses()) == seen and not any_open:
            return
        with database.read() as connection:
            playing = quizzes.open_ones(connection)
        for quiz, active_at in playing:
            if clock.now() - active_at >= idle:
                queue.submit(quiz.step(None, clock.now()))
        # A job that has been met may start its quiz a moment later, so the next round looks again.
        seen, any_open = count, bool(playing) or count != seen

    return end_quiet_ones


def start_weekly_posts(database: Database, queue: JobQueue, settings: Settings) -> None:
    with database.read() as connection:
        wanted = weekly.list_all(connection)
    for each in wanted:
        place = Place.in_channel(each.workspace, each.channel_id, user_id=each.person)
        place = place.model_copy(update={"home": is_home(place.platform, place.workspace_id, settings)})
        with suppress(FootnoteError):  # A server that is no longer let in gets nothing.
            kb = knowledge_base_for(database, place, settings)
            now = clock.now().astimezone(zone_set_for(kb) or UTC)
            week = {"message_id": f"weekly:{each.person}:{_week_of(now)}"}
            there = place.model_copy(update=week | {"route": "aside" if each.person else "command"})
            queue.submit(Job(place=there, asked_at=clock.now(), request=WeeklyPost()))


def _week_of(now: datetime) -> str:
    return f"{now - WEEK_STARTS_AFTER:%G-W%V}"
