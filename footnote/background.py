"""Starting a process's background threads: its workers and its upkeep. They stop when the app closes."""

import sys
from collections.abc import Mapping
from functools import partial

from core.places import Platform
from core.protocols import Replier
from footnote.wiring import App
from workers.broker import take_turn
from workers.channel_kinds import classify_channels
from workers.followed_chats import look_at_chats
from workers.missed_changes import PACE, gap_checker
from workers.outage import Outage
from workers.pool import UPLOAD_THREADS, working
from workers.runner import Runner, Work
from workers.timers import quiz_ender, start_weekly_posts
from workers.upkeep import HOURLY, SOON, repeating, tidy, when_busy

# For the whole process. A question gives up the interpreter at every query and model call. Beside a thread
# that makes a quiz in pure Python, it would wait the default 5 ms each time to get it back.
SWITCH_SECONDS = 0.0005


def start_workers(
    app: App, repliers: Mapping[Platform, Replier], *, questions: bool = True, uploads: bool = True
) -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    work: dict[str, Work] = {}
    threads: dict[str, int] = {}
    if questions:
        work |= question_work(app)
        threads["answer"] = app.settings.worker_threads
    if uploads:
        work |= _upload_work(app)
        threads |= UPLOAD_THREADS
    chat_seconds = app.settings.openai.chat_seconds if app.settings.openai.chat_model else 0
    runner = Runner(app.database, app.queue, work, repliers, app.tally, chat_seconds)
    # Only Redis can hold two messages for one job that SQL has not seen.
    turns = partial(take_turn, app.redis) if app.redis else lambda _name, _seconds: True
    outage = Outage(app.database, app.queue, repliers, turns)
    app.enter_context(working(app.broker, app.queue, runner, outage, threads))


def start_upkeep(app: App, *, questions: bool = True, uploads: bool = True) -> None:
    queue = app.queue

    def ready_models() -> None:
        # Another worker may have moved a knowledge base to models that this machine lacks.
        app.download_models()
        for pair in app.models_in_use() if questions else ():
            app.models.warm_up(*pair)

    app.enter_context(repeating(when_busy(lambda: queue.jobs_met, ready_models), SOON))
    app.enter_context(repeating(partial(tidy, app.database, app.settings), HOURLY))
    app.enter_context(repeating(app.index.drop_deleted, HOURLY))
    if questions:
        app.enter_context(repeating(app.index.tend, SOON))
        app.enter_context(repeating(partial(classify_channels, app.database, app.repliers), HOURLY))
        app.enter_context(repeating(gap_checker(app.database, app.repliers), PACE))
        idle = app.settings.limits.conversation_idle
        app.enter_context(repeating(quiz_ender(app.database, queue, idle, lambda: queue.jobs_met), SOON))
        app.enter_context(repeating(partial(start_weekly_posts, app.database, queue, app.settings), HOURLY))
    if uploads:
        app.enter_context(repeating(app.ingester.rest, SOON))
        app.enter_context(repeating(app.ingester.reread_older, HOURLY))
        app.enter_context(repeating(app.ingester.review_models, HOURLY))
        app.enter_context(repeating(partial(app.sources.sync_due, app.disagreements.log_since), HOURLY))
        app.enter_context(repeating(partial(look_at_chats, app.database, queue, app.open_channel), HOURLY))
        app.enter_context(repeating(app.gaps.close_everywhere, HOURLY))


def start_web_upkeep(app: App) -> None:
    """For a web process with no workers. It listens meanwhile, since hosts allow little time to start."""
    sys.setswitchinterval(SWITCH_SECONDS)
    services = app.web_services

    def tend() -> None:
        if index := app.index_if_open:
            index.tend()

    def drop_deleted() -> None:
        if index := app.index_if_open:
            index.drop_deleted()

    app.enter_context(repeating(when_busy(lambda: services.model_uses, app.download_models), SOON))
    app.enter_context(repeating(tend, SOON))
    app.enter_context(repeating(drop_deleted, HOURLY))


def question_work(app: App) -> dict[str, Work]:
    from workers.handlers.files import send_file
    from workers.handlers.hand_offs import call_helpers
    from workers.handlers.late_answers import LateAnswering
    from workers.handlers.questions import Answering
    from workers.handlers.studying import Studying, post_quiz_step
    from workers.handlers.teaching import Teaching
    from workers.handlers.weekly import Weekly
    from workers.handlers.withdrawals import follow_message

    answering = Answering(
        app.database,
        app.pipeline,
        Studying(lambda: app.quiz_maker, app.retriever, app.settings),
        app.settings,
    )
    teaching = Teaching(app.teacher, app.gaps)
    return {
        "question": answering.answer,
        "say": answering.say,
        "hand_off": call_helpers,
        "teach": teaching.teach,
        "gaps": teaching.report_gaps,
        "quiz": partial(post_quiz_step, settings=app.settings),
        "file": partial(send_file, settings=app.settings),
        "weekly": Weekly(app.pipeline, app.gaps, app.settings).post,
        "withdrawal": follow_message,
        "late_answer": LateAnswering(app.pipeline, app.settings).answer,
    }


def _upload_work(app: App) -> dict[str, Work]:
    from workers.handlers.following import Following
    from workers.handlers.uploads import Uploading

    uploading = Uploading(app.database, app.ingester, app.sources, app.gaps, app.disagreements, app.settings)
    following = Following(
        app.database, app.sources, app.open_channel, app.gaps, app.disagreements, app.settings
    )
    return {
        "upload": uploading.fetch,
        "indexing": uploading.index,
        "task": uploading.run_task,
        "follow": following.follow,
        "read_chat": following.read_again,
    }
