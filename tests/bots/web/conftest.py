import pytest

from bots.web.app import make_app
from bots.web.server import WebServer
from core.settings import read_settings
from footnote.background import start_workers
from tests.bots.web.client import KEY, Client


class LatestServices:
    """Stands for the services of the app that was served last, so that tests can share a server."""

    def __getattr__(self, name):
        return getattr(vars(self)["app"].web_services, name)


@pytest.fixture(scope="session")
def web_app():
    """Building the routes takes longer than most tests."""
    return make_app(LatestServices())


@pytest.fixture(scope="module")
def address(web_app):
    with WebServer(web_app, read_settings({"PORT": "0"})).listening() as address:
        yield address


@pytest.fixture
def env(env):
    return env | {"FOOTNOTE_API_KEY": KEY}


@pytest.fixture
def serve(web_app, address):
    """Puts an app behind a real server, and gives a client with all rights."""

    def start(app, *, workers=True):
        if workers:
            start_workers(app, app.repliers)
        web_app.state.services.app = app
        # Built here, since two first requests would each build their own.
        assert app.web_services
        return Client(address, app)

    return start


@pytest.fixture
def api(course, serve):
    """The example course, with no workers behind the server."""
    return serve(course, workers=False)
