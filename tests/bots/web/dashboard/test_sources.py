import pytest

from core.store import jobs, tables
from footnote.background import start_workers
from tests.bots.web.dashboard.visitor import Visitor, logged
from tests.helpers import rows
from tests.kb.sources.site import Site, html
from tests.standins.waiting import wait_until


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def env(env):
    return env | {"FOOTNOTE_ALLOWED_HOSTS": "127.0.0.1"}


def settled(visitor):
    def is_idle():
        with visitor.app.database.read() as connection:
            return not jobs.open_count(connection)

    wait_until(is_idle, 60, "the jobs to end")
    return visitor.page("/sources")


def test_a_source_outlives_a_restart_is_synced_shows_its_problem_and_is_removed(admin, site, make_app, serve):
    site.pages["/guide?token=hunter3"] = html("The boat leaves at nine.")
    page = admin.page("/sources")
    assert "everyone in your Slack workspace" in page.text("#audience")
    waiting = page.submit("Add the source", address=f" http://ann:hunter2@{site.host}/guide?token=hunter3 ")
    assert waiting.texts("#live[data-pending] li") == [f"{site.url}/guideWaiting"]
    assert site.requests == []
    assert "hunter" not in waiting.response.text + str(rows(admin.app, tables.jobs))

    admin.app.close()
    admin = Visitor(serve(make_app()))
    admin.log_in()
    page = settled(admin)
    assert (page.texts("#live:not([data-pending]) .badge"), "1 document" in page.text()) == (["Synced"], True)
    assert "Last sync" in page.text(".source")

    site.pages["/guide?token=hunter3"] = 403
    page.submit("Sync now")
    page = settled(admin)
    assert "wants a sign-in" in page.text(".problem") and "1 document" in page.text()
    assert "hunter" not in page.response.text + page.follow("Remove").response.text

    emptied = page.follow("Remove").submit("Remove the source")
    assert emptied.text(".empty h2") == "No sources yet" and site.host not in emptied.text()
    assert len(rows(admin.app, tables.documents)) == 4
    address = f"{site.url}/guide"
    assert logged(admin.app) == [
        f"added {address} to default",
        f"synced {address} in default",
        f"stopped following {address} in default",
    ]


def test_crawling_is_a_choice_and_an_address_that_fails_says_why(admin, site):
    for part in ("a", "b"):
        site.pages[f"/{part}/"] = html(f'Part {part} has <a href="more">more</a>.')
        site.pages[f"/{part}/more"] = html(f"More of part {part}.")
    start_workers(admin.app, admin.app.repliers)
    page = admin.page("/sources")
    page.submit("Add the source", address=f"{site.url}/a/")
    assert "It links to 1 more" in settled(admin).text("#report")
    page.submit("Add the source", address=f"{site.url}/b/", crawl="yes")
    page.submit("Add the source", address=f"{site.url}/gone")
    gone, crawled, single = settled(admin).texts(".source")
    assert ("404" in gone, "2 documents" in crawled, "1 document " in single) == (True, True, True)


def test_what_cannot_be_added_is_refused_at_once_without_its_password(admin, tmp_path):
    page = admin.page("/sources")
    for address in (str(tmp_path), "", "ftp://ann:hunter2@127.0.0.1/a", "http://ann:hunter2@[/a"):
        refused = page.submit("Add the source", address=address)
        assert (refused.status, "address" in refused.text("[role=alert]")) == (422, True)
        assert "hunter2" not in refused.response.text
    assert rows(admin.app, tables.jobs) == []
