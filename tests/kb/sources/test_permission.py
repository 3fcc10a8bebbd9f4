"""Who may use the operator's credentials, and what is said before a source is indexed."""

import pytest

from core.errors import FootnoteError
from core.store import channels, tables
from kb.sources.audience import who_can_ask
from tests.helpers import rows


def add(follower, address, added_in):
    return follower.sources.add(follower.kb_id, address, trusted=False, added_in=added_in)


def test_by_default_chat_reaches_nothing_with_them(app, follower, shelf, site):
    shelf.put("a")
    with pytest.raises(FootnoteError, match=f"put {shelf.address} in FOOTNOTE_ALLOWED_SOURCES"):
        add(follower, shelf.address, "slack:T1")
    assert (site.requests, rows(app, tables.sources)) == ([], [])
    assert add(follower, f"{site.url}/shelves/public", "discord:7").added == 1


def test_the_list_is_for_the_operators_workspaces_and_holds_at_each_sync(app, make_follower, shelf, site):
    shelf.put("a")
    allowed = {"FOOTNOTE_ALLOWED_SOURCES": f"nonsense, {shelf.address}?view=grid"}
    follower = make_follower(**allowed, DISCORD_GUILD_IDS="1")
    for address, added_in, refusal in [
        (shelf.address, "discord:2", "not for use here"),
        (shelf.address, None, "not for use here"),
        (f"{shelf.address}2", "discord:1", "FOOTNOTE_ALLOWED_SOURCES"),
    ]:
        with pytest.raises(FootnoteError, match=refusal):
            add(follower, address, added_in)
    assert add(follower, f"{shelf.address}?sort=name", "discord:1").added == 1
    assert follower.sync().ok

    site.requests.clear()
    assert "FOOTNOTE_ALLOWED_SOURCES" in make_follower(DISCORD_GUILD_IDS="1").sync().error
    assert "not for use here" in make_follower(**allowed).sync().error
    assert (site.requests, len(rows(app, tables.documents))) == ([], 1)
    assert "not for use here" in rows(app, tables.sources)[0].error


def test_the_dashboards_operator_has_the_credentials_but_not_the_terminals_reach(
    follower, make_follower, shelf, other_site, tmp_path
):
    shelf.put("a")
    assert add(follower, shelf.address, "operator").added == 1
    # An admin who adds it too does not make it depend on the list.
    assert add(make_follower(FOOTNOTE_ALLOWED_SOURCES=shelf.address), shelf.address, "slack:T1").ok
    assert follower.sync().ok
    with pytest.raises(FootnoteError, match=r"something in The Shelf.*in a terminal"):
        add(follower, str(tmp_path), "operator")
    assert add(follower, other_site.publish(a="Lunch is at noon."), "operator").error
    assert other_site.requests == []


def test_the_terminal_says_who_can_ask_before_it_indexes(footnote, shelf):
    shelf.put("a")
    said = footnote("add", shelf.address).output
    assert (
        said.index("everyone in your Slack workspace") < said.index("not carried over") < said.index("a.md")
    )
    assert footnote("sources").stdout.startswith(f"bookshelf {shelf.address}: 1 document")


def test_the_audience_of_a_named_knowledge_base(app):
    kb = app.knowledge_base("staff", create=True)
    assert "everyone" not in who_can_ask(app.database, kb)
    with app.database.write() as connection:
        channels.bind(connection, "slack:T1", "C1", kb.id, for_outsiders=True)
        channels.bind(connection, "discord:1", "2", kb.id)
    assert "everyone in the 2 channels using it; people of other companies" in who_can_ask(app.database, kb)


def test_doctor_tries_each_service_and_the_list(footnote, shelf):
    shelf.checked = (False, "The token was refused; make a new one.")
    said = footnote("doctor", FOOTNOTE_ALLOWED_SOURCES=f"{shelf.address} https://example.com/x").stdout
    assert "FAIL The Shelf: The token was refused; make a new one." in said
    assert "note Allowed sources: https://example.com/x in" in said
