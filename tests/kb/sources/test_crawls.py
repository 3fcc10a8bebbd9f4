import pytest

from core.store import tables
from kb.sources.frontier import CALENDAR_PAGES, Frontier
from kb.sources.links import Area, area_of
from tests.helpers import rows
from tests.kb.sources.site import html, redirect
from tests.kb.watching import best_citation, indexed
from tests.samples import make_pdf

COURSE = ["Bring a towel.", "Dogs stay outside.", "Week one is on apples.", "Welcome to the course."]


def texts(app):
    return sorted(indexed(app).values())


@pytest.fixture
def course_site(site):
    site.pages |= {
        "/cs1/": html("Welcome to the course.", "rules.html", "week1/"),
        "/cs1/rules.html": html("Dogs stay outside.", "./"),
        "/cs1/week1/": html("Week one is on apples.", "slides.pdf", "../"),
        "/cs1/week1/slides.pdf": make_pdf(["Bring a towel."]),
    }
    return site


def test_a_crawl_takes_each_page_under_its_path_once(app, footnote, course_site, other_site):
    site = course_site
    same = [
        "rules.html#top",
        " rules.html?utm_source=mail",
        "week1",
        "week1/index.html",
        "./?C=N;O=D",
        "#top",
    ]
    barred = [
        "/cs10/",
        "../",
        "%2e%2e/x",
        f"{other_site.url}/cs1/",
        "mailto:a@b.c",
        "http://[",
        "a.png",
        "private/",
    ]
    site.pages |= {
        "/robots.txt": "User-agent: *\nDisallow: /cs1/private",
        "/cs1/index.html": html(
            "Welcome to the course.", *same, *barred, "soon.pdf", "key/", "menu", "closed"
        )
        + '<a rel="NoFollow" href="edit">Edit</a>',
        "/cs1/week1": redirect("/cs1/week1/"),
        "/cs1/key/": 403,
        "/cs1/menu": '<!doctype html><base href="/cs1/deep/"><iframe src="notes"></iframe>',
        "/cs1/deep/notes": html("Deep notes."),
        "/cs1/closed": html("Closed.", "behind") + '<meta name="ROBOTS" content="noindex, nofollow">',
    }
    result = footnote("add", f"{site.url}/cs1/index.html", "--crawl")
    assert result.exit_code == 0, result.output
    assert texts(app) == sorted([*COURSE, "Closed.", "Deep notes."])
    assert best_citation(app, "dogs").url == f"{site.url}/cs1/rules.html#rules"
    asked = "index.html rules.html week1 week1/ week1/slides.pdf soon.pdf key/ menu deep/notes closed"
    assert sorted(site.paths) == sorted(["/robots.txt", *(f"/cs1/{path}" for path in asked.split())])
    assert not other_site.requests
    assert all(words in result.stderr for words in ("soon.pdf", "robots.txt forbids", "nofollow", "a.png"))
    site.downloads.clear()
    assert footnote("sync").exit_code == 0 and site.downloads == ["/robots.txt"]


@pytest.mark.usefixtures("on_each_database")
def test_a_crawl_follows_changes_and_downloads_nothing_else(app, follower, course_site, pauses):
    site = course_site
    site.pages["/old"] = redirect("/cs1/")
    assert "It links to 2 more" in follower.add(f"{site.url}/old").warnings[0]
    assert not follower.sync().warnings
    assert follower.add(f"{site.url}/old", crawl=True).ok and texts(app) == COURSE
    site.downloads.clear()
    assert follower.add(f"{site.url}/old").unchanged == 4 and site.downloads == []

    site.pages["/cs1/week1/slides.pdf"] = make_pdf(["Bring a pen."])
    site.limit("/cs1/week1/")
    assert follower.sync().updated == 1 and pauses == [7]
    assert site.downloads == ["/cs1/week1/slides.pdf"]

    site.pages["/cs1/"] = html("Welcome to the course.", "week1/")
    del site.pages["/cs1/week1/slides.pdf"]
    assert follower.sync().removed == 2 and texts(app) == COURSE[2:]
    assert follower.sources.forget(follower.kb_id, f"{site.url}/old") and not rows(app, tables.source_notes)


def test_a_crawl_that_fails_halfway_removes_nothing(app, follower, course_site, pauses, wait):
    site = course_site
    follower.add(f"{site.url}/cs1/", crawl=True)
    healthy = site.pages | {"/login": html("Sign in."), "/parked.html": html("For sale.", "/cs1/")}
    for pages in (
        {"/cs1/week1/": 500},
        {"/cs1/week1/": 429},
        {"/cs1/week1/": redirect("/login")},
        {"/cs1/week1/": html("Down for maintenance.", "../")},
        {"/cs1/": html("Welcome to the course.", "rules.html", "moved/"), "/cs1/moved/": 500},
        {"/cs1/": html("Down for maintenance.")},
        {"/cs1/": redirect("/parked.html")},
        dict.fromkeys(site.pages, 404),
    ):
        site.pages = healthy | pages
        assert not follower.sync().ok, pages
        assert texts(app) == COURSE, pages

    site.pages = healthy | {"/cs1/week1/": html("Sivua huolletaan.")}
    assert follower.sync().removed == 0
    wait(24)
    assert follower.sync().removed == 1 and "Bring a towel." not in texts(app)


def test_a_crawl_at_its_limit_keeps_its_pages_and_still_follows_a_deletion(app, make_follower, course_site):
    site, follower = course_site, make_follower(FOOTNOTE_CRAWL_PAGES="3")
    assert "limit of 3 pages" in follower.add(f"{site.url}/cs1/", crawl=True).warnings[0]
    site.pages |= {f"/cs1/{n}": html(f"New {n}.") for n in "abc"}
    site.pages["/cs1/"] = html("Welcome to the course.", *"abc", "rules.html")
    follower.sync()
    make_follower(FOOTNOTE_CRAWL_PAGES="1").sync()
    assert texts(app) == COURSE[1:]
    del site.pages["/cs1/week1/"]
    assert follower.sync().removed == 1


def test_a_server_that_gives_one_page_for_any_address_is_no_endless_site(follower, site):
    site.pages |= {"/" + "more/" * depth: html("Welcome.", "more/") for depth in range(9)}
    assert follower.add(site.url, crawl=True).added == 1 and len(site.downloads) == 2


def test_a_sitemap_that_is_to_be_crawled_is_read_as_a_sitemap(app, follower, site):
    assert follower.add(site.publish(a="Apples.", b="Bananas."), crawl=True).added == 2
    assert [row.kind for row in rows(app, tables.sources)] == ["web"]


def test_a_crawl_from_chat_is_guarded(follower, course_site):
    assert "not a public address" in follower.add(f"{course_site.url}/cs1/", trusted=False, crawl=True).error
    assert not course_site.requests


@pytest.mark.parametrize(
    ("form", "count"),
    [
        ("events?month={}", CALENDAR_PAGES + 2),
        ("events/2027/{}/", CALENDAR_PAGES + 2),
        ("calendar.php?d={}", CALENDAR_PAGES + 2),
        ("lecture{}.html", 40),
        ("2026-27/lecture{}.html", 40),
    ],
)
def test_a_calendar_ends_and_a_series_of_lectures_does_not(form, count):
    home = "https://a.example/2027/"
    frontier, taken = Frontier(Area.under(home), ()), []
    frontier.add([home + form.format(1)], home, 0)
    while len(taken) < 40 and (link := frontier.pop()):
        taken.append(link.address)
        frontier.add([home + form.format(len(taken) + 1)], link.address, link.steps)
    assert len(taken) == count


def test_a_dated_schedule_keeps_all_its_dated_lectures():
    frontier = Frontier(Area.under("https://a.example/"), ())
    days = [f"https://a.example/lectures/2027-03-{day}.html" for day in range(1, 31)]
    frontier.add(days, "https://a.example/schedule-2027-03.html", 0)
    assert [link.address for link in iter(frontier.pop, None)] == days


@pytest.mark.parametrize(
    ("typed", "final", "area"),
    [
        ("/cs1/index.html", "/cs1/index.html", "/cs1/"),
        ("/cs1/syllabus.php?week=2", "/cs1/syllabus.php?week=2", "/cs1/"),
        ("/6.036", "/6.036", "/6.036/"),
        ("/%7Eann/cs1", "/~ann/cs1/home/start.html", "/~ann/cs1/"),
        ("/cs1.html", "/courses/cs1/", "/courses/cs1/"),
    ],
)
def test_the_start_and_where_it_leads_tell_what_is_crawled(typed, final, area):
    assert str(area_of(f"http://a.example{typed}", f"https://www.a.example{final}")) == f"a.example{area}"


def test_tokens_in_the_address_and_in_links_are_used_but_not_noted(app, follower, site):
    site.pages |= {"/?token=s3cret": html("Home.", "a?token=s3cret"), "/a?token=s3cret": html("Apples.")}
    assert follower.add(f"http://ann:s3cret@{site.host}/?token=s3cret", crawl=True).added == 2
    assert all(headers["Authorization"] for _, headers in site.requests)
    assert follower.add(f"{site.url}/?token=s3cret").unchanged == 2
    assert "s3cret" not in str([rows(app, tables.source_notes), rows(app, tables.documents)])
