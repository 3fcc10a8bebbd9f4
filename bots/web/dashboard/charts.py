"""The geometry of the charts, in percentages: a chart fits any width, and its text keeps its size."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise

from core.store.daily import Day

MOST_INTERVALS = 4
MOST_DATES = 6
BAR_SHARE = 0.68


@dataclass(frozen=True, slots=True)
class Column:
    day: Day
    left: float
    width: float
    label: str | None  # "major", or "minor" if a narrow screen does without it

    @property
    def middle(self) -> float:
        return self.left + self.width / 2


@dataclass(frozen=True, slots=True)
class Bar:
    series: str
    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Point:
    series: str
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Chart:
    columns: list[Column]
    ticks: list[tuple[int, float]]  # each value, and how far down it stands
    bars: Sequence[Bar] = ()
    points: Sequence[Point] = ()
    lines: Sequence[tuple[Point, Point]] = ()


def outcomes(days: Sequence[Day]) -> Chart:
    columns, values = _columns(days), _round_values(max(day.total for day in days))
    bars = []
    for column in columns:
        top, width = 100.0, column.width * BAR_SHARE
        for series in ("answered", "unknown", "error"):
            if height := 100 * getattr(column.day, series) / values[-1]:
                top -= height
                bars.append(Bar(series, column.middle - width / 2, top, width, height))
    return Chart(columns, _ticks(values), bars=bars)


def response_times(days: Sequence[Day]) -> Chart:
    columns, values = _columns(days), _round_values(max(day.p95_ms or 0 for day in days))
    points = [
        Point(series, column.middle, 100 - 100 * took / values[-1])
        for series in ("p95", "median")
        for column in columns
        if (took := getattr(column.day, f"{series}_ms")) is not None
    ]
    lines = [(start, end) for start, end in pairwise(points) if start.series == end.series]
    return Chart(columns, _ticks(values), points=points, lines=lines)


def _columns(days: Sequence[Day]) -> list[Column]:
    """Dates are labelled at even steps back from today."""
    width, step = 100 / len(days), -(-len(days) // MOST_DATES)
    labels = {0: "major", step: "minor"}
    return [
        Column(day, position * width, width, labels.get((len(days) - 1 - position) % (2 * step)))
        for position, day in enumerate(days)
    ]


def _round_values(highest: int) -> range:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * MOST_INTERVALS >= highest)
    return range(0, max(highest, 1) + step, step)


def _ticks(values: range) -> list[tuple[int, float]]:
    return [(value, 100 - 100 * value / values[-1]) for value in values]
