"""Each service, added where people paste its address."""

from contextlib import ExitStack

import pytest

from tests.bots.web.dashboard.test_sources import settled
from tests.bots.web.dashboard.visitor import Visitor
from tests.chats import SlackChat
from tests.helpers import ask
from tests.running import serving
from tests.standins.confluence import ConfluenceStandIn
from tests.standins.drive import FOLDER, FakeDrive
from tests.standins.notion import NotionStandIn

FACT, QUESTION = "Staff get 25 days of paid leave a year.", "How many days of paid leave do staff get?"


@pytest.fixture
def addresses(env):
    with ExitStack() as stack:
        drive, notion, wiki = map(stack.enter_context, (FakeDrive(), NotionStandIn(), ConfluenceStandIn()))
        env.update(drive.env | notion.env | wiki.env, FOOTNOTE_GOOGLE_KEY=drive.key)
        folder = drive.put("Staff", kind=FOLDER, shared=True)
        drive.put("leave.md", FACT.encode(), folder)
        wiki.add("Leave", f"<p>{FACT}</p>")
        yield [
            folder.link,
            f"https://www.notion.so/{notion.page('Leave', FACT)}",
            f"{wiki.url}/wiki/spaces/ENG",
        ]
        assert not (drive.violations or notion.violations or wiki.violations)


def test_the_operator_adds_each_on_the_dashboard_and_doctor_tries_them(addresses, make_app, serve, footnote):
    operator = Visitor(serve(make_app()))
    operator.log_in()
    for address in addresses:
        operator.page("/sources").submit("Add the source", address=address)
    page = settled(operator)
    assert ["1 document" in source for source in page.texts(".source")] == [True] * 3
    assert ask(operator.app, QUESTION).citations[0].url
    checked = footnote("doctor").stdout
    assert all(name in checked for name in ("Drive", "Notion", "Confluence"))


@pytest.mark.parametrize("allowed", range(3), ids=["drive", "notion", "confluence"])
def test_an_admin_in_chat_adds_only_what_the_operator_has_allowed(addresses, env, allowed):
    with SlackChat() as slack, serving(env | {"FOOTNOTE_ALLOWED_SOURCES": addresses[allowed]}, slack):
        replies = [slack.kb_text("add", address=address, user=slack.admin) for address in addresses]
        assert "1 added" in replies.pop(allowed)
        assert all("FOOTNOTE_ALLOWED_SOURCES" in reply for reply in replies)
        assert "25 days" in slack.answer(QUESTION).replace("*", "")
