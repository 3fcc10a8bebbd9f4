"""Calendars as their programs export them."""


def event(uid, title, *lines, kind="VEVENT"):
    return "\n".join([f"BEGIN:{kind}", f"UID:{uid}", f"SUMMARY:{title}", *lines, f"END:{kind}"])


def calendar(*parts):
    return "\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""]).replace("\n", "\r\n")


BERLIN = "TZID=Europe/Berlin"
COURSE = calendar(
    "X-WR-CALNAME:Biology 101",
    event(
        "lecture",
        "Lecture",
        f"DTSTART;{BERLIN}:20270301T100000",
        f"DTEND;{BERLIN}:20270301T113000",
        "RRULE:FREQ=WEEKLY;BYDAY=MO,WE;UNTIL=20270331T080000Z",
        f"EXDATE;{BERLIN}:20270315T100000",
        "LOCATION:Hall B",
    ),
    event(
        "lecture", "Lecture", f"RECURRENCE-ID;{BERLIN}:20270317T100000", f"DTSTART;{BERLIN}:20270318T140000"
    ),
    event("lecture", "Lecture", "RECURRENCE-ID:20270322T090000Z", "STATUS:CANCELLED"),
    event("event-assignment-7", "Cell essay", "DTSTART:20270316T225900Z", "DTEND:20270316T225900Z"),
    event("quiz", "Quiz 2 closes", "DTSTART:20270319T233000Z", "CATEGORIES:BIO101"),
    event("review", "Quiz review", "DTSTART:20270312T120000Z"),
    event("trip", "Field trip", "DTSTART;VALUE=DATE:20270324", "DTEND;VALUE=DATE:20270327"),
    event("form", "Safety form", "DUE;VALUE=DATE:20270415", kind="VTODO"),
    event("done", "Buy a lab coat", "DUE;VALUE=DATE:20270317", "STATUS:COMPLETED", kind="VTODO"),
)
