from datetime import timedelta

from sqlalchemy import update

from core import clock
from core.store import tables
from footnote.background import start_upkeep
from tests.helpers import execute, rows, search
from tests.kb.sources.site import Site, html
from tests.running import serving
from tests.standins.waiting import wait_until

BUS = "When does the bus leave?"


def test_an_admin_follows_a_page_and_it_stays_current(env, chat, monkeypatch):
    with Site() as site, serving(env | {"FOOTNOTE_ALLOWED_HOSTS": "127.0.0.1"}, chat) as app:
        site.pages["/guide"] = html("The bus leaves at eight.")
        chat.answer(BUS)
        told = []
        monkeypatch.setattr(
            replier := app.repliers[chat.platform],
            "announce",
            lambda job, note, send=replier.announce: told.append((note, site.paths)) or send(job, note),
        )
        added = chat.kb_text("add", address=f"http://ada:hunter2@{site.host}/guide", user=chat.admin)
        [(note, requested_by_then)] = told
        assert (note.audience.is_default, requested_by_then) == (True, [])
        assert "not carried over" in note.lines[1]
        assert "can ask about it, except in channels that use another one." in added
        assert "shared with" not in added
        assert "hunter2" not in repr(
            [note, added, *(rows(app, table) for table in tables.metadata.sorted_tables)]
        )
        assert "1 added" in added
        assert "closes 1 gap" in added
        question = chat.ask(BUS)
        assert "at eight" in chat.reply_to(question)
        assert f"{site.url}/guide#rules" in str(chat.replies(question))
        assert chat.previews(chat.replies(question)[0]) == []

        site.pages["/guide"] = html("The bus leaves at nine.")
        assert "1 updated" in chat.kb_text("sync", user=chat.admin)
        assert "at nine" in chat.answer(BUS)

        site.pages["/guide"] = html("The bus leaves at ten.")
        execute(app, update(tables.sources).values(synced_at=clock.now() - timedelta(hours=25)))
        start_upkeep(app)
        wait_until(
            lambda: any("at ten" in c.passage.content for c in search(app, BUS)), 60, "the scheduled sync"
        )


def test_a_thai_question_hints_at_the_setting_that_makes_it_work(env, course, slack):
    question = "ใครเป็นผู้คิดค้น merge sort"
    with serving(env, slack):
        assert "/kb language multi" in slack.answer("การบ้านส่งช้าได้กี่วัน")
        assert "multi" in slack.kb_text("language", setting="multi", user=slack.admin)
        assert "1945" in slack.answer(question)
