from contextlib import ExitStack

import pytest

from tests.bots.web.client import KEY, Client
from tests.running import serving_http


@pytest.fixture
def env(env):
    return env | {"FOOTNOTE_API_KEY": KEY}


@pytest.fixture
def serve():
    """Starts a real server for an app, and gives a client with all rights."""
    with ExitStack() as stack:

        def start(app, **options):
            return Client(stack.enter_context(serving_http(app, **options)), app)

        yield start


@pytest.fixture
def api(course, serve):
    """The example course behind a server with workers."""
    return serve(course)
