from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest

from bots.web.errors import OUTAGE
from core import clock
from core.errors import FootnoteError, UnavailableError
from core.store import retention, tables
from core.store.conversations import Asker
from tests.bots.web.dashboard.visitor import WIFI, Visitor, asked_in_chat, record
from tests.helpers import add_file, execute, rows, unknown_with

HOSTILE = "<img id=evil src=x onerror=alert(1)>\"'></textarea><script id=evil>{{7*7}}</script>"


def test_a_first_start_says_what_to_do_on_every_page(app, serve):
    visitor = Visitor(serve(app, workers=False))
    execute(app, tables.knowledge_bases.delete())
    page = visitor.log_in()
    assert page.text(".empty h2") == "Start with a document"
    for tab in ("Gaps", "Taught answers", "Interactions", "Documents"):
        assert page.follow(tab).text(".empty p")
    assert "is empty" in page.follow("Try it").text(".notice")


@pytest.mark.usefixtures("on_each_database")
def test_the_overview_counts_each_utc_day_and_gives_its_median_and_95th_percentile(app, serve, monkeypatch):
    midnight = datetime(2026, 3, 10, tzinfo=UTC)
    monkeypatch.setattr(clock, "now", lambda: midnight + timedelta(hours=9))
    monkeypatch.setenv("PGTZ", "Asia/Bangkok")
    for took in range(100, 2100, 100):
        record(app, at=midnight, took=took)
    record(app, status="error", at=midnight, took=60_000)
    record(app, at=midnight - timedelta(seconds=1), took=70)
    record(app, at=midnight - timedelta(days=20))

    page = Visitor(serve(app, workers=False)).log_in()
    assert "of all time" in page.text(".title")
    assert page.texts(".stats dd") == ["23", "0 0%", "22 96%", "0", "1"]
    assert [[cell.text() for cell in row.css("th, td")] for row in page.html.css("tbody tr")] == [
        ["10 Mar", "0", "20", "1"],
        ["9 Mar", "0", "1", "0"],
        ["10 Mar", "1 s", "1.9 s"],
        ["9 Mar", "70 ms", "70 ms"],
    ]
    # The axis ends at 30.
    assert [bar.attributes["height"] for bar in page.html.css(".plot rect.unknown")] == ["3.33%", "66.67%"]
    assert "Database circuit closed Healthy Queue waiting or running0 jobs" in page.text()
    assert len(page.follow("30 days").html.css("tbody tr")) == 6


@pytest.mark.usefixtures("on_each_database")
def test_the_overviews_days_are_those_of_the_time_zone_even_when_its_clocks_change(app, serve, monkeypatch):
    last_second = datetime(2026, 3, 9, 3, 59, 59, tzinfo=UTC)  # of 8 March, which had 23 hours in New York
    monkeypatch.setattr(clock, "now", lambda: last_second + timedelta(hours=21))
    for seconds in (-23 * 3600, 1 - 23 * 3600, 0, 1):
        record(app, at=last_second + timedelta(seconds=seconds))
    execute(app, tables.knowledge_bases.update().values(time_zone="America/New_York"))
    table = Visitor(serve(app, workers=False)).log_in().html.css_first("table")
    assert [[cell.text() for cell in row.css("th, td")][::2] for row in table.css("tr")] == [
        ["Day (America/New_York)", "Unknown"],
        ["9 Mar", "1"],
        ["8 Mar", "2"],
        ["7 Mar", "1"],
    ]


@pytest.mark.usefixtures("on_each_database")
def test_the_overview_counts_private_questions_without_their_words_and_follows_erasure(app, serve):
    def shown():
        page = visitor.page("")
        return page.texts(".stats dd")[0], page.texts(".brief bdi"), page.texts(".brief .warn")

    (visitor := Visitor(serve(app, workers=False))).log_in()
    for question in (WIFI.lower(), WIFI.lower(), "Is there a dress code?"):
        asked_in_chat(app, question, "U2", private=True)
    asked_in_chat(app, WIFI)
    assert shown() == ("4", [WIFI], ["3 times"])
    assert "See all 1 and teach" in visitor.page("").text()
    with app.database.write() as connection:
        retention.forget(connection, "slack:U2")
    assert shown() == ("1", [WIFI], ["1 time"])
    with app.database.write() as connection:
        retention.delete_before(connection, clock.now())
    assert shown() == ("0", [], [])


def test_teaching_a_gap_closes_it_and_offers_once_to_post_in_its_public_threads(admin):
    asked_in_chat(admin.app, "Where can I park my car?")
    asked_in_chat(admin.app, WIFI, thread="2.2")
    asked_in_chat(admin.app, WIFI, "U2", private=True)
    page = admin.page("/gaps")
    assert page.texts(".gap h2") == [WIFI, "Where can I park my car?"]

    refused = page.submit(
        "Save", question="What's the wifi's password?", answer="It is tulip.", url="nowhere"
    )
    assert (refused.status, refused.text("textarea")) == (422, "It is tulip.")
    saved = refused.submit("Save", url="")
    assert f"1 gap closed: {WIFI}asked 2 times" in saved.text(".notice")
    assert saved.texts(".gap h2") == ["Where can I park my car?"]

    assert "on its way to 1 thread" in saved.submit("Post the answer in the 1 recent thread").text(".notice")
    [job] = rows(admin.app, tables.jobs)
    assert (job.workspace, "2.2" in job.id) == ("slack:T1", True)
    assert "Post the answer" not in admin.open(saved.url).text()
    assert saved.submit("Dismiss").text(".empty h2") == "No open gaps"
    logged = sorted(row.action.split()[0] for row in rows(admin.app, tables.audit_log))
    assert logged == ["dismissed", "had", "taught"]


def test_the_gaps_still_show_while_new_questions_cannot_be_grouped(admin, monkeypatch):
    def fail(_kb_id):
        raise UnavailableError("The embedding server is down.")

    record(admin.app, WIFI)
    admin.page("/gaps")
    monkeypatch.setattr(admin.app.gaps, "group", fail)
    page = admin.page("/gaps")
    assert page.texts(".gap h2") == [WIFI]
    assert page.text("[role=alert]").endswith("The embedding server is down.")


def test_a_failed_model_is_an_outage_whose_cause_a_limited_key_is_not_told(app, serve, monkeypatch):
    monkeypatch.setattr(app.models, "embedder", Mock(side_effect=FootnoteError("/srv/models is damaged.")))
    record(app, WIFI)
    record(app, "Where can I park my car?")
    limited = Visitor(serve(app, workers=False).with_key("default"))
    assert limited.log_in().text(".problem").endswith(OUTAGE)
    refused = limited.teach(WIFI, "It is tulip.")
    assert (refused.status, refused.text("[role=alert]")) == (503, OUTAGE)
    assert refused.text("textarea") == "It is tulip."


def test_a_taught_answer_is_listed_edited_and_removed_after_asking(admin):
    admin.ask(WIFI).follow("Teach the answer").submit("Save", answer="It is tulip.", author="The office")
    edited = (
        admin.page("/taught").follow("Edit").submit("Save", answer="It is **daisy**.\r\n\r\n3. a\r\n   - b")
    )
    assert (edited.texts(".prose strong"), edited.texts("ol[start='3'] > li > ul > li")) == (["daisy"], ["b"])
    answered = admin.ask(WIFI)
    assert "daisy" in answered.follow("Answer by The office (1)").text("#cited")

    confirmation = edited.follow("Remove")
    assert rows(admin.app, tables.taught_answers)
    assert confirmation.submit("Remove the answer").text(".empty h2") == "Nothing has been taught yet"


def test_a_taught_answer_looks_the_same_to_its_author_and_to_askers(admin):
    typed = "# Wifi\n\nIt is **tulip**, in __init__ or 2*3*4.\n\n> [Help](https://a.invalid/b)"
    listed, answered = admin.teach(WIFI, typed), admin.ask(WIFI)
    for page in (listed, answered, answered.follow("Answer by"), listed.follow("Remove")):
        assert page.text(".prose").startswith("# Wifi It is tulip, in __init__ or 2*3*4. > Help")
        assert (page.texts(".prose strong"), page.texts(".prose a:not(.marker)")) == (["tulip"], ["Help"])


def test_a_quote_in_a_files_name_stays_a_quote(admin):
    page = admin.upload({'say "hi" 100%25.md': b"Words."})
    assert page.texts(".file .name")[0] == 'say "hi" 100%25.md'


def test_a_citation_from_chat_leads_back_to_its_conversation(admin):
    record(admin.app, "Another?")
    asked_in_chat(admin.app, "When is homework 3 due?")
    back = admin.page("/interactions").follow("[1]").follow("Back to the conversation")
    assert back.texts("li h2") == ["When is homework 3 due?"]


def test_trying_takes_follow_ups_and_votes_and_keeps_a_question_that_is_too_long(admin):
    page = admin.ask("When is homework 3 due?").submit("Ask", question="How much is it worth?")
    assert "8%" in page.texts(".prose")[1]
    refused = page.submit("Ask", question="why " * 200)
    assert (refused.status, len(refused.texts(".turn"))) == (422, 2)
    assert refused.html.css_first("[name=question]").attributes["value"] == "why " * 200
    assert page.submit("Not helpful").follow("Gaps").texts(".gap h2") == ["When is homework 3 due?"]

    in_chat = asked_in_chat(admin.app, WIFI, private=True)
    assert not admin.page("/try", conversation=in_chat.conversation_id).texts(".turn")


def test_hostile_text_stays_text_on_every_page(admin):
    name = f"{HOSTILE.replace('/', '')}.txt"
    add_file(admin.app, name, f"The canteen opens at noon {HOSTILE} every day.")
    answered = admin.ask(f"When does the canteen open? {HOSTILE}")
    taught = admin.teach(
        f"Who? {HOSTILE}", f"{HOSTILE} [a](javascript:alert(1)) ![b](http://a.invalid/b)", author=HOSTILE
    )
    record(admin.app, HOSTILE)
    listed = admin.page("/documents")
    for page in (
        *(answered, admin.ask("When does the canteen open?").follow("[1]"), listed, listed.follow("Remove")),
        *(taught, taught.follow("Edit"), taught.follow("Remove"), admin.page(), admin.page("/gaps")),
        admin.page("/interactions", search=HOSTILE),
    ):
        assert "<img id=evil src=x" in page.text(), page.url
        assert not page.html.css("#evil, main script, main img, [href^=javascript], [style]"), page.url


def test_a_suggestion_leads_to_its_section_and_its_gap_is_linked_with_one_button(admin):
    add_file(admin.app, "rooms.csv", "Room,Seats\n" + "".join(f"Hall{n},{n}\n" for n in range(1000, 1500)))
    asker = Asker("slack:U1", "slack:T1", False, "C1", "1.1")
    unknown_with(admin.app, "How big is the first room?", "Room: Hall1000", asker=asker)
    listed = admin.page("/interactions")
    assert "Room: Hall1000 · Seats: 1000" in listed.text(".places")
    source = listed.follow("rooms.csv")
    assert source.texts("mark")[0] == "Room: Hall1000 · Seats: 1000"
    assert "Hall1499" not in source.text() and "Hall1499" in source.follow("Later in this section").text()

    report = admin.page("/gaps")
    assert "probably say this (1)" in report.text()
    linked = report.submit("Link to this section")
    assert "No open gaps" in linked.text() and "1 recent thread" in linked.text("#post")
    assert "probably say this (1)" in linked.follow("See the links").submit("Undo the link").text()
