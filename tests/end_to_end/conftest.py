import pytest

from tests.chats import DiscordChat, SlackChat


@pytest.fixture
def slack():
    with SlackChat() as chat:
        yield chat
        assert chat.violations == []


@pytest.fixture
def discord():
    with DiscordChat() as chat:
        yield chat
        assert chat.violations == []


@pytest.fixture(params=["slack", "discord"])
def chat(request):
    return request.getfixturevalue(request.param)
