import re
from uuid import uuid4

from bots.web import dashboard, rates
from core import clock
from core.human_answers import HumanAnswer
from core.store import gap_reports, keys, logins, sources, tables
from tests.bots.web.client import KEY
from tests.bots.web.dashboard.visitor import Visitor
from tests.helpers import EXAMPLES, add_file, ask, rows


def addresses(method, **ids):
    """Every route under a knowledge base, so that a new one is checked without being listed here."""
    routes = [r for r in dashboard.ROUTES if method in r.methods and "kb_id" in r.param_convertors]
    assert len(routes) >= 8
    return [re.sub(r"{(\w+)}", lambda name: str(ids.get(name[1], uuid4())), r.path_format) for r in routes]


def snapshot(app):
    changeable = ("documents", "taught_answers", "gap_entries", "interactions", "votes", "jobs")
    changeable += ("sources", "api_keys", "knowledge_bases", "channel_bindings")
    return [rows(app, getattr(tables, name)) for name in changeable]


def test_a_stranger_is_led_to_the_login_and_then_to_the_page_they_wanted(stranger):
    assert stranger.open("/").url.endswith("/dashboard/login")
    for address in addresses("GET", kb_id=stranger.api.kb_id(), number=1):
        assert stranger.open(address).text("h1") == "Log in"

    refused = stranger.page("/documents", search="syl").submit("Log in", key="wrong")
    assert (refused.status, refused.text("[role=alert]")[:19]) == (401, "That key is unknown")
    assert refused.submit("Log in", key=f" {KEY}\n").texts(".file .name") == ["syllabus.md"]


def test_wrong_logins_are_limited_and_the_admin_at_the_same_address_gets_in(stranger, monkeypatch):
    monkeypatch.setattr(rates, "PAUSE_SECONDS", 0)
    form = stranger.open("/dashboard/login")
    tries = [form.submit("Log in", key=f"guess {n}") for n in range(rates.WRONG_LOGINS + 1)]
    assert [each.status for each in tries] == [401] * rates.WRONG_LOGINS + [429]
    assert int(tries[-1].response.headers["Retry-After"]) > 0
    assert "/login" not in tries[-1].submit("Log in", key=KEY).url


def test_a_login_never_leads_away_from_the_dashboard(stranger):
    for wanted in (
        "//127.0.0.1:1",
        "http://127.0.0.1:1",
        "/\\127.0.0.1",
        "/dashboard/../live",
        "/dashboard\n",
    ):
        token = stranger.open("/dashboard/login").html.css_first("[name=csrf]").attributes["value"]
        form = {"csrf": token, "key": KEY, "next": wanted}
        response = stranger.send("POST", "/dashboard/login", data=form, allow_redirects=False)
        assert response.headers["Location"] == "/dashboard"


def test_the_cookie_is_hidden_from_scripts_secure_behind_https_and_stored_as_a_hash(stranger):
    def cookie(headers):
        page = stranger.open("/dashboard/login").submit("Log in", key=KEY, headers=headers)
        return page.response.history[0].headers["Set-Cookie"]

    plain = cookie({})
    assert {"HttpOnly", "SameSite=lax"} <= set(plain.split("; "))
    assert "Secure" not in plain
    assert stranger.cookies["footnote_session"] not in str(rows(stranger.app, tables.dashboard_sessions))
    assert "; Secure" in cookie({"X-Forwarded-Proto": "https"})


def test_a_session_ends_with_logging_out_with_age_and_with_its_key(admin, monkeypatch):
    copied = admin.cookies.copy()
    assert admin.page().submit("Log out").text("h1") == "Log in"
    admin.cookies = copied
    assert admin.page().text("h1") == "Log in"

    colleague = Visitor(admin.api.with_key())
    assert colleague.log_in().text("h1") == "Overview"
    form = colleague.page("/taught/new")
    with admin.app.database.write() as connection:
        keys.revoke(connection, keys.list_all(connection)[0].id)
    assert colleague.page().text("h1") == "Log in"
    lost = form.submit("Save", question="Where?", answer="A long answer.")
    assert (lost.status, lost.texts("textarea")) == (401, ["Where?", "A long answer."])

    admin.log_in()
    later = clock.now() + logins.LIFETIME
    monkeypatch.setattr(clock, "now", lambda: later)
    assert admin.page().text("h1") == "Log in"


def test_a_key_that_may_only_ask_is_refused(stranger):
    page = Visitor(stranger.api.with_key(ask_only=True)).log_in()
    assert page.status == 403
    assert "may only ask" in page.text("[role=alert]")
    assert rows(stranger.app, tables.dashboard_sessions) == []


def test_no_post_is_taken_without_this_sessions_token_or_from_another_site(admin):
    other = Visitor(admin.api)
    other.log_in()
    before, own, others = snapshot(admin.app), admin.token(), other.token()
    for address in ["/dashboard/login", "/dashboard/logout", *addresses("POST", kb_id=admin.api.kb_id())]:
        files = {"files": ("a.txt", b"Words.")} if address.endswith("/documents") else None
        for token, site in (
            ("", "same-origin"),
            ("é", "same-origin"),
            (others, "same-origin"),
            (own, "same-site"),
        ):
            form = {"csrf": token, "key": KEY, "question": "Why?", "answer": "So."}
            response = admin.send("POST", address, data=form, files=files, headers={"Sec-Fetch-Site": site})
            assert response.status_code == 403, address
    assert snapshot(admin.app) == before
    assert admin.page().text("h1") == "Overview"


def test_a_key_for_one_knowledge_base_reaches_nothing_of_another(stranger):
    app, staff = stranger.app, stranger.api.kb_id("staff")
    add_file(app, "secret.pdf", (EXAMPLES / "lecture-notes.pdf").read_bytes(), "staff")
    answer = app.teacher.teach(staff, HumanAnswer(question="What is the secret code?", answer="A secret."))
    draft = add_file(app, "plan.md", "A secret draft.", "staff")
    document = add_file(app, "plan.md", "A secret plan.", "staff")
    asked = ask(app, "What is the secret code?", kb="staff")
    ask(app, "Where is the secret picnic on Sunday?", kb="staff")
    app.gaps.group(staff)
    with app.database.write() as connection:
        [gap] = gap_reports.open_in(connection, staff)
        source = sources.create(connection, staff, "web", "http://127.0.0.1:1/secret", trusted=False)
        keys.create(connection, "secret", staff)
        [key] = keys.list_all(connection)
    ids = {
        "source_id": source.id,
        "key_id": key.id,
        "gap_id": gap.id,
        "answer_id": answer.id,
        "document_id": document.id,
        "number": 1,
        "version_id": draft.id,
    }
    ids["interaction_id"] = asked.interaction_id
    query = {"taught": answer.id, "conversation": asked.conversation_id, "name": "secret.pdf", "page": 1}

    operator, limited = stranger, Visitor(stranger.api.with_key("default"))
    assert operator.log_in().texts("#chooser a") == ["default", "staff", "+ New knowledge base"]
    assert {
        operator.send("GET", a, params=query).status_code for a in addresses("GET", kb_id=staff, **ids)
    } == {200}
    overview = limited.log_in()
    assert overview.texts(".stats dd") == ["0", "0", "0", "4", "1"]
    assert "Queue" not in overview.text()

    before, form = (
        snapshot(app),
        {"csrf": limited.token(), "question": "Why?", "answer": "So.", "gap": gap.id},
    )
    # These change its own knowledge base, and pass over another's gap.
    teaching = (f"{limited.home}/taught/new", f"{limited.home}/gaps/{gap.id}/teach")
    own = (*teaching, f"{limited.home}/keys", f"{limited.home}/sources/sync")
    for method in ("GET", "POST"):
        sent = {"params": query, "data": form if method == "POST" else None}
        for address in addresses(method, kb_id=staff, **ids):
            assert limited.send(method, address, **sent).status_code == 404, address
        # The other's ids under its own knowledge base.
        for address in addresses(method, kb_id=limited.api.kb_id(), **ids):
            if method != "POST" or address not in own:
                text = limited.send(method, address, **sent).text.replace("name=secret.pdf", "")
                assert not re.search("secret|staff", text), address
    assert limited.page("/taught/new", interaction=asked.interaction_id).status == 404
    assert snapshot(app) == before
    limited.teach("Why?", "So.", gap=gap.id)
    limited.send("POST", teaching[1], data=form)
    with app.database.read() as connection:
        assert gap_reports.open_in(connection, staff) == [gap]


def test_pages_and_failures_alike_are_html_under_a_strict_policy(admin, monkeypatch):
    monkeypatch.setattr("core.store.daily.last_days", lambda *_: 1 / 0)
    pages = [
        admin.page("/try"),
        admin.open("/dashboard/nowhere"),
        admin.open("/dashboard/logout"),
        admin.page(),
    ]
    assert [page.status for page in pages] == [200, 404, 405, 500]
    for headers in (page.response.headers for page in pages):
        assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
        assert (headers["X-Content-Type-Options"], headers["X-Frame-Options"]) == ("nosniff", "DENY")
        assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("same-origin", "no-store")
    assert not [
        path for path in admin.api.get("/openapi.json")["paths"] if path == "/" or "dashboard" in path
    ]
