"""What the routes work with."""

from __future__ import annotations

from collections.abc import Callable
from threading import Lock
from typing import TYPE_CHECKING, Protocol, TypeVar

from anyio import CapacityLimiter, to_thread

if TYPE_CHECKING:
    from core.answering.pipeline import Pipeline
    from core.health.circuits import Circuits
    from core.health.tally import Tally
    from core.protocols import JobQueue
    from core.settings import Settings
    from core.store.database import Database
    from kb.feedback.gaps import Gaps
    from kb.feedback.teaching import Teacher
    from kb.ingest import Ingester

T = TypeVar("T")

# Each holds a whole file in memory while it is written to the database.
UPLOADS_AT_ONCE = 2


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
        self._model_turns = CapacityLimiter(settings.worker_threads)
        self._parts = parts
        # Two first requests must not build two of a part.
        self._building = Lock()

    async def with_models(self, work: Callable[[], T]) -> T:
        """Run slow work on threads of its own. What waits its turn takes none from the other routes."""
        self.model_uses += 1
        return await to_thread.run_sync(work, limiter=self._model_turns)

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
