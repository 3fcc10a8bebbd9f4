import csv
import io
from datetime import UTC, datetime, timedelta
from unicodedata import normalize
from urllib.parse import urlsplit

import pytest
from sqlalchemy import update

from bots.web.dashboard import documents as documents_page
from bots.web.dashboard import export, interactions
from core import clock
from core.store import tables, votes
from tests.bots.web.dashboard.visitor import WIFI, Visitor, asked_in_chat, record
from tests.helpers import add_file, execute


def exported(page):
    address = page.html.css_first("[formaction]").attributes["formaction"]
    content = page.visitor.send("GET", address, params=urlsplit(page.url).query).content
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_lists_are_paged_and_keep_their_filters(admin, monkeypatch):
    monkeypatch.setattr(interactions, "PAGE_SIZE", 2)
    monkeypatch.setattr(documents_page, "PAGE_SIZE", 3)
    for number in range(3):
        record(admin.app, f"Is it 100% number {number}?")
        record(admin.app, "Is it 1000?")
    page = admin.page("/interactions", search="100%")
    assert page.texts("li h2") == ["Is it 100% number 2?", "Is it 100% number 1?"]
    assert page.follow("Next").texts("li h2") == ["Is it 100% number 0?"]
    assert len(exported(page.follow("Next"))) == 3
    assert admin.page("/documents").follow("Next").texts(".file .name") == ["glossary.yaml"]

    today = clock.now().date()
    assert admin.page("/interactions", to=today - timedelta(days=2)).text(".empty h2") == "Nothing matches"
    assert "6 matching" in admin.page("/interactions", to=today).text(".title")
    assert admin.page("/interactions", to="9999-12-31").status == 422
    for path in ("", "/gaps", "/taught", "/interactions", "/documents", "/try"):
        for odd in ("9999999", "9" * 30, "²\0"):
            names = ("page", "days", "status", "search", "since", "taught", "conversation")
            page = admin.page(path, **dict.fromkeys(names, odd))
            assert page.status == 200 and "Page 9" not in page.text()
    past_the_end = admin.page("/interactions", search="100%", page=7)
    assert past_the_end.texts("li h2") == ["Is it 100% number 0?"] and "Page 2 of 2" in past_the_end.text()


@pytest.mark.usefixtures("on_each_database")
def test_a_search_ignores_case_in_any_script_and_takes_signs_as_typed(app, serve):
    found_by = {
        "Where is the École?": ("école", "ÉCOLE", normalize("NFD", "école")),
        normalize("NFD", "Über uns?"): ("über",),
        "Где РАСПИСАНИЕ?": ("расписание",),
        "ΟΔΟΣ Αθηνάς": ("οδος", "ΑΘΗΝΆΣ"),
        "Die Straße": ("STRASSE", "straße"),
        "İzmir kapısı": ("izmir", "KAPISI"),
        "ส่งการบ้าน a_b (c++) [x] \\d $5": ("การบ้าน", "_", "(C++) [X] \\D $"),
    }
    for question in found_by:
        record(app, question)
    add_file(app, "École.txt", "Words.")
    admin = Visitor(serve(app, workers=False))
    admin.log_in()
    for question, searches in found_by.items():
        for search in searches:
            [found] = admin.page("/interactions", search=search).texts("li h2")
            assert normalize("NFC", found) == normalize("NFC", question)
    assert admin.page("/documents", search="école").texts(".file .name") == ["École.txt"]
    assert [admin.page("/interactions", search="és" * n).status for n in (500, 501)] == [200, 422]


def test_the_days_of_a_filter_are_those_of_the_zone_that_it_names(admin):
    record(admin.app, "Late?", at=datetime(2026, 3, 9, 23, 30, tzinfo=UTC))
    day = {"from": "2026-03-10", "to": "2026-03-10"}
    for zone, found in {
        "Asia/Calcutta": ["Late?"],
        "America/Lima": [],
        "": [],
        "../x": [],
        "Asia": [],
    }.items():
        assert admin.page("/interactions", zone=zone, **day).texts("li h2") == found


def test_interactions_show_citations_and_votes_but_not_who_asked_privately(admin):
    public = asked_in_chat(admin.app, "When is homework 3 due?", "UPUBLIC")
    asked_in_chat(admin.app, WIFI, "UPRIVATE", private=True)
    with admin.app.database.write() as connection:
        votes.cast(connection, admin.api.kb_id(), public.interaction_id, "slack:UVOTER", True)
    page = admin.page("/interactions")
    assert page.texts(".sources a") == ["syllabus.md › Homework 3: Recursion"]
    assert "1 helpful" in page.text()
    assert [(row["asker"], row["helpful_count"]) for row in exported(page)] == [
        ("", "0"),
        ("slack:UPUBLIC", "1"),
    ]
    for shown in (page, admin.page("/gaps"), admin.page()):
        assert "UPRIVATE" not in shown.response.text
        assert WIFI not in shown.text()
    assert admin.page("/interactions", vote="helpful").texts("li h2") == ["When is homework 3 due?"]


def test_the_export_holds_every_row_once_keeps_thai_and_runs_no_formula(admin, monkeypatch):
    monkeypatch.setattr(export, "ROWS_AT_ONCE", 2)
    cells = {
        "=1+1": "'=1+1",
        "\t@SUM(A1)": "'\t@SUM(A1)",
        "+1": "'+1",
        "-2+3": "'-2+3",
        "a\n=B1;": "a\n'=B1;",
        "a;=B1": "a;'=B1",
        'ส่งการบ้าน, "เมื่อไหร่"\nครับ': 'ส่งการบ้าน, "เมื่อไหร่"\nครับ',
        "x = 1": "x = 1",
    }
    for question in cells:
        record(admin.app, question)
    page = admin.page("/interactions")
    assert [row["question"] for row in exported(page)] == list(cells.values())[::-1]
    execute(admin.app, update(tables.interactions).values(created_at=clock.now()))
    assert sorted(row["question"] for row in exported(page)) == sorted(cells.values())
