from datetime import timedelta

from sqlalchemy import update

from core import clock
from core.store import tables
from footnote.background import start_upkeep
from tests.helpers import execute, search
from tests.kb.sources.site import Site, html
from tests.running import serving
from tests.standins.waiting import wait_until

BUS = "When does the bus leave?"


def test_an_admin_follows_a_page_and_it_stays_current(env, chat):
    with Site() as site, serving(env | {"FOOTNOTE_ALLOWED_HOSTS": "127.0.0.1"}, chat) as app:
        site.pages["/guide"] = html("The bus leaves at eight.")
        chat.answer(BUS)
        added = chat.kb_text("add", address=f"{site.url}/guide", user=chat.admin)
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
