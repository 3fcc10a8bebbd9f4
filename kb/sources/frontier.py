"""The order in which a crawl takes the links that it has found."""

import heapq
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import count

from kb.sources.links import Area, identity, leads_to

# Of one form of address, among those that only a calendar's other pages link to.
CALENDAR_PAGES = 12

_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d[-/_]?[01]?\d(?:[-/_]?[0-3]?\d)?(?!\d)")
_OF_A_CALENDAR = re.compile(r"[?&][\w-]*(?:year|month|date)=|calendar", re.IGNORECASE)
_VARYING = re.compile(r"(?<==)[^&]*|-?\d+")


@dataclass(frozen=True, slots=True, order=True)
class Link:
    # Indexed pages go first, so that the limit holds from one sync to the next.
    is_new: bool
    # How many pages of one form lead to it, as "next" links do. Such a series may never end.
    steps: int
    number: int
    address: str = field(compare=False)


class Frontier:
    def __init__(self, area: Area, known: Collection[str]) -> None:
        """`known` has the identity of each page that is indexed."""
        self._area = area
        self._known = known
        self._waiting: list[Link] = []
        self._found: set[str] = set()
        self._numbers = count()
        self._dated: Counter[str] = Counter()
        self._turned: set[str] = set()  # reached from a page of another date
        self.outside: set[str] = set()
        self.endless: set[str] = set()

    def add(self, addresses: Iterable[str], page: str, steps: int) -> None:
        """The links of a page, which itself took so many `steps`."""
        own = self._within(page)
        own_form, own_date = _VARYING.sub("0", own), _date_in(own)
        for address in addresses:
            if address in self._found:
                continue
            if address not in self._area:
                self._found.add(address)
                self.outside.add(address)
                continue
            rest, is_new = self._within(address), identity(address) not in self._known
            form = _VARYING.sub("0", rest)
            if own_date and _date_in(rest) not in ("", own_date) and leads_to(address) == "page":
                self._turned.add(rest)
                # The first such page may be a schedule, which lists real pages, however many.
                self._dated[form] += own in self._turned
                if is_new and own in self._turned and self._dated[form] > CALENDAR_PAGES:
                    self.endless.add(address)
                    continue
            self._found.add(address)
            self.endless.discard(address)
            further = steps + (form == own_form)
            heapq.heappush(self._waiting, Link(is_new, further, next(self._numbers), address))

    def pop(self) -> Link | None:
        return heapq.heappop(self._waiting) if self._waiting else None

    def _within(self, address: str) -> str:
        """A date in the course's own address makes no calendar of it."""
        return identity(address).removeprefix(str(self._area).rstrip("/"))


def _date_in(address: str) -> str:
    """What sets a calendar's page apart from its others. Empty for any other address."""
    if _OF_A_CALENDAR.search(address):
        return " ".join(_VARYING.findall(address))
    return " ".join(_DATE.findall(address))
