"""Passwords, tokens and calendars' addresses at rest, and the key to them."""

from base64 import b64encode
from contextlib import closing
from uuid import uuid4

import pytest
from sqlalchemy import text

from core import clock
from core.errors import FootnoteError
from core.settings import read_settings
from core.store import backup_format, schema, tables
from core.store.backup import TABLES
from core.store.database import Database
from kb.sources.locations import has_secret
from kb.sources.secret_addresses import address_in, task_to_add
from tests.helpers import rows
from tests.kb.sources.site import html

SECRET = "hunter2hunter2"
KEY, OTHER_KEY = "k" * 32, "o" * 32


@pytest.fixture
def address(site):
    """Of a page that needs both the password and the token."""
    expected = f"Basic {b64encode(f'ada:{SECRET}'.encode()).decode()}"
    site.pages[f"/guide?token={SECRET}"] = lambda request: (
        request.answer(200, html("The bus leaves at eight.").encode(), "text/html")
        if request.headers["Authorization"] == expected
        else request.answer(401)
    )
    return f"http://ada:{SECRET}@{site.host}/guide?token={SECRET}"


def everything(app):
    stored = repr([rows(app, table) for table in TABLES]).encode()
    return stored + b"".join(file.read_bytes() for file in app.settings.home.glob("footnote.db*"))


def test_a_secret_is_stored_encrypted_and_still_used(app, follower, site, address):
    event = "BEGIN:VEVENT\nUID:1\nSUMMARY:Exam\nDTSTART:20300101T090000Z\nEND:VEVENT"
    site.pages[f"/{SECRET}.ics"] = f"BEGIN:VCALENDAR\nVERSION:2.0\n{event}\nEND:VCALENDAR\n"
    assert follower.add(address).ok
    assert follower.add(f"{site.url}/{SECRET}.ics").ok
    assert [report.unchanged for report in follower.sources.sync(follower.kb_id)] == [1, 1]
    assert SECRET.encode() not in everything(app)
    assert (app.settings.home / "secret.key").stat().st_mode & 0o777 == 0o600
    assert follower.sources.forget(follower.kb_id, f"{site.url}/{SECRET}.ics")


def test_a_crawl_keeps_no_secret_in_its_notes(app, follower, site):
    links = f'<a href="bus">Bus</a> <a href="/docs/lunch?token={SECRET}">Lunch</a>'
    site.pages[f"/docs/?token={SECRET}"] = html(f"The trip is in May. {links}")
    site.pages["/docs/bus"] = html("The bus leaves at eight.")
    site.pages[f"/docs/lunch?token={SECRET}"] = html("Lunch is at noon.")
    address = f"http://ada:{SECRET}@{site.host}/docs/?token={SECRET}"
    assert follower.sources.add(follower.kb_id, address, trusted=True, crawl=True).added == 3
    assert SECRET not in repr(rows(app, tables.source_notes) + rows(app, tables.sources))
    assert follower.sync().unchanged == 3


def test_a_job_holds_no_secret_and_another_disk_opens_it_by_the_bots_token(env, tmp_path, address):
    here, there = (
        read_settings(env | {"FOOTNOTE_HOME": str(tmp_path / name), "DISCORD_TOKEN": KEY}) for name in "ab"
    )
    task = task_to_add(uuid4(), address, here)
    assert SECRET not in task.model_dump_json()
    assert address_in(task, there) == address


def test_a_short_key_is_refused_and_a_short_token_is_no_key(env, tmp_path, address):
    with pytest.raises(FootnoteError, match="32 or more"):
        read_settings(env | {"FOOTNOTE_SECRET_KEY": "short"})
    here, there = (
        read_settings(env | {"FOOTNOTE_HOME": str(tmp_path / name), "FOOTNOTE_API_KEY": "1"}) for name in "ab"
    )
    with pytest.raises(FootnoteError, match="FOOTNOTE_SECRET_KEY"):
        address_in(task_to_add(uuid4(), address, here), there)


def test_an_ssh_user_is_no_secret():
    assert not any(
        map(has_secret, ["ssh://git@example.com/docs.git", "git@example.com:docs", "/srv/a?key=b"])
    )
    assert all(map(has_secret, ["ssh://git:pw@example.com/docs.git", "https://token@example.com/docs.git"]))


def test_a_lost_key_keeps_the_documents_and_adding_again_mends_it(app, follower, address, wait):
    follower.add(address)
    (app.settings.home / "secret.key").unlink()
    for _ in range(2):
        assert "Set FOOTNOTE_SECRET_KEY" in follower.sync().error
        wait(48)
    assert follower.add(address).unchanged == 1
    assert follower.sync().ok


def test_addresses_move_to_a_chosen_key_and_on_to_the_next(follower, make_follower, address):
    follower.add(address)
    make_follower(FOOTNOTE_SECRET_KEY=KEY)
    assert follower.sync().error
    make_follower(FOOTNOTE_SECRET_KEY=f"{OTHER_KEY},{KEY}")
    assert make_follower(FOOTNOTE_SECRET_KEY=KEY).sync().error
    assert make_follower(FOOTNOTE_SECRET_KEY=OTHER_KEY).sync().ok


def test_a_backup_on_another_machine_names_the_source_and_the_fix(app, follower, footnote, address, tmp_path):
    location = follower.add(address).location
    file, key_file = tmp_path / "backup", app.settings.home / "secret.key"
    assert f"keep {key_file} too" in footnote("export", file).stderr
    assert SECRET not in repr([list(section.rows) for section in backup_format.read(file)])

    there = {"FOOTNOTE_HOME": str(tmp_path / "there")}
    imported = footnote("import", file, **there)
    assert (imported.exit_code, "1 document" in imported.stdout) == (0, True)
    assert f"Can't sync {location}" in imported.stderr
    assert f"FAIL Encrypted addresses: Can't sync {location}" in footnote("doctor", **there).stdout
    assert "1 unchanged" in footnote("sync", **there, FOOTNOTE_SECRET_KEY=key_file.read_text()).stdout


@pytest.mark.no_shortcuts
@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_the_releases_addresses_are_encrypted(env, make_app, footnote, request, address, kind):
    if kind == "postgres":
        env["DATABASE_URL"] = request.getfixturevalue("postgres").create_database()
    kb_id, settings = uuid4(), read_settings(env)
    with closing(Database(settings)) as database:
        schema.migrate(database, "0002")
        with database.write() as connection:
            kb = {"id": kb_id, "owner": "operator", "name": "default", "revision": 0, "language": "auto"}
            models = {"embedding_model": settings.embedding_model, "reranker_model": settings.reranker_model}
            connection.execute(
                tables.knowledge_bases.insert().values(
                    **kb, **models, refusal="normal", created_at=clock.now()
                )
            )
            if kind == "sqlite":  # as the release ran, which left what was deleted in the file
                connection.execute(text("PRAGMA secure_delete = OFF"))
            source = {"kb_id": kb_id, "kind": "web", "trusted": True, "created_at": clock.now()}
            for location in (
                address,
                removed := f"{address}&{SECRET * 3000}"[: 40_000 if database.file else 200],
            ):
                connection.execute(tables.sources.insert().values(id=uuid4(), location=location, **source))
            connection.execute(tables.sources.delete().filter_by(location=removed))
    assert kind == "sqlite" or footnote("migrate").exit_code == 0
    app = make_app()
    assert SECRET.encode() not in everything(app)
    assert [report.added for report in app.sources.sync(kb_id)] == [1]
    assert rows(app, tables.sources)[0].added_in == "operator"
