"""What the routes work with."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from threading import Lock
from typing import TYPE_CHECKING, Protocol, TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.requests import ClientDisconnect, Request

from bots.web.rates import WRONG_KEYS, WRONG_LOGINS, Rate, too_many
from bots.web.turns import Turns
from core.models.scheduler import for_key

if TYPE_CHECKING:
    from core.answering.pipeline import Pipeline
    from core.health.circuits import Circuits
    from core.health.tally import Tally
    from core.protocols import JobQueue, Retriever
    from core.settings import Settings
    from core.store.database import Database
    from kb.feedback.gaps import Gaps
    from kb.feedback.teaching import Teacher
    from kb.index.interface import Index
    from kb.ingest import Ingester
    from kb.study.quiz_maker import QuizMaker

T = TypeVar("T")

# Each holds a whole file in memory while it is written to the database.
UPLOADS_AT_ONCE = 2
# About how long a full line takes to move.
BUSY_RETRY_SECONDS = 2


class ModelParts(Protocol):
    """The parts that need the models. Each is built when it is first asked for."""

    @property
    def pipeline(self) -> Pipeline: ...
    @property
    def ingester(self) -> Ingester: ...
    @property
    def gaps(self) -> Gaps: ...
    @property
    def teacher(self) -> Teacher: ...
    @property
    def retriever(self) -> Retriever: ...
    @property
    def quiz_maker(self) -> QuizMaker: ...
    @property
    def index_if_open(self) -> Index | None: ...


class Services:
    """The properties may block, so they are for threads and not for the event loop."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        circuits: Circuits,
        tally: Tally,
        queue: JobQueue,
        parts: ModelParts,
    ) -> None:
        self.database = database
        self.settings = settings
        self.circuits = circuits
        self.tally = tally
        self.queue = queue
        self.upload_turns = CapacityLimiter(UPLOADS_AT_ONCE)
        self.model_uses = 0
        self.key_requests = Rate(settings.limits.key_requests_per_minute)
        self.wrong_keys = Rate(WRONG_KEYS)
        self.wrong_logins = Rate(WRONG_LOGINS)
        self.turns = Turns(settings.worker_threads)
        self._model_threads = CapacityLimiter(self.turns.most_threads)
        self._parts = parts
        # Two first requests must not build two of a part.
        self._building = Lock()

    async def with_models(self, work: Callable[[], T], request: Request | None = None) -> T:
        """Run slow work on threads of its own. What waits its turn takes none from the other routes.

        With its request, whose body must have been read, it waits in its key's line, and not at all for a
        client that has gone. Without, it is a change that a manager made, and is always carried out.
        """
        self.model_uses += 1
        key = request.state.access.key_id if request else ""
        most = self.settings.limits.key_requests_at_once
        if request and self.turns.count(key) >= most:
            sentence = f"This key has {most} requests in progress already; send fewer at a time."
            raise await too_many(sentence, BUSY_RETRY_SECONDS)
        async with self.turns.place(key) as called:
            await (_unless_gone(called, request) if request else called.wait())
            with for_key(key):
                return await to_thread.run_sync(work, limiter=self._model_threads)

    def index_problems(self) -> list[str]:
        index = self._parts.index_if_open
        return index.problems() if index else []

    @property
    def pipeline(self) -> Pipeline:
        with self._building:
            return self._parts.pipeline

    @property
    def ingester(self) -> Ingester:
        with self._building:
            return self._parts.ingester

    @property
    def gaps(self) -> Gaps:
        with self._building:
            return self._parts.gaps

    @property
    def teacher(self) -> Teacher:
        with self._building:
            return self._parts.teacher

    @property
    def retriever(self) -> Retriever:
        with self._building:
            return self._parts.retriever

    @property
    def quiz_maker(self) -> QuizMaker:
        with self._building:
            return self._parts.quiz_maker


async def _unless_gone(called: asyncio.Event, request: Request) -> None:
    async def departure() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    turn, gone = asyncio.ensure_future(called.wait()), asyncio.ensure_future(departure())
    try:
        done, _ = await asyncio.wait([turn, gone], return_when=asyncio.FIRST_COMPLETED)
    finally:
        turn.cancel()
        gone.cancel()
    if gone in done:
        raise ClientDisconnect
