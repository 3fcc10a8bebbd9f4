import gc
import os
import shutil
import socket
import sys
from contextlib import ExitStack, closing

import pytest
from click.testing import CliRunner
from sqlalchemy import delete, text

from core.settings import read_settings
from core.store.database import Database
from core.store.schema import SCHEMA_VERSION, migrate
from core.store.tables import installation, metadata
from footnote.cli.main import main
from footnote.wiring import App
from tests import needs
from tests.helpers import EXAMPLES, PRODUCT_VARIABLES, add_file
from tests.servers import Postgres, Redis

pytest_plugins = ["tests.shortcuts"]


def pytest_configure():
    # With the default of 700, garbage is looked for thousands of times while the tests are collected.
    gc.set_threshold(50_000)
    # Many images forbid bytecode, and then each child process compiles the whole product again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        needs.program(*marker.args)


def pytest_collection_finish():
    """Or every full collection of garbage would walk through all that has been imported."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def checked_against_specifications():
    yield
    if missed := ", ".join(sorted(needs.missed_specifications)):
        needs.unavailable(f"Requests were not checked against {missed}, which {needs.SHARED} lacks")


@pytest.fixture(scope="session")
def closed_port():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(scope="session", autouse=True)
def isolated(closed_port, tmp_path_factory):
    """Keep the developer's settings and .env out, and point every default host at a closed port."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(PRODUCT_VARIABLES) and name != "FOOTNOTE_MODEL_CACHE":
                patch.delenv(name)
        for name in ("HF_ENDPOINT", "SLACK_API_URL", "DISCORD_API_URL"):
            patch.setenv(name, f"http://127.0.0.1:{closed_port}")
        for name in ("API", "TOKEN", "DOCS"):
            patch.setenv(f"FOOTNOTE_GOOGLE_{name}_URL", f"http://127.0.0.1:{closed_port}")
        patch.setenv("FOOTNOTE_NOTION_API_URL", f"http://127.0.0.1:{closed_port}")
        patch.setenv("DISCORD_GATEWAY_URL", f"ws://127.0.0.1:{closed_port}")
        # In case a test module has imported the hub's library already, which reads its address once.
        patch.setattr("huggingface_hub.constants.ENDPOINT", f"http://127.0.0.1:{closed_port}")
        # Tests run side by side, and threads that spin while they wait would slow each other down.
        patch.setenv("OMP_NUM_THREADS", "1")
        # Any free port, so that servers started side by side never meet on the default one.
        patch.setenv("PORT", "0")
        patch.setenv("NO_PROXY", "127.0.0.1,localhost")
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture
def env(tmp_path):
    """The variables of this test's Footnote. Fixtures and tests add to it before they start anything."""
    return {**os.environ, "FOOTNOTE_HOME": str(tmp_path / "home")}


@pytest.fixture
def make_app(env):
    with ExitStack() as apps:
        yield lambda **variables: apps.enter_context(App(read_settings(env | variables)))


@pytest.fixture
def app(make_app):
    return make_app()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def spare_databases():
    return []


@pytest.fixture
def on_postgres(env, postgres, spare_databases):
    """A database is emptied and used again, which is much quicker than making another."""
    env["DATABASE_URL"] = url = spare_databases.pop() if spare_databases else postgres.create_database()
    settings = read_settings(env)
    with closing(Database(settings)) as database:
        migrate(database)
        with database.write() as connection:
            for table in reversed(metadata.sorted_tables):
                if table is not installation:
                    connection.execute(delete(table))
    yield
    with closing(Database(settings)) as database, database.read() as connection:
        if connection.scalar(text("SELECT version_num FROM alembic_version")) == SCHEMA_VERSION:
            spare_databases.append(url)


@pytest.fixture
def on_redis(env, redis_server):
    redis_server.flush()
    env["REDIS_URL"] = redis_server.url


@pytest.fixture(params=["sqlite", "postgres"])
def on_each_database(request):
    if request.param == "postgres":
        request.getfixturevalue("on_postgres")


def add_examples(app):
    for file in sorted(EXAMPLES.iterdir()):
        add_file(app, file.name, file.read_bytes())


@pytest.fixture(scope="session")
def indexed_examples(tmp_path_factory):
    with App(read_settings(os.environ | {"FOOTNOTE_HOME": str(tmp_path_factory.mktemp("course"))})) as app:
        add_examples(app)
        return app.database.file


@pytest.fixture
def course(app, indexed_examples):
    """The app, with the example course pack in its default knowledge base."""
    if app.settings.database_url or app.settings.home.exists():
        add_examples(app)
    else:
        app.settings.home.mkdir()
        shutil.copy(indexed_examples, app.settings.home)
    return app


@pytest.fixture
def footnote(env):
    """Runs a command in this process. An exception that would be a traceback fails the test."""

    def run(*arguments, stdin=None, **variables):
        before = dict(os.environ)
        try:
            return CliRunner().invoke(
                main, [str(a) for a in arguments], stdin, env | variables, catch_exceptions=False
            )
        finally:  # A command loads .env into the environment.
            os.environ.clear()
            os.environ.update(before)

    return run
