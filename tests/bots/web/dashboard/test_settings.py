from unittest.mock import Mock

from core.errors import FootnoteError
from core.store import admins, channels, knowledge_bases, tables
from footnote.background import start_workers
from tests.bots.web.client import Client
from tests.bots.web.dashboard.visitor import Visitor, logged
from tests.helpers import rows
from tests.standins.waiting import wait_until


def test_a_knowledge_base_is_created_set_up_given_a_channel_and_deleted(admin):
    app, form = admin.app, admin.page("/settings").follow("New knowledge base")
    taken = form.submit("Create", name=" Default", description="Ours.")
    assert (taken.status, "already" in taken.text("[role=alert]")) == (409, True)
    page = taken.submit("Create", name="École")
    refused = page.submit("Save the settings", refusal="strict", time_zone="Berlim")
    assert "Europe/Berlin?" in refused.text("[role=alert]")
    assert app.knowledge_base("école").refusal == "normal"
    page = refused.submit("Save the settings", time_zone="utc+7", wider=admin.api.kb_id())
    page.submit("Save the settings")
    kb = app.knowledge_base("école")
    assert (kb.description, kb.refusal, kb.time_zone, kb.wider.name) == (
        "Ours.",
        "strict",
        "Etc/GMT-7",
        "default",
    )
    assert admin.page("/settings").submit("Save the settings", wider=kb.id).status == 422

    listed = page.follow("Channels")
    assert listed.submit("Use it", channel="#general").status == 422
    listed = listed.submit("Use it", channel="https://app.slack.com/client/T1/C1").submit("Save", auto="yes")
    with app.database.read() as connection:
        assert channels.bound_kb(connection, "slack:T1", "C1", shared=False) == kb
        assert channels.bound_kb(connection, "slack:T1", "C1", shared=True) is None
        assert channels.is_auto(connection, "slack:T1", "C1")
        assert len(admins.recent_changes(connection, "slack:T1", 10)) == 2
    assert listed.submit("Stop using").texts("li h2") == []

    assert page.follow("Delete").submit("Delete").text("h1") == "Overview"
    assert [row.name for row in rows(app, tables.knowledge_bases)] == ["default"]
    assert logged(app) == [
        "created école",
        "set the refusal of école to strict",
        "set the time zone of école to Etc/GMT-7",
        "had école searched together with default",
        "deleted école",
    ]


def test_a_private_channels_knowledge_base_cannot_be_opened_to_another(admin):
    staff, club = admin.api.kb_id("staff"), admin.api.kb_id("club")
    with admin.app.database.write() as connection:
        knowledge_bases.set_private_channel(connection, staff, "G1")
    page = admin.open(f"/dashboard/{club}/settings")
    assert page.texts("[name=wider] option") == ["No other", "default"]
    assert page.submit("Save the settings", wider=staff).status == 422


def test_the_language_is_changed_by_a_job_whose_failure_is_shown(admin, monkeypatch):
    app = admin.app
    page = admin.page("/settings").submit("Save the settings", language="english")
    assert "being changed" in page.text("#progress")
    start_workers(app, app.repliers)
    wait_until(lambda: app.knowledge_base("default").language == "english", 60, "the language to change")
    monkeypatch.setattr(app.ingester, "set_language", Mock(side_effect=FootnoteError("No such model.")))
    page.submit("Save the settings", language="multi")
    wait_until(lambda: "No such model." in admin.page("/settings").text(".problem"), 60, "the failure")


def test_a_key_is_shown_once_works_and_is_revoked(admin):
    page = admin.page("/keys").submit("Create", name="Help desk")
    client = Client(admin.api.address, admin.app, key := page.text("#made"))
    assert client.get(admin.api.kb())["name"] == "default"
    assert client.refusal("GET", f"{admin.api.kb()}/documents")[0] == 403
    listed = admin.page("/keys")
    assert "Help desk Ask only in default" in listed.text(".file")
    assert key not in listed.response.text + page.url + str(rows(admin.app, tables.audit_log))
    listed.follow("Revoke").submit("Revoke")
    assert client.refusal("GET", admin.api.kb())[0] == 401
    assert [entry.partition(",")[0] for entry in logged(admin.app)] == [
        "made the key “Help desk”",
        "revoked the key “Help desk”",
    ]


def test_a_key_for_one_knowledge_base_neither_makes_nor_sees_anything_wider(stranger):
    api = stranger.api
    api.with_key(), api.with_key(ask_only=True), api.with_key("staff")
    wider, limited = rows(api.app, tables.api_keys), Visitor(api.with_key("default"))
    limited.log_in()
    page = limited.page("/keys")
    assert page.texts(".file .badge") == ["Yours"] and len(page.texts(".file")) == 1
    assert page.submit("Create", name="More", reach="all").status == 403
    form = {"csrf": limited.token(), "name": "mine", "channel": "slack:T1:C1"}
    for method in ("GET", "POST"):
        data = form if method == "POST" else None
        for key in wider:
            assert limited.send(method, f"{limited.home}/keys/{key.id}/revoke", data=data).status_code == 404
        for path in ("/new", "/delete", "/channels"):
            assert limited.send(method, limited.home + path, data=data).status_code == 403
    assert limited.page("/settings").submit("Save the settings", wider=api.kb_id("staff")).status == 403
    assert page.submit("Create", name="Same", rights="all").texts(".file .name") == ["Same", "test"]
    assert [key.kb_id for key in rows(api.app, tables.api_keys) if key.name == "Same"] == [api.kb_id()]
