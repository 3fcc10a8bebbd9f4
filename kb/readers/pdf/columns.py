"""Puts a page's lines in reading order, as runs that each go down one column."""

from dataclasses import dataclass

from kb.readers.pdf.layout import Line, Table

Run = list[Line | Table]

# Ordering compares every pair of runs. A page with more of them is a chart or a map.
_MAX_ORDERED_RUNS = 150


@dataclass(frozen=True, slots=True)
class _Box:
    left: float
    right: float
    top: float
    bottom: float


def reading_order(items: list[Line | Table]) -> list[Run]:
    """Most programs draw text in reading order, so that order holds unless the geometry contradicts it."""
    runs: list[Run] = []
    sideways: list[Run] = []
    for item in items:
        if isinstance(item, Line) and item.sideways:
            sideways.append([item])
        elif runs and _is_next_down(runs[-1][-1], item):
            runs[-1].append(item)
        else:
            runs.append([item])
    return (_sorted(runs) if len(runs) <= _MAX_ORDERED_RUNS else runs) + sideways


def _is_next_down(above: Line | Table, item: Line | Table) -> bool:
    if isinstance(above, Table) or isinstance(item, Table):
        return False
    size = max(above.style.size, item.style.size)
    overlaps = item.left < above.right + 3 * size and above.left < item.right + 3 * size
    return overlaps and 0 < item.baseline - above.baseline < 4 * size


def _sorted(runs: list[Run]) -> list[Run]:
    boxes = [
        _Box(min(i.left for i in run), max(i.right for i in run), run[0].baseline, run[-1].baseline)
        for run in runs
    ]
    waiting = {
        index: {other for other, earlier in enumerate(boxes) if _precedes(earlier, box)}
        for index, box in enumerate(boxes)
    }
    ordered = []
    while waiting:
        ready = next((index for index, before in waiting.items() if not before), next(iter(waiting)))
        del waiting[ready]
        for before in waiting.values():
            before.discard(ready)
        ordered.append(runs[ready])
    return ordered


def _precedes(one: _Box, other: _Box) -> bool:
    if one.left < other.right and other.left < one.right:
        return one.bottom < other.top
    return one.right <= other.left and one.top < other.bottom and other.top < one.bottom
