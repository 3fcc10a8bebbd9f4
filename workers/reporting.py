"""What a finished attempt leaves behind: a log line, and counts for the metrics."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from core.health.tally import Tally, outcome_counts, timing
from core.jobs import Job, Question
from core.outcomes import Outcome, Reply

log = logging.getLogger(__name__)


class JobReport:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._seconds: dict[str, float] = {}

    def took(self, stage: str, seconds: float) -> None:
        self._seconds[stage] = max(0, seconds)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = perf_counter()
        yield
        self.took(name, perf_counter() - started)

    def file(self, job: Job, result: Outcome | Job | None) -> None:
        amounts: dict[str, float] = {}
        for stage, seconds in self._seconds.items():
            amounts |= timing(stage, seconds)
        fields: dict[str, object] = {"job": job.id, "kind": job.request.kind}
        if isinstance(result, Outcome) and isinstance(result.content, Reply):
            response = result.content.response
            fields |= {"interaction_id": response.interaction_id, "status": response.status}
            fields |= {"cached": response.cached, "degraded": response.degraded_mode}
            if isinstance(job.request, Question):
                amounts |= outcome_counts(response)
                log.debug("The question was: %r", job.request.text, extra={"fields": fields})
        fields |= {f"{stage}_ms": round(seconds * 1000) for stage, seconds in self._seconds.items()}
        log.info("Job done.", extra={"fields": fields})
        self._tally.add({name: float(amount) for name, amount in amounts.items()})
