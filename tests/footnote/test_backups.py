"""footnote export and import."""

import errno
import gzip
import shutil
from contextlib import closing
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest
from sqlalchemy import insert, inspect, select, text, update

from core import clock
from core.breaker import Circuit
from core.human_answers import HumanAnswer
from core.jobs import Job, Question
from core.models.embedding import LocalEmbedder
from core.outcomes import Outcome
from core.passages import Hit
from core.places import Place
from core.schemas import QueryRequest, QuizItem
from core.settings import read_settings
from core.store import (
    admins,
    backup,
    backup_format,
    channels,
    chat_posts,
    chunks,
    followed_chats,
    gap_reports,
    health,
    jobs,
    knowledge_bases,
    links,
    offers,
    quizzes,
    schema,
    source_notes,
    sources,
    tables,
    votes,
    weekly,
)
from core.store.backup import TABLES
from core.store.conversations import Asker
from core.store.database import Database
from footnote.background import start_workers
from kb.flashcards import Deck
from tests.helpers import add_file, ask, execute, rows
from tests.standins.waiting import wait_until

# Written by the first release. Every later one must import it, so it is never written again.
FIRST_RELEASE = Path(__file__).with_name("schema-0001.backup")
SECOND_RELEASE = Path(__file__).with_name("schema-0002.backup")
BUS = "When does the bus leave?"
ODD_TEXT = 'ภาษาไทย "quoted" \\ \r\n\u2028 😀'


pytestmark = pytest.mark.no_shortcuts


def fill(app):
    """Put a row in every table."""
    add_file(app, "bus.md", "# Trip\n\nThe bus leaves at eight.")
    ask(app, BUS, "thread")
    kb = app.knowledge_base("default")
    place = Place(
        platform="slack", workspace_id="T1", channel_id="C1", user_id="U1", message_id="1", home=True
    )
    with app.database.write() as connection:
        channels.bind(connection, "slack:T1", "C1", kb.id)
        channels.set_auto(connection, "slack:T1", "C1", on=True)
        admins.appoint(connection, "slack:T1", admins.Appointee("user", "U1"))
        admins.log_change(connection, "slack:T1", "U1", ODD_TEXT)
        source = sources.create(connection, kb.id, "web", "https://docs.example/", trusted=False)
        source_notes.put(connection, source.id, "page", {"links": ["https://docs.example/a"]})
        health.save(connection, "openai", Circuit())
        jobs.record(connection, Job(place=place, asked_at=clock.now(), request=Question(text=BUS)))
        [asked] = connection.scalars(select(tables.interactions.c.id))
        votes.cast(connection, kb.id, asked, "slack:U1", helpful=False)
        [chunk] = chunks.of_all_versions(connection, kb.id, "bus.md")
        links.create(connection, kb.id, chunk, "", {asked: "How early is the coach?"})
        now = clock.now()
        for table, row in (
            (tables.helpers, (kb.id, "slack:T1", "user", "U2")),
            (tables.api_keys, (uuid4(), "site", "hash", kb.id, True, now)),
            (tables.question_messages, (asked, "1", now)),
            (tables.replaced_versions, (uuid4(), kb.id, "bus.md", "document", b"At nine.", now, now)),
            (tables.dashboard_sessions, ("token", "hash", now)),
        ):
            connection.execute(insert(table).values(row))
        item = QuizItem(question="When?", options=["8", "9"], answer="8", citation=Hit(chunk, 0).citation())
        quiz = quizzes.create(
            connection, kb.id, Job(place=place, asked_at=now, request=Question(text="Quiz")), [item]
        )
        quizzes.answer(connection, quiz, 1, "slack:U1", ODD_TEXT, 1, is_right=False)
        Deck(kb, "slack:U1").add_new(connection, [item])
        weekly.switch(connection, weekly.Subscription("slack:T1", "C1", "U1"), on=True)
        offers.add(connection, kb.id, place, HumanAnswer(question="Why?", answer=ODD_TEXT))
        channels.choose_for_direct(connection, "discord:1", "2")
        pins = followed_chats.start(
            connection, kb.id, followed_chats.Target("slack:T1", "C1", "pins"), is_private=False
        )
        post = chat_posts.StoredPost("1.2", "1.2", ODD_TEXT, "https://example.org/p12", "slack:U2", "", None)
        chat_posts.save(connection, pins.id, [post])
        chat_posts.forget(connection, "slack:U3")
    app.teacher.teach(kb.id, HumanAnswer(question="Who brings lunch?", answer=ODD_TEXT))
    # Teaching has emptied the cache. This leaves no second question in the counts.
    app.pipeline.draft(QueryRequest(knowledge_base_id=kb.id, question=BUS), Asker())


def contents(app):
    def comparable(table, row):
        # Postgres prints a vector's numbers shorter than Python does; as 32-bit floats they must be equal.
        kinds = (backup_format.kind_of(column) for column in table.columns)
        pack = backup_format.KINDS["vector"].encode
        return repr([pack(v) if kind == "vector" and v else v for kind, v in zip(kinds, row, strict=True)])

    return {table.name: sorted(comparable(table, row) for row in rows(app, table)) for table in TABLES}


def table_names(env):
    database = Database(read_settings(env))
    with database.read() as connection:
        names = inspect(connection).get_table_names()
    database.close()
    return names


def rewritten(change):
    return gzip.compress(change(gzip.decompress(FIRST_RELEASE.read_bytes())))


def is_one_sentence(result, words):
    return result.exit_code == 1 and result.stderr.count("\n") == 1 and words in result.stderr


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backups" / "footnote.backup"


@pytest.fixture(autouse=True)
def folder(file):
    file.parent.mkdir()


@pytest.fixture
def restored(footnote, app):
    assert footnote("import", FIRST_RELEASE).exit_code == 0
    return app


def test_everything_moves_to_postgres_and_back_and_carries_on(
    footnote, make_app, app, postgres, file, tmp_path, monkeypatch
):
    fill(app)
    execute(app, update(tables.originals).values(content=bytes(range(256)) * 5000))
    before = contents(app)
    assert [name for name in before if not before[name]] == [], "fill() must put a row in every table"
    there = {"DATABASE_URL": postgres.create_database(), "FOOTNOTE_HOME": str(tmp_path / "there")}
    back = {"FOOTNOTE_HOME": str(tmp_path / "back")}
    for source, target in (({}, there), (there, back)):
        assert footnote("export", file, **source).exit_code == 0
        result = footnote("import", file, **target)
        assert result.stdout == "Imported 1 knowledge base, 1 document and 1 question.\n"
        assert contents(make_app(**target)) == before
        assert rows(make_app(**target), tables.installation) not in ([], rows(app, tables.installation))

    monkeypatch.delattr(LocalEmbedder, "embed_passages")
    for moved in (make_app(**there), make_app(**back)):
        [conversation] = rows(moved, tables.conversations)
        response = ask(moved, "What time does the bus go?", "thread")
        assert (response.conversation_id, response.citations[0].source_document) == (
            conversation.id,
            "bus.md",
        )
        posts = []
        replier = SimpleNamespace(deliver=lambda job, reply, since, posts=posts: posts.append(reply))
        start_workers(moved, {"slack": replier}, uploads=False)
        wait_until(lambda posts=posts: posts, 60, "the open job's reply")
        assert "eight" in posts[0].response.answer


def test_every_table_has_a_shape_that_backups_can_carry():
    for table in TABLES:
        assert all(backup_format.kind_of(column) for column in table.columns)
        assert table.autoincrement_column is None, "an import would have to advance its sequence"
        assert table not in {key.column.table for key in table.foreign_keys}, "its rows would need an order"


def test_the_first_releases_backup_still_answers(restored):
    assert ask(restored, "What time does the bus go?").citations[0].source_document == "bus.md"
    assert rows(restored, tables.audit_log)[0].action == ODD_TEXT


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
@pytest.mark.parametrize("form", ["backup", "database"])
def test_what_the_second_release_stored_opens_whole(footnote, env, make_app, request, kind, form):
    if kind == "postgres":
        env["DATABASE_URL"] = request.getfixturevalue("postgres").create_database()
    if form == "backup":
        assert footnote("import", SECOND_RELEASE).exit_code == 0
    else:
        with closing(Database(read_settings(env))) as database:
            schema.migrate(database, "0002")
            with database.write() as connection:
                for section in backup_format.read(SECOND_RELEASE):
                    backup._load(connection, section, SECOND_RELEASE)
        assert kind == "sqlite" or footnote("migrate").exit_code == 0
    app = make_app()
    written = {section.table: len(list(section.rows)) for section in backup_format.read(SECOND_RELEASE)}
    assert {name: len(found) for name, found in contents(app).items() if name in written} == written
    answer, report = (
        Outcome.model_validate_json(job.outcome).content for job in sorted(rows(app, tables.jobs))
    )
    assert "eight" in answer.response.answer
    with app.database.read() as connection:
        assert tuple(gap_reports.open_in(connection, report.report.gaps[0].kb_id)) == report.report.gaps
    assert ask(app, "What time does the bus go?").citations[0].source_document == "bus.md"


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_the_migration_erases_only_the_answers_whose_words_are_gone(footnote, env, make_app, request, kind):
    if kind == "postgres":
        env["DATABASE_URL"] = request.getfixturevalue("postgres").create_database()
    with closing(Database(read_settings(env))) as database:
        schema.migrate(database, "0002")
        with database.write() as connection:
            for section in backup_format.read(SECOND_RELEASE):
                backup._load(connection, section, SECOND_RELEASE)
            cited = connection.execute(select(tables.citations)).first()._asdict()
            message = connection.execute(select(tables.messages).filter_by(id=cited["message_id"])).one()
            # Citations of an earlier version of the file, whose lines broke elsewhere.
            for excerpt in (cited["excerpt"].replace(" ", "\n", 1), "The bus leaves at midnight."):
                reply = message._asdict() | {"id": uuid4(), "content": excerpt}
                connection.execute(insert(tables.messages).values(reply))
                outdated = {"message_id": reply["id"], "chunk_id": uuid4(), "excerpt": excerpt}
                connection.execute(insert(tables.citations).values(cited | outdated))
    assert footnote("migrate").exit_code == 0
    app = make_app()
    stored = repr(rows(app, tables.messages) + rows(app, tables.citations))
    assert "midnight" not in stored
    [kept] = [row for row in rows(app, tables.citations) if row.excerpt.startswith("The\n")]
    assert kept.chunk_id == cited["chunk_id"]


def test_an_older_backup_is_loaded_as_it_was_and_then_migrated(
    on_each_database, footnote, app, tmp_path, monkeypatch
):
    later = tmp_path / "migrations"
    shutil.copytree(str(files("migrations")), later)
    (later / "versions" / "9000_later.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', '{schema.SCHEMA_VERSION}'\n"
        "def upgrade():\n"
        "    op.execute('ALTER TABLE audit_log RENAME COLUMN action TO deed')\n"
        "    op.execute(\"UPDATE audit_log SET deed = 'migrated'\")\n"
    )
    database = app.database
    monkeypatch.setattr(schema, "files", lambda _: later)
    monkeypatch.setattr(schema, "SCHEMA_VERSION", "9000")
    schema.migrate(database, "9000")
    assert footnote("import", FIRST_RELEASE).exit_code == 0
    with database.read() as connection:
        assert connection.scalars(text("SELECT deed FROM audit_log")).all() == ["migrated"]


def test_an_export_is_one_moment_and_lets_others_write(
    on_each_database, restored, footnote, file, monkeypatch
):
    write = backup_format.write

    def with_a_removal_midway(sections):
        for section in sections:
            yield section
            if section.table == "knowledge_bases":
                execute(restored, tables.knowledge_bases.delete())

    monkeypatch.setattr(
        backup_format, "write", lambda to, sections: write(to, with_a_removal_midway(sections))
    )
    before = {name: len(found) for name, found in contents(restored).items()}
    assert footnote("export", file).exit_code == 0
    assert rows(restored, tables.documents) == []
    assert {section.table: len(list(section.rows)) for section in backup_format.read(file)} == before


def test_a_failed_export_leaves_the_last_one_which_only_its_owner_reads(
    restored, footnote, file, monkeypatch
):
    footnote("export", file)
    last = file.read_bytes()

    def disk_full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", disk_full)
    execute(restored, tables.jobs.delete())
    assert is_one_sentence(footnote("export", file), "No space left")
    assert (list(file.parent.iterdir()), file.read_bytes(), file.stat().st_mode & 0o777) == (
        [file],
        last,
        0o600,
    )


def test_an_export_replaces_nothing_but_a_backup(restored, footnote, file, tmp_path):
    file.write_text("My notes")
    for target in (file, file.parent):
        assert is_one_sentence(footnote("export", target), "is not a Footnote backup")
    assert is_one_sentence(footnote("export", tmp_path / "missing" / "file"), "Can't write")
    assert is_one_sentence(footnote("export", "-"), "name of a file")
    assert file.read_text() == "My notes"


def test_an_empty_database_does_not_replace_a_backup(footnote, file):
    shutil.copy(FIRST_RELEASE, file)
    assert is_one_sentence(footnote("export", file), "nothing to export")
    assert file.read_bytes() == FIRST_RELEASE.read_bytes()


def test_only_a_database_without_data_is_imported_into(on_each_database, footnote, app):
    kb = app.knowledge_base("default")
    with app.database.write() as connection:
        health.save(connection, "openai", Circuit())
        knowledge_bases.set_refusal(connection, kb.id, "strict")
    assert is_one_sentence(footnote("import", FIRST_RELEASE), "already holds data")
    execute(app, update(tables.knowledge_bases).values(refusal="normal"))
    assert footnote("import", FIRST_RELEASE).exit_code == 0
    imported = contents(app)
    assert is_one_sentence(footnote("import", FIRST_RELEASE), "already holds data")
    assert contents(app) == imported


def test_a_failure_at_the_last_table_leaves_the_database_as_it_was(on_each_database, footnote, app, file):
    app.knowledge_base("default")
    before = contents(app)
    file.write_bytes(rewritten(lambda data: data.replace(b'"table":"citations"', b'"table":"../citations"')))
    assert is_one_sentence(footnote("import", file), "does not match the schema")
    assert contents(app) == before


def test_postgres_takes_text_with_a_character_that_it_cannot_hold(on_postgres, footnote, app, file):
    file.write_bytes(rewritten(lambda data: data.replace(b"quoted", rb"a\u0000b")))
    assert footnote("import", file).exit_code == 0
    assert "a\ufffdb" in rows(app, tables.audit_log)[0].action


BAD_FILES = {
    "empty": (lambda good: b"", "is not a Footnote backup"),
    "a document": (lambda good: b"%PDF-1.7", "is not a Footnote backup"),
    "another archive": (lambda good: gzip.compress(b"-- PostgreSQL dump"), "is not a Footnote backup"),
    "half": (lambda good: good[: len(good) // 2], "is cut short"),
    "all but a byte": (lambda good: good[:-1], "is cut short"),
    "a changed byte": (lambda good: good[:-5] + bytes([good[-5] ^ 1]) + good[-4:], "is damaged"),
    "two in one": (lambda good: good + good, "is damaged"),
    "no end": (lambda _: rewritten(lambda data: data[: data.rindex(b'{"rows"')]), "is damaged"),
    "a lost row": (lambda _: rewritten(lambda data: data.replace(b'["slack:T1","C1"]\n', b"")), "is damaged"),
    "a bad row": (lambda _: rewritten(lambda data: data.replace(b'"C1"]', b"null]")), "can't take"),
    "newer schema": (lambda _: rewritten(lambda data: data.replace(b'"0001"', b'"9999"')), "newer Footnote"),
    "newer format": (lambda _: gzip.compress(b'{"footnote_backup":2}\n'), "newer Footnote"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_gets_one_sentence_and_changes_nothing(footnote, env, file, case):
    spoil, words = BAD_FILES[case]
    file.write_bytes(spoil(FIRST_RELEASE.read_bytes()))
    assert is_one_sentence(footnote("import", file), words)
    assert table_names(env) == []


def test_a_missing_file_gets_one_sentence(footnote, file):
    assert is_one_sentence(footnote("import", file), "Can't read")
