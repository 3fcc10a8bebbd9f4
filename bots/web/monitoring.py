"""The routes for load balancers and Prometheus."""

from collections.abc import Callable, Iterator
from hmac import compare_digest
from itertools import accumulate

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from core.health.circuits import Circuits
from core.health.tally import BUCKETS, Tally
from core.schemas import QueryResponse, ServiceHealth


def monitoring_routes(circuits: Circuits, tally: Tally, api_key: str | None) -> list[Route]:
    registry = CollectorRegistry()
    registry.register(_Metrics(circuits, tally))

    def health() -> Response:
        depth = circuits.queue_depth()
        services = [
            ServiceHealth(
                service_name=name,
                status=circuit.status,
                circuit_state=circuit.state,
                failure_count=circuit.failure_count,
                last_check=circuit.last_check,
            )
            for name, circuit in circuits.in_use().items()
        ]
        status = (
            "down" if depth is None else "degraded" if any(s.failure_count for s in services) else "healthy"
        )
        body = {
            "status": status,
            "queue_depth": depth,
            "services": [s.model_dump(mode="json") for s in services],
        }
        return JSONResponse(body, 503 if status == "down" else 200)

    def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return [
        # It touches no service, so that frequent checks let a serverless Postgres sleep.
        Route("/live", lambda _request: JSONResponse({"status": "alive"})),
        Route("/health", _with_key(api_key, health)),
        Route("/metrics", _with_key(api_key, metrics)),
    ]


def _with_key(api_key: str | None, respond: Callable[[], Response]) -> Callable[[Request], Response]:
    def endpoint(request: Request) -> Response:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if (
            api_key
            and scheme.lower() == "bearer"
            and compare_digest(given.strip().encode(), api_key.encode())
        ):
            return respond()
        refusal = QueryResponse(status="error", error="Send FOOTNOTE_API_KEY as `Authorization: Bearer KEY`.")
        return JSONResponse(refusal.model_dump(mode="json"), 401, {"WWW-Authenticate": "Bearer"})

    return endpoint


class _Metrics(Collector):
    def __init__(self, circuits: Circuits, tally: Tally) -> None:
        self._circuits = circuits
        self._tally = tally

    def collect(self) -> Iterator[Metric]:
        totals = self._tally.totals()
        outcomes = CounterMetricFamily(
            "footnote_questions", "Questions replied to in chat", labels=["outcome"]
        )
        for status in ("answered", "unknown", "error"):
            outcomes.add_metric([status], totals.get(f"outcome:{status}", 0))
        yield outcomes
        yield CounterMetricFamily("footnote_cache_hits", "Replies from the cache", totals.get("cached", 0))
        yield CounterMetricFamily(
            "footnote_degraded_answers", "Replies by a fallback", totals.get("degraded", 0)
        )

        latency = HistogramMetricFamily(
            "footnote_stage_seconds", "Time in each stage of a job", labels=["stage"]
        )
        for stage in sorted(name.removeprefix("seconds:") for name in totals if name.startswith("seconds:")):
            counts = accumulate(totals.get(f"bucket:{stage}:{bound}", 0) for bound in BUCKETS)
            bounds = map(floatToGoString, BUCKETS)
            latency.add_metric([stage], list(zip(bounds, counts, strict=True)), totals[f"seconds:{stage}"])
        yield latency

        if (depth := self._circuits.queue_depth()) is not None:
            yield GaugeMetricFamily("footnote_queue_depth", "Jobs waiting or running", depth)
        states = GaugeMetricFamily(
            "footnote_circuit", "1 for each circuit's state", labels=["service", "state"]
        )
        for name, circuit in self._circuits.in_use().items():
            for state in ("closed", "open", "half_open"):
                states.add_metric([name, state], circuit.state == state)
        yield states
