"""Writing new jobs down. Those that come together share a transaction, and one wait for the disk."""

from concurrent.futures import Future
from queue import SimpleQueue
from threading import Lock
from time import monotonic

from core.errors import UnavailableError
from core.jobs import Job
from core.store import jobs
from core.store.database import Database

# So many at once mean that more are on their way.
RUSH_JOBS = 3
RUSH_SECONDS = 0.1


class Recorder:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: SimpleQueue[tuple[Job, Future[bool]]] = SimpleQueue()
        self._writing = Lock()
        self._rush_until = 0.0

    @property
    def in_a_rush(self) -> bool:
        return monotonic() < self._rush_until

    def record(self, job: Job) -> bool:
        """Return, once it is committed, whether the job is new."""
        is_new: Future[bool] = Future()
        self._waiting.put((job, is_new))
        with self._writing:
            if not is_new.done():
                self._write([self._waiting.get() for _ in range(self._waiting.qsize())])
        return is_new.result()

    def _write(self, batch: list[tuple[Job, Future[bool]]]) -> None:
        if len(batch) >= RUSH_JOBS:
            self._rush_until = monotonic() + RUSH_SECONDS
        # In one order, so that two processes that got the same events can't deadlock.
        batch.sort(key=lambda waiting: waiting[0].id)
        try:
            with self._database.write() as connection:
                results = [jobs.record(connection, job) for job, _ in batch]
        except BaseException as error:
            if len(batch) > 1 and isinstance(error, Exception) and not isinstance(error, UnavailableError):
                # One job that can't be stored must not cost the others theirs.
                for waiting in batch:
                    self._write([waiting])
            else:
                for _, is_new in batch:
                    is_new.set_exception(error)
        else:
            for (_, is_new), result in zip(batch, results, strict=True):
                is_new.set_result(result)
