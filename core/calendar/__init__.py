"""What happens when: calendars, the dated lines of documents, and time zones."""


def starts_as_calendar(text: str) -> bool:
    return text[:200].lstrip().upper().startswith("BEGIN:VCALENDAR")
