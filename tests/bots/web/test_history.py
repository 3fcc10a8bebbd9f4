import json
from datetime import timedelta

import pytest
from sqlalchemy import update

from core import clock
from core.places import Place
from core.schemas import QueryRequest
from core.store import tables, votes
from core.store.conversations import Asker
from tests.helpers import execute

INTERACTIONS, CONVERSATIONS = "/api/v1/interactions", "/api/v1/conversations"


@pytest.fixture
def api(on_each_database, app, serve):
    return serve(app, workers=False)


def asked_in_slack(api, question, user, channel, route):
    place = Place(
        platform="slack", workspace_id="T1", channel_id=channel, user_id=user, message_id="1", route=route
    )
    request = QueryRequest(knowledge_base_id=api.kb_id(), question=question, session_id=place.session_id)
    draft = api.app.pipeline.draft(
        request, Asker(place.user, place.workspace, place.is_private, channel_id=channel)
    )
    with api.app.database.write() as connection:
        response = api.app.pipeline.store(connection, draft).response
        votes.cast(connection, request.knowledge_base_id, response.interaction_id, "slack:UVOTER", False)
    return place


def test_private_questions_name_nobody_and_no_filter_finds_their_asker(api):
    public = asked_in_slack(api, "Open?", "UOPEN", "COPEN", "thread")
    private = [asked_in_slack(api, "Shy?", "USECRET", "CSECRET", route) for route in ("private", "direct")]
    interactions, conversations = api.get(INTERACTIONS)["items"], api.get(CONVERSATIONS)["items"]
    singly = [api.get(f"{INTERACTIONS}/{each['id']}") for each in interactions]
    singly += [api.get(f"{CONVERSATIONS}/{each['id']}") for each in conversations]
    shown = json.dumps([interactions, conversations, singly])
    assert "SECRET" not in shown and "UVOTER" not in shown
    assert [(each["private"], each["asker"], each["not_helpful_count"]) for each in interactions] == [
        (True, None, 1),
        (True, None, 1),
        (False, "slack:UOPEN", 1),
    ]
    for place in (public, *private):
        found = [
            api.get(INTERACTIONS, asker=place.user)["total"],
            api.get(INTERACTIONS, channel_id=place.channel_id)["total"],
            api.get(CONVERSATIONS, session_id=place.session_id)["total"],
        ]
        assert found == [int(place is public)] * 3


def test_history_is_paged_and_filtered(api):
    asked_in_slack(api, "Is it 100% done?", "U1", "C1", "thread")
    second, _ = (api.ask(question) for question in ("Is it 100 done?", "Third?"))
    middle = api.get(f"{INTERACTIONS}/{second['interaction_id']}")["created_at"]

    def questions(**filters):
        return [each["question"] for each in api.get(INTERACTIONS, **filters)["items"]]

    assert (questions(limit=1, offset=1), api.get(INTERACTIONS, limit=1)["total"]) == (["Is it 100 done?"], 3)
    for filters in ({"search": "100%"}, {"origin": "slack"}, {"vote": "not_helpful"}, {"until": middle}):
        assert questions(**filters) == ["Is it 100% done?"]
    assert questions(since=middle.removesuffix("Z"), status="unknown") == ["Third?", "Is it 100 done?"]
    assert questions(until=middle.replace("Z", " 00:00"), since="2001-02-03") == ["Is it 100% done?"]
    assert questions(conversation_id=second["conversation_id"]) == ["Is it 100 done?"]
    assert questions(status="answered") == questions(vote="helpful") == questions(offset=3) == []

    idle = update(tables.conversations).where(tables.conversations.c.session_id.startswith("slack:"))
    execute(api.app, idle.values(updated_at=clock.now() - timedelta(hours=1)))
    assert [each["origin"] for each in api.get(CONVERSATIONS, status="expired")["items"]] == ["slack"]
    assert api.get(CONVERSATIONS, status="active", origin="web", since=middle)["total"] == 2
