import re
from uuid import uuid4

from core.schemas import QueryRequest
from tests.bots.web.client import KEY, Client
from tests.helpers import add_file, unknown_with
from tests.study_pack import LECTURE

HOMEWORK = "When is homework 3 due?"
QUERY = "/api/v1/query"

CARDS = "/api/v1/knowledge-bases/{kb_id}/cards"


def operations(api):
    """Every route that the server describes, so that a new one is covered without being listed here."""
    paths = api.get("/openapi.json")["paths"]
    return [(method.upper(), path) for path in paths for method in paths[path]]


def any_ids(path):
    return re.sub("{.*?}", str(uuid4()), path)


def test_everything_but_liveness_needs_a_key_before_anything_is_validated(app, serve, monkeypatch):
    monkeypatch.setattr("bots.web.services.WRONG_KEYS", 1000)
    api = serve(app, workers=False)
    for key in (None, "wrong", "ключ"):
        stranger = Client(api.address, key=key)
        statuses = {
            (method, path): stranger.send(
                method, path, {"Content-Type": "application/json"}, data="{"
            ).status_code
            for method, path in [*operations(api), ("GET", "/openapi.json")]
        }
        assert statuses.pop(("GET", "/live")) == 200
        assert set(statuses.values()) == {401}
    assert stranger.send("HEAD", "/live").ok and api.send("HEAD", "/health").ok
    assert stranger.send("GET", "/metrics").headers["WWW-Authenticate"] == "Bearer"
    assert [api.refusal("GET", path)[0] for path in ("/docs", "/redoc")] == [404, 404]


def test_a_key_that_may_only_ask_is_refused_everything_else(app, serve):
    api = serve(app, workers=False)
    asker = api.with_key(ask_only=True)
    assert {op for op in operations(api) if asker.send(op[0], any_ids(op[1])).status_code != 403} == {
        ("GET", "/live"),
        ("GET", "/api/v1/knowledge-bases"),
        ("GET", "/api/v1/knowledge-bases/{kb_id}"),
        ("POST", QUERY),
        ("POST", "/api/v1/interactions/{interaction_id}/feedback"),
        ("POST", "/api/v1/attachments"),
        ("POST", "/api/v1/knowledge-bases/{kb_id}/search"),
        ("POST", "/api/v1/knowledge-bases/{kb_id}/quiz"),
        ("GET", CARDS),
        ("POST", CARDS),
        ("GET", CARDS + "/export"),
        ("POST", CARDS + "/{card_id}/review"),
        ("DELETE", CARDS + "/{card_id}"),
    }


def test_a_key_for_one_knowledge_base_cannot_tell_anothers_things_from_nothing(api):
    asked = api.ask("Where can I park my bicycle?")
    human_answer = {"question": "Who has the spare key?", "answer": "The porter."}
    unknown_with(api.app, "How long is the term?", "twelve weeks")
    link = api.call("POST", f"{api.kb()}/links", {"gap_id": api.get(f"{api.kb()}/gaps")[0]["id"]})
    draft, _ = (add_file(api.app, "plan.md", text) for text in ("A draft.", "A plan."))
    add_file(api.app, "cell.pdf", LECTURE)
    foreign = {
        "card_id": api.call("POST", f"{api.kb()}/cards", {})[0]["id"],
        "version_id": draft.id,
        "link_id": link["id"],
        "answer_id": api.call("POST", f"{api.kb()}/taught-answers", human_answer)["id"],
        "document_id": api.get(f"{api.kb()}/documents")[0]["id"],
        "gap_id": api.get(f"{api.kb()}/gaps")[0]["id"],
        "interaction_id": asked["interaction_id"],
        "conversation_id": asked["conversation_id"],
    }
    other, body = api.with_key("other"), human_answer | {"helpful": False, "grade": "good"}
    for method, path in operations(api):
        names = re.findall("{(.*?)}", path)
        # Under the foreign knowledge base, and smuggled in under the key's own.
        for kb in ["default"] * bool(names) + ["other"] * (len(names) > 1):
            refusal = other.refusal(method, path.format(kb_id=api.kb_id(kb), **foreign), body)
            absent = any_ids(path if kb == "default" else path.replace("{kb_id}", str(api.kb_id(kb))))
            assert refusal == other.refusal(method, absent, body)
            assert refusal[0] == (403 if (method, names) == ("DELETE", ["kb_id"]) else 404)

    assert other.refusal("POST", QUERY, api.question(HOMEWORK))[0] == 404
    continued = api.question(HOMEWORK, "other", conversation_id=asked["conversation_id"])
    assert other.refusal("POST", QUERY, continued)[0] == 404
    assert [kb["name"] for kb in other.get("/api/v1/knowledge-bases")] == ["other"]
    assert other.get("/api/v1/stats") == dict.fromkeys(api.get("/api/v1/stats"), 0) | {
        "knowledge_base_count": 1
    }
    for listing in ("interactions", "conversations"):
        assert other.get(f"/api/v1/{listing}")["total"] == 0
    for listing in ("interactions", "conversations", "stats"):
        assert other.refusal("GET", f"/api/v1/{listing}?knowledge_base_id={api.kb_id()}")[0] == 404
    assert [other.refusal("GET", path)[0] for path in ("/health", "/metrics")] == [403, 403]
    assert other.refusal("POST", "/api/v1/knowledge-bases", {"name": "default"})[0] == 403
    assert (
        "queue_depth"
        in asked["service_status"].keys() - other.ask(HOMEWORK, "other")["service_status"].keys()
    )

    other.call("POST", f"{api.kb('other')}/taught-answers", human_answer | {"gap_id": foreign["gap_id"]})
    assert [gap["id"] for gap in api.get(f"{api.kb()}/gaps")] == [foreign["gap_id"]]


def test_no_key_continues_a_conversation_from_chat_or_the_terminal(api):
    for session_id in ("slack:C1:1700000000.000100", "terminal:mine"):
        request = QueryRequest(knowledge_base_id=api.kb_id(), question=HOMEWORK, session_id=session_id)
        theirs = str(api.app.pipeline.ask(request).response.conversation_id)
        assert api.ask(HOMEWORK, session_id=session_id)["conversation_id"] != theirs
        assert api.refusal("POST", QUERY, api.question("And its worth?", conversation_id=theirs))[0] == 404


def test_keys_that_only_ask_stay_out_of_each_others_conversations(api):
    one, two = (api.with_key("default", ask_only=True) for _ in range(2))
    asked = one.ask(HOMEWORK, session_id="s")
    assert two.ask(HOMEWORK, session_id="s")["conversation_id"] != asked["conversation_id"]
    follow_up = api.question("How much is it worth?", conversation_id=asked["conversation_id"])
    feedback = f"/api/v1/interactions/{asked['interaction_id']}/feedback"
    for path, body in [(QUERY, follow_up), (feedback, {"helpful": True})]:
        assert [key.send("POST", path, json=body).status_code for key in (one, two, api)] == [200, 404, 200]


def test_keys_are_made_listed_and_revoked_from_the_terminal(app, serve, footnote):
    api = serve(app, workers=False)
    kb_id = api.kb_id("campus")
    made = [
        footnote("key", "create", "site", "--kb", kb, "--ask-only").stdout.strip() for kb in ("Campus", kb_id)
    ]
    site = Client(api.address, key=made[0])
    assert [kb["name"] for kb in site.get("/api/v1/knowledge-bases")] == ["campus"]
    listed = footnote("key", "list").stdout
    assert listed.count("site  ask only in campus") == 2
    stored = b"".join(file.read_bytes() for file in app.settings.home.glob("footnote.db*"))
    assert made[0] not in listed and made[0].encode() not in stored

    for arguments, cause in [
        (("revoke", "site"), "Several keys"),
        (("revoke", "nobody"), "no such key"),
        (("revoke", KEY), "change or unset"),
        (("create", "--kb", "typo"), "no knowledge base named"),
        (("create", "--kb", ""), "name starts with"),
    ]:
        refused = footnote("key", *arguments)
        assert refused.exit_code == 1 and cause in refused.stderr
    assert [footnote("key", "revoke", which).exit_code for which in (listed.split()[0], made[1])] == [0, 0]
    assert (site.refusal("GET", "/api/v1/knowledge-bases")[0], footnote("key", "list").stdout) == (401, "")
