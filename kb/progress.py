"""How long work tells its caller the share of it that is done, from 0 to 1."""

from collections.abc import Callable

Progress = Callable[[float], None]


def unwatched(_share: float) -> None:
    pass


def part_of(progress: Progress, number: int, total: int) -> Progress:
    """The progress of one of `total` equal parts, counted from 0."""
    return lambda share: progress((number + share) / total)
