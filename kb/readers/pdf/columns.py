"""Puts a page's lines in reading order, as runs that each go down one column."""

from dataclasses import dataclass

from kb.readers.pdf.layout import Line, Table

Run = list[Line] | Table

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
        if isinstance(item, Table):
            runs.append(item)
            continue
        found = sideways if item.sideways else runs
        if found and isinstance(last := found[-1], list) and _is_next_down(last[-1], item):
            last.append(item)
        else:
            found.append([item])
    return (_sorted(runs) if len(runs) <= _MAX_ORDERED_RUNS else runs) + sideways


def _is_next_down(above: Line, line: Line) -> bool:
    size = max(above.style.size, line.style.size)
    overlaps = line.left < above.right + 3 * size and above.left < line.right + 3 * size
    return overlaps and 0 < line.baseline - above.baseline < 4 * size


def _box(run: Run) -> _Box:
    if isinstance(run, Table):
        return _Box(run.left, run.right, run.baseline, run.baseline)
    left, right = min(line.left for line in run), max(line.right for line in run)
    return _Box(left, right, run[0].baseline, run[-1].baseline)


def _sorted(runs: list[Run]) -> list[Run]:
    boxes = [_box(run) for run in runs]
    waiting = {
        index: {other for other, earlier in enumerate(boxes) if other != index and _precedes(earlier, box)}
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
