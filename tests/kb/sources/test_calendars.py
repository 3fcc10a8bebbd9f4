import logging

import pytest

from core.settings import read_settings
from core.store import tables
from kb.sources.connector import locate
from kb.sources.locations import shown
from tests.calendars import calendar, event
from tests.helpers import rows
from tests.kb.sources.site import html
from tests.kb.watching import indexed

TOKEN = "Zq7xK2mPw9LbT4vRn8Ys"


def feed(day, stamp="20270101T000000Z"):
    lines = (f"DTSTART;VALUE=DATE:202703{day}", f"DTSTAMP:{stamp}", f"URL:https://lms.example/{TOKEN}/1")
    return calendar("X-WR-CALNAME:Biology", event("a", "Field trip", *lines))


@pytest.mark.parametrize("path", [f"/feeds/calendars/user_{TOKEN}.ics", f"/feed/{TOKEN}"])
def test_a_calendar_is_followed_and_its_token_shows_nowhere(app, follower, site, footnote, caplog, path):
    caplog.set_level(logging.INFO)
    site.pages = {path: feed(16), "/robots.txt": "User-agent: *\nDisallow: /feeds/"}
    reports = [follower.add(site.url + path)]
    site.pages[path] = feed(16, stamp="20270102T000000Z")
    reports.append(follower.add(site.url + path))
    site.pages[path] = feed(17)
    reports.append(follower.sync())
    for broken in (html("Sign in"), 404):
        site.pages[path] = broken
        reports.append(follower.sync())
        assert "copy its iCal or feed address again" in reports[-1].error
    assert [(each.added, each.unchanged, each.updated) for each in reports[:3]] == [
        (1, 0, 0),
        (0, 1, 0),
        (0, 0, 1),
    ]
    assert indexed(app)["Biology.ics"].startswith("Field trip is on Wednesday 17 March 2027.")
    stored = [rows(app, table) for table in (tables.documents, tables.chunks, tables.originals)]
    originals = [row.content for row in stored[-1]]
    assert TOKEN not in f"{reports} {footnote('sources').output} {caplog.text} {stored} {originals}"
    assert follower.sources.forget(follower.kb_id, reports[0].location) and indexed(app) == {}


@pytest.mark.parametrize(
    "address",
    [
        f"webcal://p1.example/published/2/{TOKEN}",
        f"https://p1.example/calendar/ical/me%40x.org/private-{TOKEN}/basic.ics",
        f"https://p1.example/calendar/export_execute.php?userid=4&authtoken={TOKEN}&preset_what=all",
    ],
)
def test_the_addresses_that_calendars_give_out_are_known_before_they_are_fetched(address):
    kind, location = locate(address, read_settings({}), trusted=False)
    assert (kind, location[:19]) == ("calendar", "https://p1.example/")
    assert shown(address) == shown(location) and TOKEN not in shown(location)


def test_a_calendar_is_waited_for_when_its_server_asks(follower, site, pauses):
    site.pages["/a.ics"] = feed(16)
    site.limit("/a.ics")
    assert follower.add(f"{site.url}/a.ics").added == 1 and pauses == [7]
