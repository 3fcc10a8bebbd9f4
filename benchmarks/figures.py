"""What the benchmarks of `make bench` report, and how."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    figure: str
    target: str = ""
    met: bool | None = None  # None: it is shown for context


def show(rows: Iterable[Row]) -> None:
    """As a Markdown table."""
    print("\n| Measure | Figure | Target | Met |\n|---|---|---|---|")
    for row in rows:
        met = "" if row.met is None else "yes" if row.met else "**no**"
        print(f"| {row.measure} | {row.figure} | {row.target} | {met} |", flush=True)


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]
