import json
import math
from types import SimpleNamespace

import pytest

from core import clock
from core.errors import FootnoteError
from core.models.embedding import Embedding, LocalEmbedder
from core.settings import read_settings
from core.store import documents, publishing
from kb.ingest import Ingested, Ingester
from kb.readers.html.page import read_html
from kb.sources.connector import locate
from kb.sources.kinds import notion as kind
from kb.sources.notion.dialect import Context, page_html, to_html
from tests.helpers import ask
from tests.kb.watching import indexed
from tests.needs import shared
from tests.standins.notion import MARKDOWN, QUERY, ROUTES, SPEC_PATH, NotionStandIn, problems, rich, value

ID = "1429989fe8ac4effbc8f57f56486db54"
OTHER = "0123456789abcdef0123456789abcdef"
SIGNED = (
    "https://prod-files-secure.s3.us-west-2.amazonaws.com/a/b/map.png?X-Amz-Signature=abc&X-Amz-Expires=1"
)


def address(item):
    return f"https://www.notion.so/{item}"


@pytest.fixture
def notion(env):
    """Ask for it before `app`."""
    with NotionStandIn() as service:
        env.update(service.env)
        yield service
    assert not service.violations


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr("kb.sources.service_client.time", SimpleNamespace(sleep=waited.append))
    return waited


@pytest.fixture
def no_embedder(monkeypatch):
    vector = Embedding([1.0] + [0.0] * 383, 1)
    monkeypatch.setattr(LocalEmbedder, "embed_passages", lambda _self, texts: [vector] * len(texts))


def test_a_tree_is_added_answers_and_follows_edits_deletions_limits_and_outages(notion, app, follower, waits):
    root = notion.page("Handbook", "Welcome to the company.")
    leave = notion.page("Leave", "Employees get 25 days of annual leave.", notion.block(root))
    parking = notion.page("Parking", "The car park is behind the depot.", root)
    notion.page("Bikes", "Bicycles go in the shed.", parking)
    travel = notion.page("Travel", "Trains are booked by Ana.", root)
    notion.faults.rate_limit(MARKDOWN, retry_after=7)

    assert follower.add(f"https://www.notion.so/acme/Handbook-{root}?pvs=4").added == 5
    assert waits == [7]
    answer = ask(app, "How many days of annual leave do employees get?")
    assert "25" in answer.answer
    assert answer.citations[0].url == address(leave)

    notion.catch_up()
    notion.edit(leave, "Employees get 30 days of annual leave.")
    notion.trash(parking)
    notion.downloads.clear()
    report = follower.sync()
    assert (report.updated, report.removed, report.failures) == (2, 2, ())
    assert sorted(notion.downloads) == sorted([root, leave])
    assert "30" in ask(app, "How many days of annual leave do employees get?").answer

    before = indexed(app)
    notion.edit(travel, "Trains are booked by Ben.")
    notion.page("Taxis", "Taxis need a receipt.", travel)
    for route in (MARKDOWN, "*"):
        notion.faults.fail(route, times=math.inf, status=503)
        assert not follower.sync().ok
        assert indexed(app) == before
        notion.faults.clear()
    # What could be listed is still read.
    notion.faults.fail("GET /v1/blocks/*", times=math.inf, status=503)
    report = follower.sync()
    assert (report.added, report.updated, report.removed, report.ok) == (1, 1, 0, False)
    notion.faults.clear()
    assert follower.sync().ok
    assert before.keys() < indexed(app).keys()


def test_a_first_sync_that_breaks_off_is_finished_by_the_next(notion, follower, no_embedder):
    root = notion.page("Handbook", "Welcome.")
    pages = [notion.page(f"Page {number}", "Text.", root) for number in range(4)]

    def fail_after_two(result):
        if len(notion.downloads) == 2:
            notion.faults.drop("*", times=math.inf)

    report = follower.sources.add(follower.kb_id, address(root), trusted=True, on_document=fail_after_two)
    assert (report.added, report.ok) == (2, False)
    notion.faults.clear()
    assert follower.sync().added == 3
    assert notion.downloads == [root, *pages]


def test_a_second_sync_of_many_rows_downloads_none(notion, app, follower, monkeypatch):
    def publish_unread(_ingester, document, *_):
        with app.database.write() as connection:
            documents.mark_processing(connection, document.id)
            publishing.publish(connection, document, 1, None, "file")
            return Ingested(documents.get(connection, document.id))

    monkeypatch.setattr(Ingester, "ingest", publish_unread)
    database, rows = notion.database("Parts")
    # Three queries, of which the first two have a second page.
    for number in range(230):
        notion.page(f"Part {number}", "", rows)
    notion.query_limit = 110
    assert follower.add(f"{address(database)}?v={OTHER}").added == 230
    notion.downloads.clear()
    notion.requests.clear()

    report = follower.sync()
    assert (report.unchanged, report.ok, notion.downloads) == (230, True, [])
    assert len(notion.requests) < 15


def test_an_edit_in_the_minute_of_the_last_is_seen(notion, app, follower, no_embedder, wait):
    root, now = notion.page("Menu"), clock.now()
    notion.edit(root, "Soup today.", at=now)
    follower.add(address(root))
    notion.edit(root, "Salad today.", at=now)
    wait(hours=1)
    follower.sync()
    assert "Salad" in indexed(app)["Menu.html"]
    follower.sync()
    assert len(notion.downloads) == 2


def test_nothing_outside_the_root_is_read(notion, app, follower, no_embedder):
    company = notion.page("Company")
    private = notion.page("Merger", "Hush.", company)
    salaries, rows = notion.database("Salaries", company)
    notion.page("Ana", "Hush.", rows)
    root = notion.page("Handbook", "", company)
    hours = notion.page("Hours", "Open at nine.", root)
    moved = notion.page("Draft", "A plan.", root)

    def text(time):
        return (
            f'<mention-page url="{address(private)}"/>\n<mention-page url="{address(hours)}"/>\n'
            f'<page url="{address(private)}"/>\n<database url="{address(salaries)}" inline="true"/>\n'
            f'<synced_block_reference url="{address(private)}#{OTHER}">\n\tHush.\n</synced_block_reference>\n'
            f'<synced_block_reference url="{address(hours)}#{OTHER}">\n\t{time}\n</synced_block_reference>'
        )

    notion.edit(root, text("Open at nine."))
    notion.catch_up()
    assert "synced block was left out" in follower.add(address(root)).warnings[0]
    assert sorted(notion.downloads) == sorted([root, hours, moved])
    assert not notion.calls(QUERY)
    assert " ".join(indexed(app)["Handbook.html"].split()) == "another page Hours Open at nine. Hours Draft"

    notion.edit(hours, "Open at ten.")
    notion.texts[root] = text("Open at ten.")
    follower.sync()
    assert "Open at ten." in indexed(app)["Handbook.html"]
    notion.move(moved, private)
    assert follower.sync().removed == 1
    assert set(indexed(app)) == {"Handbook.html", "Handbook/Hours.html"}


def workspace(notion):
    root = notion.page("Team", "First.")
    long = notion.block(root, cut="Second.")
    notion.page("Deep", "Far down.", notion.block(long, cut="Third."))
    notion.users[OTHER] = "Ana"
    office = notion.page("Office", f'Ask <mention-user url="user://{OTHER}"/>.', root)
    _, rows = notion.database("Kit", root, "What we lend.", Price=value("number", {"format": "euro"}))
    row = notion.page(
        "Laptop",
        "Comes with a bag.",
        rows,
        Price=value("number", 1200),
        Due=value("date", {"start": "2027-01-05T09:30:00.000+01:00", "end": None}),
        Free=value("checkbox", False),
        Left=value("formula", value("number", 0)),
        Manual=value("files", [{"name": "manual.pdf", "file": {"url": SIGNED}}]),
        Note=value("rich_text", rich("red ", strikethrough=True) + rich("blue")),
        Owner=value("select", None),
        Room=value("relation", [{"id": office}, {"id": notion.page("Elsewhere")}]),
    )
    return root, rows, row


def test_rows_long_pages_and_pages_of_one_title(notion, app, follower, no_embedder):
    root, rows, row = workspace(notion)
    follower.add(address(root))
    found = {name: " ".join(text.split()) for name, text in indexed(app).items()}
    assert found == {
        "Team.html": "First. Second. Third. Deep Office Kit",
        "Team/Deep.html": "Far down.",
        "Team/Office.html": "Ask Ana.",
        "Team/Kit.html": "What we lend.",
        "Team/Kit/Laptop.html": "Due: 2027-01-05 09:30 UTC+01:00 Free: No Left: 0 Manual: manual.pdf"
        " Note: blue Price: €1,200 Room: Office Comes with a bag.",
    }

    twin = notion.page("Laptop", "The old one.", rows)
    notion.downloads.clear()
    follower.sync()
    assert notion.downloads == [twin]
    assert indexed(app)[f"Team/Kit/Laptop [{twin[-6:]}].html"] == "The old one."

    notion.items[row]["properties"]["Left"] = value("formula", value("number", 3))
    notion.query_limit = 1
    report = follower.sync()
    assert (report.updated, report.removed) == (1, 0)
    assert report.failures[0].startswith("Kit: Notion lists only some of its rows")


def test_lost_access_removes_nothing_and_the_trash_removes_all(notion, app, follower, no_embedder, wait):
    root = notion.page("Handbook", "Welcome.")
    late = notion.page("Late", "Opened later.", root)
    notion.closed.add(late)
    assert follower.add(address(root)).added == 1
    notion.closed.clear()
    notion.catch_up()
    assert follower.sync().added == 1

    notion.closed.add(root)
    for _ in range(2):
        assert "Connections" in follower.sync().error
        wait(hours=24)
    assert len(indexed(app)) == 2
    notion.closed.clear()
    notion.trash(root)
    assert follower.sync().removed == 2


def test_errors_name_the_fix(notion, env, make_follower):
    root = notion.page("Handbook", "Welcome.")
    public = f"https://acme.notion.site/Handbook-{root}"
    error = make_follower(FOOTNOTE_NOTION_TOKEN="").add(public).error
    assert "even if it is public" in error
    assert "add the zip" in error
    assert not notion.requests
    assert (
        "copy the integration's secret again" in make_follower(FOOTNOTE_NOTION_TOKEN="old").add(public).error
    )

    view, _ = notion.database("View")
    notion.items[view]["data_sources"] = [{"id": notion.database("Original")[1], "name": "Original"}]
    assert "add the original database" in make_follower().add(address(view)).error

    assert kind.check(read_settings(env | {"FOOTNOTE_NOTION_TOKEN": ""})) is None
    assert "Connections" in kind.check(read_settings(env)).sentence
    notion.catch_up()
    assert kind.check(read_settings(env)).is_fine
    notion.may_read = False
    assert "Read content" in kind.check(read_settings(env)).sentence


def test_addresses_in_the_shapes_that_people_paste(env):
    settings = read_settings(env)
    for pasted in (
        f"https://www.notion.so/acme/Caf%C3%A9-2026-{ID}?source=copy_link#{OTHER}",
        f" notion.so/{ID.upper()}/ ",
        f"notion://www.notion.so/Added-{ID}",
        f"https://app.notion.com/p/acme/{ID}?v={OTHER}",
        f"https://www.notion.so/acme/{OTHER}?v={OTHER}&p={ID}&pm=s",
        f"https://acme.notion.site/Release-20261229-{ID}",
        "https://www.notion.com/1429989f-e8ac-4eff-bc8f-57f56486db54",
    ):
        assert locate(pasted, settings, trusted=False) == ("notion", address(ID))
    for other in ("https://www.notion.com/pricing", f"https://notion.so.example.com/{ID}"):
        assert locate(other, settings, trusted=False)[0] == "web"
    with pytest.raises(FootnoteError, match="Copy link"):
        locate("https://acme.notion.site/handbook", settings, trusted=False)


@pytest.mark.parametrize(
    ("markdown", "seen"),
    [
        ("One\nTwo\n\tInside\n<empty-block/>\n---", ["One", "Two", "Inside"]),
        ("<details>\n<summary>Why?</summary>\n\tBecause **so**.\n</details>", ["Why?", "Because so."]),
        ('## Fees {toggle="true" color="red"}\n\tNone {color="blue"}', ["Fees", "None"]),
        ('<callout icon="💡">\n\tMind *this*<br>and that\n</callout>', ["Mind this\nand that"]),
        ("<columns>\n\t<column>\n\t\tA\n\t</column>\n\t<column>\n\t\tB\n\t</column>\n</columns>", ["A", "B"]),
        ("- [x] Paid\n- [ ] Sent", ["- ☑ Paid", "- ☐ Sent"]),
        ("1. A\n\t1. B\n1. C\nText\n1. D", ["1. A", "1. B", "2. C", "Text", "1. D"]),
        ("Due ~~**Monday** ~~Friday, 2 * 3", ["Due Friday, 2 * 3"]),
        (r"\~\~5\~\~ \<page\> \$5 \[a\](b) R&D `a*b*<c>`", ["~~5~~ <page> $5 [a](b) R&D `a*b*<c>`"]),
        ("- A\n\t```html\n\t<table>\n\n\t\t**x**\n\t```\nB", ["- A", "<table>\n\n\t**x**", "B"]),
        (
            'On <mention-date start="2027-01-05" startTime="09:00" timeZone="UTC"/>',
            ["On 2027-01-05 09:00 (UTC)"],
        ),
        (f'<mention-user url="user://{ID}">Ana</mention-user>: $`a*b*c`$', ["Ana: $a*b*c$"]),
        ("[Form](https://example.com/a_(b))", ["Form (https://example.com/a_(b))"]),
        (f'![Map]({SIGNED})\n<pdf src="{SIGNED}">Plan</pdf>\n[It]({SIGNED}) {SIGNED}', ["Map", "Plan", "It"]),
    ],
)
def test_the_dialect_reads_as_its_author_sees_it(markdown, seen):
    assert texts_of(markdown) == seen


def test_a_table_keeps_its_headers():
    rows = "".join(
        f"\t<tr>\n\t\t<td>{a}</td>\n\t\t<td>{b}</td>\n\t</tr>\n"
        for a, b in [("Plan", "Fee"), ("Pro", "~~8~~ 9")]
    )
    tagged = texts_of(
        f'<table header-row="true">\n\t<colgroup>\n\t\t<col>\n\t</colgroup>\n{rows}</table>\nEnd'
    )
    assert tagged == texts_of("| Plan | Fee |\n|---|---|\n| Pro | 9 |\nEnd")
    assert "Fee: 9" in tagged[0]


def texts_of(markdown):
    html = page_html("Title", [], to_html(markdown, Context(lambda _kind, _id: None, lambda _url: True)))
    assert "Amz" not in html
    return [block.text for block in read_html(html).blocks[1:]]


def test_requests_and_the_stand_in_agree_with_the_specification(notion, app, follower, no_embedder):
    spec = json.loads(shared(SPEC_PATH).read_bytes())
    root, rows, _ = workspace(notion)
    notion.page("Desk", "", rows)
    notion.query_limit = 1
    follower.add(address(root))
    kind.check(app.settings)

    assert {call.route for call in notion.requests} == set(ROUTES)
    assert [problem for call in notion.requests for problem in problems(spec, call)] == []
    query = notion.calls(QUERY)[0]
    query.body = {"page_size": "100", "sort": []}
    assert len(list(problems(spec, query))) == 2
