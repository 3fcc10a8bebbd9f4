"""One bot serves all of these tests, on both platforms. Each test works in channels of its own."""

import os
from itertools import count

import pytest

from tests.chats import DiscordChat, SlackChat
from tests.helpers import EXAMPLES, add_file
from tests.running import serving, settle

_numbers = count()


@pytest.fixture(scope="package")
def world(tmp_path_factory):
    home = {"FOOTNOTE_HOME": str(tmp_path_factory.mktemp("home")), "FOOTNOTE_USER_RATE": "1000"}
    with SlackChat() as slack, DiscordChat() as discord, serving(os.environ | home, slack, discord) as app:
        for file in sorted(EXAMPLES.iterdir()):
            add_file(app, file.name, file.read_bytes())
        yield app, {"slack": slack, "discord": discord}


@pytest.fixture
def bot(world):
    return world[0]


@pytest.fixture(params=["slack", "discord"])
def chat(request, world):
    app, chats = world
    chat = chats[request.param]
    yield chat
    chat.faults.clear()
    settle(app)
    violations = list(chat.violations)
    chat.violations.clear()
    assert violations == []


@pytest.fixture
def channel(chat):
    return chat.add_channel(f"channel-{next(_numbers)}")


@pytest.fixture
def own_kb(chat, channel):
    """The name of a new, empty knowledge base that the channel uses."""
    name = f"base-{next(_numbers)}"
    chat.kb("create", name=name, user=chat.admin, channel=channel)
    chat.kb("use", name=name, user=chat.admin, channel=channel)
    return name
