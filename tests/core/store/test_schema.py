from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.resources import files
from uuid import UUID, uuid4

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from core.errors import FootnoteError
from core.settings import DEFAULT_EMBEDDING_MODEL, DEFAULT_RERANKER_MODEL, read_settings
from core.store import gap_reports, tables
from core.store.database import Database
from core.store.schema import SCHEMA_VERSION, migrate
from core.store.tables import metadata
from tests.helpers import execute, rows

pytestmark = pytest.mark.no_shortcuts


def test_the_named_version_is_the_newest_migration():
    assert ScriptDirectory(str(files("migrations"))).get_current_head() == SCHEMA_VERSION


def test_the_migrations_build_the_tables_that_the_code_expects(on_each_database, app):
    with app.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_postgres_waits_for_footnote_migrate(footnote, postgres):
    url = postgres.create_database().replace("postgresql://", "postgres://")
    before = footnote("list", DATABASE_URL=url)
    assert before.exit_code == 1
    assert "run `footnote migrate`" in before.stderr
    for _ in range(2):
        assert footnote("migrate", DATABASE_URL=url).exit_code == 0
    assert footnote("list", DATABASE_URL=url).exit_code == 0


def test_first_starts_at_the_same_moment_all_succeed(make_app):
    apps = [make_app() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        ids = set(pool.map(lambda app: app.knowledge_base("default").id, apps))
    assert len(ids) == 1


def test_a_database_from_a_newer_release_is_left_alone(make_app):
    execute(make_app(), text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(FootnoteError, match="newer Footnote"):
        make_app().knowledge_base("default")


def test_an_unreachable_database_gets_one_sentence(footnote, closed_port):
    result = footnote("list", DATABASE_URL=f"postgres://me:hunter2@127.0.0.1:{closed_port}/footnote")
    assert result.exit_code == 1
    assert result.stderr.count("\n") == 1
    assert "DATABASE_URL" in result.stderr
    assert "hunter2" not in result.stderr


def test_a_question_stored_under_the_first_schema_becomes_a_gap_and_keeps_its_time(env, make_app):
    kb_id, asked, at = uuid4().hex, uuid4().hex, "2026-01-01 00:00:00.000000"
    search = f"'{DEFAULT_EMBEDDING_MODEL}', '{DEFAULT_RERANKER_MODEL}', 'auto', 'normal'"
    with closing(Database(read_settings(env))) as database:
        migrate(database, "0001")
        with database.write() as connection:
            for row in (
                f"knowledge_bases VALUES ('{kb_id}', 'operator', 'default', NULL, 0, {search}, :at)",
                f"conversations VALUES ('{asked}', '{kb_id}', 's', 'expired', 2, :at, :at)",
                f"interactions VALUES ('{asked}', '{kb_id}', '{asked}', 'unknown', NULL, NULL, 0, 0, 0, :at)",
                f"messages VALUES ('{asked}', '{asked}', '{asked}', 'user', 'Why?', NULL, 0, 0, 0, 0, :at)",
                f"messages VALUES ('{kb_id}', '{asked}', '{asked}', 'assistant', '', NULL, 0, 70, 0, 0, :at)",
            ):
                connection.execute(text(f"INSERT INTO {row}"), {"at": at})
    app = make_app()
    app.gaps.group(UUID(kb_id))
    with app.database.read() as connection:
        assert [gap.question for gap in gap_reports.open_in(connection, UUID(kb_id))] == ["Why?"]
    assert [row.response_time_ms for row in rows(app, tables.interactions)] == [70]
