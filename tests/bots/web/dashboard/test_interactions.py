import csv
import io
from datetime import timedelta

from sqlalchemy import update

from bots.web.dashboard import documents as documents_page
from bots.web.dashboard import export, interactions
from core import clock
from core.store import tables, votes
from tests.bots.web.dashboard.visitor import WIFI, asked_in_chat, record
from tests.helpers import execute


def exported(page):
    content = page.visitor.send("GET", page.link("Export")).content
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
            assert admin.page(path, **dict.fromkeys(names, odd)).status == 200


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
