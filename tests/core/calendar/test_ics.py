from itertools import islice
from zoneinfo import ZoneInfo

import pytest

from core.calendar.ics import read_calendar
from core.calendar.zones import zone_named
from core.errors import GuidanceError, UnreadableFileError
from kb.readers import read_document
from tests.calendars import COURSE, calendar, event


def starts(text, title="A"):
    """In UTC."""
    return sorted(
        f"{start.replace(tzinfo=each.zone).astimezone(ZoneInfo('UTC')):%m-%d %H:%M}"
        for each in read_calendar(text).events
        if each.title == title and not each.status
        for start in islice(each.starts(), 12)
    )


def test_a_series_keeps_its_hour_in_summer_and_has_its_exceptions():
    assert starts(COURSE, "Lecture")[3:] == [
        "03-10 09:00",
        "03-18 13:00",
        "03-24 09:00",
        "03-29 08:00",
        "03-31 08:00",
    ]


def test_a_change_to_all_later_repeats_moves_them():
    weekly = event("a", "A", "DTSTART:20270104T090000Z", "RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=4")
    moved = event("a", "A", "RECURRENCE-ID;RANGE=THISANDFUTURE:20270118T090000Z", "DTSTART:20270119T100000Z")
    assert starts(calendar(weekly, moved)) == ["01-04 09:00", "01-11 09:00", "01-19 10:00", "01-26 10:00"]


def test_a_rule_as_exchange_writes_it_and_an_empty_list_of_exceptions():
    lines = ("DTSTART:20270104T090000Z", "RRULE:FREQ=DAILY;COUNT=2;BYDAY=MO, TH", "EXDATE;VALUE=DATE:")
    assert starts(calendar(event("a", "A", *lines))) == ["01-04 09:00", "01-07 09:00"]


def test_outlooks_zones_are_read_and_one_calendars_own_zone_is_not_anothers():
    assert starts(calendar(event("a", "A", "DTSTART;TZID=Pacific Standard Time:20270701T090000"))) == [
        "07-01 16:00"
    ]
    for offset, expected in (("+0300", "07-01 06:00"), ("-0500", "07-01 14:00")):
        zone = (
            "BEGIN:VTIMEZONE\nTZID:Customized Time Zone\nBEGIN:STANDARD\nDTSTART:16010101T000000\n"
            f"TZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}\nEND:STANDARD\nEND:VTIMEZONE"
        )
        own = event("a", "A", "DTSTART;TZID=Customized Time Zone:20270701T090000")
        assert starts(calendar(zone, own)) == [expected]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_events_are_passages_whatever_the_file_is_called(encoding):
    texts = [block.text for block in read_document("export.txt", COURSE.encode(encoding)).blocks]
    assert "Cell essay is due on Tuesday 16 March 2027 at 22:59 (UTC)." in texts
    assert "Field trip is from Wednesday 24 March 2027 to Friday 26 March 2027." in texts
    assert "Lecture on Monday 22 March 2027 is cancelled." in texts


def test_what_is_private_or_unreadable_is_reported_and_the_rest_is_read():
    text = calendar(
        event("a", "A", "DTSTART:20270104T090000Z", "RRULE:FREQ=SECONDLY"),
        event("b", "Never again", "DTSTART:20270104T090000Z", "RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"),
        event("c", "Dentist", "DTSTART:20270104T090000Z", "CLASS:PRIVATE"),
        event("d", "Undated", "DTSTART:soon"),
    )
    reading = read_document("a.ics", text.encode())
    assert [block.text for block in reading.blocks if block.kind == "heading"] == ["A", "Never again"]
    assert reading.warnings == (
        "Took only the first date of 2 events whose repeats can't be followed.",
        "Left out 1 event marked private.",
        "Left out 1 event whose date can't be read.",
    )


@pytest.mark.parametrize("text", [COURSE[:400], "<!doctype html><p>Sign in</p>", calendar()])
def test_a_broken_calendar_gets_a_sentence_that_says_what_would_work(text):
    with pytest.raises(UnreadableFileError, match=r"^The calendar .*; export"):
        read_document("a.ics", text.encode())


def test_zones_are_found_as_people_type_them():
    typed = ["europe/berlin", "Berlin", "new york", "São Paulo", "EST", "Pacific time", "UTC+7", "utc"]
    assert list(map(zone_named, typed)) == [
        *["Europe/Berlin"] * 2,
        "America/New_York",
        "America/Sao_Paulo",
        "America/New_York",
        "America/Los_Angeles",
        "Etc/GMT-7",
        "UTC",
    ]
    with pytest.raises(GuidanceError, match="did you mean Europe/Berlin"):
        zone_named("berlinn")
    with pytest.raises(GuidanceError, match="such as Europe/Berlin"):
        zone_named("")
