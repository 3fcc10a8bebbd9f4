"""ICS calendars: a section for each event, so that search finds it like any passage."""

import re

from core.calendar.events import Event
from core.calendar.ics import read_calendar
from core.calendar.wording import series_dates, statement
from core.errors import UnreadableFileError
from kb.readers.blocks import Block, Reading
from kb.readers.html.page import read_html

# Google keeps a description as HTML.
_TAG = re.compile(r"<(?:br|p|a href|b|i|u|ul|ol|div|span|html-blob)\b[^<>]*>", re.IGNORECASE)


def read_ics(text: str) -> Reading:
    calendar = read_calendar(text)
    if not calendar.events:
        cause = "The calendar has no events that can be read; export a period that has some."
        raise UnreadableFileError(" ".join([cause, *calendar.warnings]))
    blocks = [block for event in calendar.events for block in _blocks(event)]
    return Reading(blocks, chapter_id=calendar.name or None, warnings=calendar.warnings)


def _blocks(event: Event) -> list[Block]:
    details = {"Where": event.place, "Category": event.course, "Link": event.url}
    lines = [
        statement(event),
        series_dates(event) if event.repeats and not event.status else "",
        *(f"{label}: {value}" for label, value in details.items() if value),
        *_paragraphs(event.description),
    ]
    return [Block("heading", event.title, level=1), *(Block("text", line) for line in lines if line.strip())]


def _paragraphs(description: str) -> list[str]:
    if not _TAG.search(description):
        return description.split("\n")
    return [block.text for block in read_html(description.replace("\n", "<br>")).blocks]
