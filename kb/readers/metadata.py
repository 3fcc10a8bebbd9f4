"""The dates that a file records outside its text, as "2026-01-31"."""

import re
from io import BytesIO
from typing import TYPE_CHECKING
from zipfile import ZipFile

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_DAY = r"\d{4}-\d\d-\d\d"
# The last change comes first. Each has its name in Open Graph and in schema.org.
_PAGE_FIELDS = (("article:modified_time", "dateModified"), ("article:published_time", "datePublished"))
# Where Office and OpenDocument files say when they were made and last changed.
_PROPERTY_PARTS = {"docProps/core.xml": ("created", "modified"), "meta.xml": ("creation-date", "date")}
_MOST_PROPERTY_BYTES = 100_000


def published_on(page: "LexborHTMLParser") -> str | None:
    linked_data = "".join(script.text() for script in page.css('script[type="application/ld+json"]'))
    for open_graph, schema in _PAGE_FIELDS:
        for selector in (f'meta[property="{open_graph}"]', f'[itemprop="{schema}"]'):
            values = (node.attrs.get("content") or node.attrs.get("datetime") for node in page.css(selector))
            # A list of posts has many dates, and none is its own.
            if len(days := {day[0] for value in values if (day := re.match(_DAY, value or ""))}) == 1:
                return days.pop()
        if len(days := set(re.findall(rf'"{schema}"\s*:\s*"({_DAY})', linked_data))) == 1:
            return days.pop()
    return None


def saved_on(office_file: bytes) -> str | None:
    """The day of the last edit, if the file was edited after the day that it was made.

    Otherwise the date may be that of an export, or of the template that a library starts from.
    """
    with ZipFile(BytesIO(office_file)) as package:
        name = next((name for name in _PROPERTY_PARTS if name in package.namelist()), None)
        if name is None:
            return None
        with package.open(name) as part:
            properties = part.read(_MOST_PROPERTY_BYTES).decode(errors="replace")
    created, modified = (
        re.search(rf"<\w+:(?:{field})(?:\s[^<>]{{0,200}})?>({_DAY})", properties)
        for field in _PROPERTY_PARTS[name]
    )
    return modified[1] if created and modified and modified[1] > created[1] else None
