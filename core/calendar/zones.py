"""Time zones, by the names that people type."""

import re
import unicodedata
from datetime import date
from difflib import get_close_matches
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from core import clock
from core.errors import GuidanceError
from core.store.knowledge_bases import StoredKb

# The zones named "EST" and "MST" have no summer time, which is not what people mean by them.
_SPOKEN = {
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cdt central",
    "America/Denver": "mt mst mdt mountain",
    "America/Los_Angeles": "pt pst pdt pacific",
    "Europe/Berlin": "cet cest",
    "Europe/London": "uk",
    "UTC": "utc gmt",
}
_NO_CITY = re.compile(r"^Etc/|/(?:North|South|East|West|General|Continental)$")
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-]) ?(\d\d?)(?::?00)?")


def zone_named(text: str) -> str:
    """The IANA name for "Europe/Berlin", "berlin", "new york" or "UTC+7"."""
    typed = _plain(text)
    if offset := _OFFSET.fullmatch(text.strip().casefold().replace("−", "-")):
        # These zones have their signs the other way round.
        typed = f"etc/gmt{'-' if offset[1] == '+' else '+'}{int(offset[2])}"
    names = _names()
    if found := names.get(typed) or names.get(re.sub(r"(?: standard| daylight)? time$", "", typed)):
        return found
    close = get_close_matches(typed[:60], names, 1, 0.8)
    example = f"did you mean {names[close[0]]}?" if close else None
    raise GuidanceError(
        f"I don't know that time zone; {example or 'give its main city or its name, such as Europe/Berlin.'}"
    )


def zone_set_for(kb: StoredKb) -> ZoneInfo | None:
    """Its own, else that of a wider knowledge base."""
    return next((ZoneInfo(layer.time_zone) for layer in kb.layers if layer.time_zone), None)


def today_in(kb: StoredKb) -> tuple[date, str]:
    """With the name of the zone in which it is that day."""
    zone = zone_set_for(kb) or ZoneInfo("UTC")
    return clock.now().astimezone(zone).date(), zone.key


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().casefold()
    spaced = re.sub(r"_|-(?!\d)", " ", letters.replace(".", "")).strip("\"'` ")
    return re.sub(" ?/ ?", "/", " ".join(spaced.split()))


@cache
def _names() -> dict[str, str]:
    zones = sorted(available_timezones() - {"localtime", "Factory"})
    cities = [zone for zone in zones if not _NO_CITY.search(zone)]
    return (
        {_plain(zone): zone for zone in zones}
        | {_plain(zone.rpartition("/")[2]): zone for zone in cities}
        | {name: zone for zone, spoken in _SPOKEN.items() for name in spoken.split()}
    )
