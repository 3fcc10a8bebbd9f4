import math
from types import SimpleNamespace
from uuid import uuid4

import pytest
from sqlalchemy import insert

from core.errors import UnreadableFileError
from core.settings import read_settings
from core.store import sources, tables
from kb.readers.html.page import read_html
from kb.sources import service_client
from kb.sources.confluence.storage import page_html
from kb.sources.connector import Sync, locate
from kb.sources.kinds import confluence
from tests.helpers import ask, rows
from tests.kb.sources.conftest import Follower
from tests.kb.watching import indexed
from tests.standins.confluence import TOKEN, ConfluenceStandIn

SCOPES = {f"read:{name}:confluence" for name in ("space", "page", "hierarchical-content", "user")}
MENTION = '<ac:link><ri:user ri:account-id="712020:ab-12" /></ac:link>'


@pytest.fixture
def wiki(env):
    with ConfluenceStandIn() as wiki:
        env.update(wiki.env)
        yield wiki
        assert wiki.violations == []


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(service_client, "time", SimpleNamespace(sleep=waited.append))
    return waited


def test_a_space_is_cited_and_followed_and_loses_nothing_to_a_failure(wiki, app, follower, waits):
    wiki.page_size = 2
    leave = wiki.add("Leave", "<h2>Paid leave</h2><p>Staff get 25 days of paid leave a year.</p>")
    parking, dogs = wiki.add("Parking", "<p>Park in lot B.</p>"), wiki.add("Dogs", "<p>No dogs.</p>")
    wiki.add("Welcome", "<p>Hello.</p>", public=True)
    wiki.add("Diary", "<p>Of another space.</p>", space="~712020:ab-12")
    assert follower.add(f"{wiki.url}/wiki/spaces/ENG/overview?homepageId=1").added == 4
    answer = ask(app, "How many days of paid leave do staff get?")
    assert "25 days" in answer.answer.replace("*", "")
    assert answer.citations[0].url == f"{wiki.url}/wiki/spaces/ENG/pages/{leave}#Paid-leave"

    wiki.edit(leave, storage="<p>Staff get 30 days.</p>")
    wiki.edit(dogs, status="trashed")
    wiki.downloads.clear()
    wiki.faults.rate_limit("body", retry_after=7)
    report = follower.sync()
    assert (report.ok, report.updated, report.removed, wiki.downloads, waits) == (True, 1, 1, [leave], [7])
    before = {"Leave.html": "Staff get 30 days.", "Parking.html": "Park in lot B.", "Welcome.html": "Hello."}
    assert indexed(app) == before

    wiki.edit(parking, title="Cars", storage="<p>Park in lot C.</p>")
    wiki.faults.hold("space pages").release()  # the first half of the listing arrives
    wiki.faults.fail("space pages", times=math.inf, status=503)
    assert "503" in follower.sync().error
    wiki.faults.clear()
    wiki.faults.drop("body", times=math.inf)
    assert not follower.sync().ok
    wiki.faults.clear()
    wiki.token = "another"  # ours has expired, and a visitor sees only one page
    assert "FOOTNOTE_CONFLUENCE_TOKEN" in follower.sync().error
    assert indexed(app) == before
    wiki.token = TOKEN
    assert follower.sync().ok
    assert indexed(app) == {
        "Leave.html": "Staff get 30 days.",
        "Cars.html": "Park in lot C.",
        "Welcome.html": "Hello.",
    }


def test_a_second_sync_of_a_thousand_pages_downloads_none(wiki, app, follower):
    root = wiki.add("Rooms")
    follower.add(wiki.address(root))
    for number in range(999):
        wiki.add(f"Room {number}", f"<p>It seats {number}.</p>", root)
    # Indexing them is slow, so the others are stored in one go, as the first one was.
    [first] = rows(app, tables.documents)
    with app.database.read() as connection:
        [source] = sources.list_in(connection, follower.kb_id)
    with confluence.listed(Sync(source, app.settings, app.database)) as listing:
        others = [
            {
                **first._mapping,
                "id": uuid4(),
                "filename": e.name,
                "url": e.url,
                "source_version": e.fingerprint,
            }
            for e in listing.entries[1:]
        ]
    with app.database.write() as connection:
        connection.execute(insert(tables.documents), others)
    wiki.requests.clear()
    assert follower.sync().unchanged == 1000
    assert (wiki.downloads, len(wiki.requests)) == ([root], 10)


def test_a_scoped_token_reads_a_tree_of_any_depth_and_follows_no_link_elsewhere(wiki, app, follower, site):
    wiki.scopes, wiki.page_size, wiki.next_origin = SCOPES, 2, site.url
    parent = root = wiki.add("Top", f"<p>Ask {MENTION}.</p>", wiki.add("Above", "<p>Outside.</p>"))
    for level, kind in enumerate(["folder"] * 5 + ["whiteboard", "page", "database", "folder", "embed"]):
        parent = wiki.add(f"Level {level}", parent=parent, type=kind)
    deep = wiki.add("CI/CD", "<p>Deep.</p>", parent)
    wiki.edit(wiki.add("Old", "<p>Archived.</p>", root), status="archived")
    assert follower.add(wiki.address(root)).ok
    assert indexed(app) == {"Top.html": "Ask Priya Raman.", "Level 6.html": "Level 6", "CI-CD.html": "Deep."}
    assert not site.requests

    wiki.edit(deep, parent=None)
    assert follower.sync().removed == 1
    hidden = wiki.items.pop(root)
    assert "permission to view" in follower.sync().error
    wiki.items[root] = hidden | {"status": "trashed"}
    assert (follower.sync().removed, indexed(app)) == (2, {})


def test_titles_changed_keys_personal_spaces_folders_and_posts_are_found(wiki, app, follower):
    wiki.aliases["ENG"] = "Platform"
    wiki.add("C++ & you", "<p>Titled.</p>")
    wiki.add("Mine", "<p>Personal.</p>", space="~712020:ab-12")
    wiki.add("Filed", "<p>Filed.</p>", folder := wiki.add("Folder", type="folder"))
    post = wiki.add("News", "<p>Posted.</p>", type="blogpost")
    for path in ("display/Platform/C%2B%2B+%26+you", "spaces/~712020%3Aab-12/overview"):
        assert follower.add(f"{wiki.url}/wiki/{path}").ok
    assert follower.add(wiki.address(folder)).ok and follower.add(wiki.address(post)).ok
    assert sorted(indexed(app).values()) == ["Filed.", "Personal.", "Posted.", "Titled."]
    assert "the space NOPE" in follower.add(f"{wiki.url}/wiki/spaces/NOPE").error


def test_each_shape_of_an_address_comes_to_one_and_only_on_the_named_site(env):
    site = "https://acme.atlassian.net"
    settings = read_settings(
        env | {"FOOTNOTE_CONFLUENCE_URL": "Acme.atlassian.net/wiki/home", "FOOTNOTE_CONFLUENCE_TOKEN": "t"}
    )
    shapes = {
        "pages/viewpage.action?pageId=4294967291": [
            "spaces/ENG/pages/4294967291/A+title?atlOrigin=x#Part",
            "spaces/~ann/pages/edit-v2/4294967291",
            "pages/viewpage.action?spaceKey=ENG&pageId=4294967291",
            "x/_----w",
        ],
        "pages/viewpage.action?pageId=98305": ["x/AYAB", "pages/tinyurl.action?urlIdentifier=AYAB"],
        "spaces/ENG": ["spaces/ENG/", "spaces/ENG/pages", "display/ENG", "spaces/viewspace.action?key=ENG"],
        "display/ENG/A+b": ["display/ENG/A%20b", "pages/viewpage.action?spaceKey=ENG&title=A+b"],
    }
    for stored, pasted in shapes.items():
        for path in (stored, *pasted):
            assert locate(f"{site}/wiki/{path}", settings, trusted=False) == (
                "confluence",
                f"{site}/wiki/{stored}",
            )
    for other in (
        "https://other.atlassian.net",
        f"{site}.example.com",
        f"{site}@example.com",
        f"{site}:8443",
    ):
        assert locate(f"{other}/wiki/spaces/ENG", settings, trusted=True)[0] == "web"
    for path in ("wiki/download/attachments/1/a.pdf", "wiki/spaces/ENG/blog", "browse/ENG-1"):
        assert locate(f"{site}/{path}", settings, trusted=True)[0] == "web"


def test_a_public_page_stays_a_web_page_and_another_site_gets_no_token(wiki, make_app):
    page, private = wiki.add("Open", "<p>For all.</p>", public=True), wiki.add("Closed", "<p>For us.</p>")
    with ConfluenceStandIn() as other:
        elsewhere = Follower(make_app(**other.env))
        assert elsewhere.add(wiki.address(page)).added == 1
        tokenless = Follower(make_app(FOOTNOTE_CONFLUENCE_TOKEN=""))
        assert "FOOTNOTE_CONFLUENCE_TOKEN" in tokenless.add(wiki.address(private)).error
        named = Follower(app := make_app())
        wiki.edit(page, storage="<p>For everyone.</p>")
        assert named.sync().updated == 1
        assert list(indexed(app).values()) == ["For everyone."]
        assert not any("Authorization" in call.headers for call in wiki.requests)
        assert "address that the browser" in named.add(f"{wiki.url}/wiki/l/cp/a1").error
        wiki.add("Below", "<p>New.</p>", page)
        assert named.add(wiki.address(page)).ok  # again, which makes it a tree
        assert (indexed(app), len(rows(app, tables.sources))) == (
            {"Open.html": "For everyone.", "Below.html": "New."},
            1,
        )
        wiki.requests.clear()
        assert "FOOTNOTE_CONFLUENCE_URL" in "".join(
            r.error or "" for r in elsewhere.sources.sync(named.kb_id)
        )
        assert not other.requests and not any("Authorization" in call.headers for call in wiki.requests)


def test_the_check_of_credentials_names_the_fix(wiki, env):
    def check(**variables):
        own = {f"FOOTNOTE_CONFLUENCE_{name}": value for name, value in variables.items()}
        return confluence.check(read_settings(env | own))

    assert "any page" in check().sentence
    wiki.add("Home")
    assert check().is_fine
    assert check(URL="", EMAIL="", TOKEN="") is None
    assert "set FOOTNOTE_CONFLUENCE_EMAIL" in check(EMAIL="").sentence
    assert "https address" in check(URL="ftp://127.0.0.1").sentence
    assert "api-tokens" in check(TOKEN="expired").sentence
    for scope in SCOPES:
        wiki.scopes = SCOPES - {scope}
        assert scope in check().sentence


def macro(name, body="", **parameters):
    given = "".join(
        f'<ac:parameter ac:name="{key}">{value}</ac:parameter>' for key, value in parameters.items()
    )
    return f'<ac:structured-macro ac:name="{name}">{given}{body}</ac:structured-macro>'


def rich(text):
    return f"<ac:rich-text-body><p>{text}</p></ac:rich-text-body>"


def task(status, text):
    return (
        f"<ac:task><ac:task-id>7</ac:task-id><ac:task-status>{status}</ac:task-status>"
        f"<ac:task-body><span>{text}</span></ac:task-body></ac:task>"
    )


def test_a_page_reads_as_its_author_sees_it():
    storage = [
        macro("toc", maxLevel="3"),
        "<h1>Caf&eacute; &amp; bar</h1>",
        macro("warning", rich("Never on Fridays."), icon="true"),
        macro("expand", rich("Ring twice."), title="Locked out?"),
        macro(
            "code",
            "<ac:plain-text-body><![CDATA[if a<b:\n  c = '&amp;']]></ac:plain-text-body>",
            language="py",
        ),
        f"<ac:task-list>{task('complete', 'Book it')}{task('incomplete', f'Tell {MENTION}')}</ac:task-list>",
        "<table><tbody><tr><th>Step</th><th>Due</th><th>State</th><th>Paid</th></tr><tr><td>Launch</td>"
        f'<td><time datetime="2027-03-04" /></td><td>{macro("status", colour="Red", title="BLOCKED")}</td>'
        '<td><ac:emoticon ac:name="tick" ac:emoji-fallback=":check_mark:" /></td></tr></tbody></table>',
        '<p>See <ac:link><ri:page ri:content-title="Fees" /></ac:link>, <s>not this</s>'
        "<ac:placeholder>Type here</ac:placeholder>"
        "<ac:inline-comment-marker>today</ac:inline-comment-marker>.</p>",
        '<ac:adf-extension><ac:adf-node type="decision-list"><ac:adf-node type="decision-item">'
        '<ac:adf-attribute key="state">DECIDED</ac:adf-attribute><ac:adf-content>Use tea</ac:adf-content>'
        "</ac:adf-node></ac:adf-node><ac:adf-fallback><p>Use tea</p></ac:adf-fallback></ac:adf-extension>",
        macro("excerpt", rich("Unseen."), hidden="true"),
    ]
    html = page_html(
        "A <b>", "".join(storage), "2026-03-04T09:00:00Z", lambda ids: dict.fromkeys(ids, "Priya")
    )
    reading = read_html(html)
    assert [block.text for block in reading.blocks] == [
        "A <b>",
        "Café & bar",
        "Warning: Never on Fridays.",
        "Locked out?",
        "Ring twice.",
        "if a<b:\n  c = '&amp;'",
        "- ☑ Book it",
        "- ☐ Tell Priya",
        "Step: Launch | Due: March 4, 2027 | State: BLOCKED | Paid: ✅",
        "See Fees, today.",
        "Decision: Use tea",
    ]
    assert (reading.blocks[1].level, reading.blocks[1].anchor) == (2, "Caf%C3%A9-%26-bar")
    assert reading.published_on == "2026-03-04"
    with pytest.raises(UnreadableFileError, match="publish it again"):
        page_html("Deep", "<div>" * 5000, "", dict.fromkeys)
