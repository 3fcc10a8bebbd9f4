import gzip
import logging
import time
from base64 import b64encode
from contextlib import suppress
from datetime import timedelta
from email.utils import formatdate
from threading import Event

import pytest
from sqlalchemy import delete, update

from core import clock
from core.errors import FootnoteError
from core.store import tables
from kb.sources import crawling, fetching
from kb.sources.crawling import Crawler
from kb.sources.fetching import Fetcher
from kb.sources.sitemaps import read_sitemap
from tests.helpers import execute, rows
from tests.kb.sources.site import forwarding, html, redirect, sitemap
from tests.kb.watching import best_citation, indexed
from tests.samples import make_pdf


def texts(app):
    return sorted(indexed(app).values())


def test_a_page_is_cited_by_its_address_and_heading_and_survives_vanishing(app, follower, site):
    site.pages["/guide/node.js"] = html("Dogs stay outside.")
    follower.add(f"{site.url}/guide/node.js#top")
    citation = best_citation(app, "dogs")
    assert (citation.excerpt, citation.url) == ("Dogs stay outside.", f"{site.url}/guide/node.js#rules")
    assert citation.source_document == f"{site.host}/guide/node.js.html"
    site.pages.clear()
    assert "404" in follower.sync().error
    assert texts(app) == ["Dogs stay outside."]


@pytest.mark.parametrize(("start", "listing"), [("/a", []), ("/sitemap.xml", ["/sitemap.xml"])])
def test_only_a_changed_page_is_downloaded_and_a_limit_is_waited_for(
    app, follower, site, pauses, start, listing
):
    site.publish(a="Apples.", b="Bananas.")
    count = follower.add(site.url + start).added
    assert best_citation(app, "apples").url == f"{site.url}/a#rules"
    site.downloads.clear()
    assert follower.sync().unchanged == count and site.downloads == listing

    site.pages["/a"] = html("Apricots.")
    site.limit("/a")
    assert follower.sync().updated == 1 and pauses == [7]
    assert site.downloads == [*listing, *listing, "/a"]

    before = texts(app)
    site.limit("/a", "86400", 503)
    site.requests.clear()
    assert "limits our requests" in follower.sync().error
    assert texts(app) == before and site.paths[-1] == "/a" and pauses == [7]

    execute(app, delete(tables.documents))
    assert follower.sync().added == count


def test_a_date_of_modification_is_trusted_only_once_its_second_is_over(app, follower, site):
    def dated(text, modified):
        def answer(request):
            if request.headers["If-Modified-Since"] == modified:
                request.answer(304)
            else:
                site.downloads.append(text)
                request.answer(200, html(text).encode(), "text/html", Last_Modified=modified)

        return answer

    site.pages["/a"] = dated("Apples.", "Mon, 02 Mar 2020 10:00:00 GMT")
    follower.add(f"{site.url}/a")
    assert follower.sync().unchanged == 1 and site.downloads == ["Apples."]
    not_over = formatdate(time.time() + 600, usegmt=True)
    for text in ("Apricots.", "Avocados."):
        site.pages["/a"] = dated(text, not_over)
        assert follower.sync().updated == 1


def test_an_index_leads_to_gzipped_sitemaps_and_any_kind_of_file(app, follower, site):
    site.pages |= {
        "/sitemap.xml": "\n" + sitemap("/pages.xml.gz", "/sitemap.xml", index=True),
        "/pages.xml.gz": gzip.compress(sitemap("/", "/สวัสดี?a=1&amp;b=2", "/old", "/fees.pdf").encode()),
        "/": html("Home."),
        "/%E0%B8%AA%E0%B8%A7%E0%B8%B1%E0%B8%AA%E0%B8%94%E0%B8%B5?a=1&b=2": html("Hello."),
        "/old": redirect("/"),
        "/fees.pdf": make_pdf(["Fees are due in May."]),
    }
    assert follower.add(f"{site.url}/sitemap.xml").ok
    assert {name.removeprefix(site.host): text for name, text in indexed(app).items()} == {
        "/index.html": "Home.",
        "/สวัสดี?a=1&b=2.html": "Hello.",
        "/fees.pdf": "Fees are due in May.",
    }


def test_a_stub_that_forwards_is_followed_and_a_page_that_reloads_itself_is_not(site):
    site.pages |= {"/old/": forwarding("../new"), "/new": html("Apples."), "/live": forwarding("/live#top")}
    crawler = Crawler(Fetcher(site.url, None))
    assert crawler.get(f"{site.url}/old/").body == html("Apples.").encode()
    assert crawler.get(f"{site.url}/live").url == f"{site.url}/live"


def test_only_pages_that_are_positively_gone_are_removed(app, follower, site):
    names = ["kept", "unlisted", "deleted", "failing", "locked", "cut", "forbidden"]
    follower.add(site.publish(**{name: f"{name}." for name in names}))
    site.publish(**{name: f"{name}." for name in names if name != "unlisted"})
    site.pages |= {
        "/deleted": 410,
        "/failing": 503,
        "/locked": redirect("/login"),
        "/login": html("Sign in."),
        "/cut": lambda request: request.answer(200, b"<p>Half", "text/html", Content_Length=100),
        "/robots.txt": "User-agent: *\nDisallow: /forb*n$",
    }
    report = follower.sync()
    assert (report.unchanged, report.removed, len(report.failures)) == (1, 2, 3)
    assert texts(app) == ["cut.", "failing.", "forbidden.", "kept.", "locked."]
    assert site.paths.count("/forbidden") == 1


def test_a_broken_site_removes_nothing(app, follower, site):
    follower.add(site.publish(a="Apples.", b="Bananas."))
    healthy = site.pages | {"/part.xml": sitemap("/a")}
    for cause, pages in {
        "HTTP 500": {"/sitemap.xml": 500},
        "no document in it": {"/sitemap.xml": sitemap()},
        "not valid XML": {"/sitemap.xml": sitemap("/a", "/b")[:-30]},
        "no longer gives a sitemap": {"/sitemap.xml": html("Back soon.")},
        "no such page": {"/a": 404, "/b": 404},
        "for robots.txt": {"/robots.txt": 503},
        "lost.xml": {"/sitemap.xml": sitemap("/part.xml", "/lost.xml", index=True)},
    }.items():
        site.pages = healthy | pages
        report = follower.sync()
        assert cause in (report.error or report.failures[0])
        assert texts(app) == ["Apples.", "Bananas."]


def test_the_page_limit_holds_across_syncs_and_removes_nothing(app, make_follower, site):
    follower = make_follower(FOOTNOTE_CRAWL_PAGES="2")
    assert "1 page past the limit" in follower.add(site.publish(a="A.", b="B.", c="C.")).warnings[0]
    site.publish(new="New.", a="A.", b="B.", c="C.")
    follower.sync()
    make_follower(FOOTNOTE_CRAWL_PAGES="1").sync()
    assert texts(app) == ["A.", "B."]
    assert not {"/c", "/new"} & set(site.paths)


def test_credentials_go_to_their_own_site_and_are_shown_nowhere(
    app, follower, footnote, site, other_site, caplog
):
    site.pages["/map?token=s3cret"] = sitemap("/a?lang=en&amp;api_key=s3cret", f"{other_site.url}/b", "/c")
    site.pages |= {"/a?lang=en&api_key=s3cret": html("Apples."), "/c": 500}
    other_site.pages["/b"] = html("Bananas.")
    report = follower.add(f"http://ann:s3cret%21@{site.host}/map?token=s3cret")
    assert {headers["Authorization"] for _, headers in site.requests} == {
        f"Basic {b64encode(b'ann:s3cret!').decode()}"
    }
    assert [headers["Authorization"] for _, headers in other_site.requests] == [None, None]
    assert best_citation(app, "apples").url == f"{site.url}/a?lang=en#rules"

    execute(app, update(tables.sources).values(synced_at=clock.now() - timedelta(days=2)))
    with caplog.at_level(logging.DEBUG, "kb"):
        follower.sources.sync_due()
    seen = [repr(report), caplog.text, footnote("sources").output, footnote("list").output]
    assert all(site.host in text and "s3cret" not in text for text in seen)
    assert follower.sources.forget(follower.kb_id, f"{site.url}/map")


def test_a_source_that_never_gave_a_document_is_not_followed(app, follower, closed_port):
    assert "Can't reach 127.0.0.1" in follower.add(f"http://127.0.0.1:{closed_port}/").error
    assert rows(app, tables.sources) == []


def drip(request):
    with suppress(OSError):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while not Event().wait(0.02):
            request.wfile.write(b".")


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (b"x" * 2000, "larger than"),
        (gzip.compress(b"x" * 100_000), "larger than"),
        (gzip.compress(b"Some text.")[:-4], "cut short"),
        (drip, "took more than"),
        (redirect("/page"), "redirects more than"),
        (redirect("file:///no/such/file"), "not an http"),
        (lambda request: request.wfile.write(b"Not HTTP\r\n"), "no valid HTTP"),
    ],
    ids=["large", "unpacks large", "cut", "slow", "loop", "file", "garbage"],
)
def test_a_page_is_fetched_within_limits(site, monkeypatch, page, cause):
    monkeypatch.setattr(crawling, "MAX_FILE_BYTES", 1000)
    site.pages["/page"] = page
    crawler = Crawler(Fetcher(site.url, None))
    with pytest.raises(crawling.MissingError):
        crawler.get(f"{site.url}/robots.txt")
    if page is drip:
        monkeypatch.setattr(fetching, "REQUEST_SECONDS", 0.1)
    with pytest.raises(FootnoteError, match=cause):
        crawler.get(f"{site.url}/page")


def test_a_crawl_waits_as_robots_txt_asks_and_ends_when_its_time_is_up(site, monkeypatch):
    waits = []
    monkeypatch.setattr(crawling.time, "sleep", waits.append)
    site.pages |= {"/robots.txt": "User-agent: footnote\nCrawl-delay: 9999", "/a": html("Apples.")}
    crawler = Crawler(Fetcher(site.url, None))
    crawler.get(f"{site.url}/a")
    assert 0 < waits[-1] <= crawling.LONGEST_DELAY_SECONDS
    monkeypatch.setattr(crawling, "CRAWL_SECONDS", 0)
    with pytest.raises(FootnoteError, match="took more than"):
        crawler.get(f"{site.url}/a")


def test_a_sitemap_gives_its_pages_but_not_their_images_and_expands_no_entity():
    with_image = sitemap("/a").replace("</url>", "<i:image><i:loc>/a.png</i:loc></i:image></url>")
    assert read_sitemap(with_image.encode()).addresses == ["/a"]
    with_dtd = sitemap("/a?b&amp;c").replace("?><", '?><!DOCTYPE urlset SYSTEM "missing.dtd"><', 1)
    assert read_sitemap(with_dtd.encode()).addresses == ["/a?b&c"]
    assert read_sitemap(html("A sitemap starts with <urlset>.").encode()) is None
    with pytest.raises(FootnoteError, match="entities"):
        read_sitemap(b'<!DOCTYPE x [<!ENTITY a "aaaa">]><urlset><url><loc>&a;</loc></url></urlset>')
