import pytest

from tests.helpers import add_file
from tests.standins.openai import OpenAIStandIn

SYLLABUS = """\
# CS101

## Homework 3

Homework 3 is due on 24 October at 17:00. It is worth 8% of the final grade.

## Homework 4

Homework 4 is due on 14 November at 17:00. It is worth 10% of the final grade.

## Exams

You may bring one page of notes to each exam. Calculators are not allowed.
"""
HANDBOOK = "# Teams\n\nA project team has three or four students. Maria Okafor approves each team."


@pytest.fixture
def chat_server(env):
    with OpenAIStandIn() as server:
        env.update(server.env)
        yield server


@pytest.fixture
def writing(chat_server, make_app):
    """An app with a chat model and two small documents."""
    app = make_app()
    add_file(app, "syllabus.md", SYLLABUS)
    add_file(app, "handbook.md", HANDBOOK)
    return app


@pytest.fixture
def uncached(env, request):
    env["FOOTNOTE_CACHE_HOURS"] = "0"
    return request.getfixturevalue("writing")
