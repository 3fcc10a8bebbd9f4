from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from core.errors import FootnoteError
from core.store.schema import SCHEMA_VERSION
from core.store.tables import metadata
from tests.helpers import execute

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
