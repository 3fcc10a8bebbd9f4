"""Pages that a site takes away, on purpose or by accident."""

import pytest

from core.store import documents
from kb.readers import read_document
from tests.kb.sources.site import html, redirect, sitemap
from tests.kb.watching import indexed
from tests.samples import make_pdf

PAGES = {"fees": "Fees are due in May.", "dogs": "Dogs stay outside.", "pool": "Swim from nine to five."}


def texts(app):
    return sorted(indexed(app).values())


def test_a_site_that_turns_into_one_notice_overwrites_nothing(app, follower, site):
    site.publish(**PAGES)
    site.pages |= {"/a.pdf": make_pdf(["Bring a towel."]), "/sitemap.xml": sitemap(*PAGES, "a.pdf")}
    follower.add(f"{site.url}/sitemap.xml")
    before, healthy = indexed(app), site.pages | {"/sitemap.xml": sitemap(*PAGES, "a.pdf", "new")}
    finnish = "Sivustoa huolletaan parhaillaan, palaamme pian takaisin."
    paths = ["/fees", "/dogs", "/a.pdf", "/new"]
    for pages in (
        dict.fromkeys([*paths, "/pool"], html("Down for maintenance.")),
        {path: html(f"{finnish} {path} 4f{number}") for number, path in enumerate(paths)},
        dict.fromkeys(paths, redirect("/pool")) | {"/pool": html(finnish)},
    ):
        site.pages = healthy | pages
        report = follower.sync()
        assert "shows a notice" in report.failures[0]
        assert indexed(app) == before


def test_a_single_page_outlasts_a_notice_and_follows_a_real_change(app, follower, site):
    site.pages["/pool"] = html(PAGES["pool"])
    follower.add(f"{site.url}/pool")
    for notice in (
        "<!doctype html><title>Maintenance</title><p>Thank you for your patience.</p>",
        html("Error establishing a database connection"),
        html('Tunnus ja salasana <input name="p" type="password">'),
        html("Page not found."),
    ):
        site.pages["/pool"] = notice
        assert follower.sync().error
        assert texts(app) == [PAGES["pool"]]
    for text in (f"{PAGES['pool']} Booking is temporarily unavailable.", "The pool has closed for good."):
        site.pages["/pool"] = html(text)
        assert follower.sync().ok
        assert texts(app) == [text]


def test_short_pages_from_one_template_all_follow_their_changes(app, follower, site):
    follower.add(site.publish(a="The fee for this room is 10.", b="The fee for this room is 20."))
    for a, b in (("11.", "21."), ("11, paid in advance.", "21, paid in advance.")):
        site.publish(a=f"The fee for this room is {a}", b=f"The fee for this room is {b}")
        assert follower.sync().updated == 2


@pytest.mark.parametrize("start", ["/fees", "/sitemap.xml"])
def test_pages_that_are_all_gone_on_purpose_go_at_once(app, follower, site, start):
    site.publish(**PAGES)
    follower.add(site.url + start)
    site.pages = dict.fromkeys(site.pages, 410)
    assert follower.sync().removed
    assert texts(app) == []
    site.publish(**PAGES)
    assert follower.sync().added


@pytest.mark.parametrize("start", ["/fees", "/sitemap.xml"])
def test_pages_that_all_answer_404_go_only_if_they_keep_doing_so(app, follower, site, wait, start):
    site.publish(**PAGES)
    follower.add(site.url + start)
    before = texts(app)
    for _ in range(2):
        site.publish(**PAGES)
        assert follower.sync().ok
        wait(24)
        site.pages.clear()
        for _ in range(3):
            assert "Nothing was removed" in follower.sync().error
        assert texts(app) == before
    wait(24)
    assert follower.sync().removed == len(before)
    assert texts(app) == []


def test_a_page_that_has_moved_or_gone_goes_though_a_part_of_the_sitemap_is_broken(app, follower, site):
    follower.add(site.publish(**PAGES))
    site.pages |= {"/sitemap.xml": sitemap("/lost.xml", index=True), "/dogs": 410, "/pool": redirect("/fees")}
    follower.sync()
    assert texts(app) == [PAGES["fees"]]


def test_the_charset_of_the_header_holds_also_when_the_original_is_read_again(app, follower, site):
    body = '<!doctype html><meta charset="windows-1252"><p>Opłata: 5 zł</p>'.encode("iso-8859-2")
    site.pages["/a"] = lambda request: request.answer(200, body, "text/html; charset=ISO-8859-2")
    follower.add(f"{site.url}/a")
    assert texts(app) == ["Opłata: 5 zł"]
    with app.database.read() as connection:
        [document] = documents.list_in(connection, follower.kb_id)
        original = documents.original(connection, document.id)
    assert read_document(document.filename, original).blocks[0].text == "Opłata: 5 zł"


@pytest.mark.parametrize(
    ("content_type", "body"), [("text/plain", "Kaina: 5 ą"), ("text/csv", "Item,Kaina\nTea,5 ą\n")]
)
def test_the_charset_of_the_header_holds_for_text_and_csv(app, follower, site, content_type, body):
    header = f"{content_type}; charset=windows-1257"
    site.pages["/a"] = lambda request: request.answer(200, body.encode("cp1257"), header)
    follower.add(f"{site.url}/a")
    assert "Kaina: 5 ą" in texts(app)[0]
