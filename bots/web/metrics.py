"""The counts and the circuits, in Prometheus's format."""

from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from core.health.circuits import Circuits
from core.health.tally import BUCKETS, Tally


class Metrics(Collector):
    def __init__(self, circuits: Circuits, tally: Tally) -> None:
        self._circuits = circuits
        self._tally = tally

    def collect(self) -> Iterator[Metric]:
        totals = self._tally.totals()
        outcomes = CounterMetricFamily(
            "footnote_questions", "Questions replied to in chat and over HTTP", labels=["outcome"]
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
