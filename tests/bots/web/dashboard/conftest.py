import pytest

from tests.bots.web.dashboard.visitor import Visitor


@pytest.fixture
def stranger(course, serve):
    """Before the example course, with no workers behind the server."""
    return Visitor(serve(course, workers=False))


@pytest.fixture
def admin(stranger):
    stranger.log_in()
    return stranger
