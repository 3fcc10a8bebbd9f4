"""A long list, a page at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Generic, TypeVar
from urllib.parse import urlencode

from bots.web.dashboard.visits import Visit

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Pages(Generic[T]):
    visit: Visit
    items: Sequence[T]  # of this page
    total: int
    number: int
    last: int

    def link(self, number: int) -> str:
        return "?" + urlencode({**self.visit.request.query_params, "page": number})


def fetched(visit: Visit, size: int, fetch: Callable[[int], tuple[Sequence[T], int]]) -> Pages[T]:
    """`fetch` gives the items from an offset on, and the total. A page past the end is the last one."""
    number = max(visit.count("page"), 1)
    items, total = fetch((number - 1) * size)
    if number > (last := max(ceil(total / size), 1)):
        number, (items, _) = last, fetch((last - 1) * size)
    return Pages(visit, items, total, number, last)


def paged(visit: Visit, size: int, items: Sequence[T]) -> Pages[T]:
    return fetched(visit, size, lambda offset: (items[offset : offset + size], len(items)))
