from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from uuid import UUID
from zipfile import ZipFile

from core.schemas import UNKNOWN_ANSWER
from core.store import admins, knowledge_bases
from footnote.background import start_workers
from tests.helpers import unknown_with
from tests.running import settle

PARKING = b"# Parking\n\nA parking permit costs 40 dollars a term.\n"
BASES = "/api/v1/knowledge-bases"


def zipped(files):
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_a_knowledge_base_is_created_filled_asked_and_deleted(on_each_database, app, serve):
    api = serve(app)
    created = api.send("POST", BASES, json={"name": " Campus ", "description": "Getting\0 around"})
    kb = created.json()
    assert (created.status_code, kb["name"], kb["description"]) == (201, "campus", "Getting around")
    assert kb["created_at"].endswith("Z")
    assert api.get(BASES) == [kb] == [api.get(created.headers["Location"])]
    assert api.refusal("POST", BASES, {"name": "CAMPUS"})[0] == 409

    document = api.upload("parking.md", PARKING, "campus")
    assert (document["status"], document["chunks_count"]) == ("indexed", 1)
    assert api.get(f"{api.kb('campus')}/documents") == [document]
    answer = api.ask(
        "How much is a parking\0 permit?\ud800", "campus", session_id="\0\ud800", selected_text="\0"
    )
    assert "40 dollars" in answer["answer"]
    assert answer["citations"][0]["source_document"] == "parking.md"
    assert (
        api.get("/api/v1/interactions", search="PARKING\0", since="0001-01-01T00:00:00+14:00")["total"] == 1
    )
    assert api.get("/api/v1/stats") == {
        "total_interactions": 1,
        "answered_count": 1,
        "unknown_count": 0,
        "knowledge_base_count": 1,
        "document_count": 1,
    }

    api.call("DELETE", address := f"{api.kb('campus')}/documents/{document['id']}")
    assert api.refusal("GET", address)[0] == 404
    assert api.ask("How much is a parking permit?", "campus")["answer"] == UNKNOWN_ANSWER
    limited = api.with_key("campus")
    api.call("DELETE", api.kb("campus"))
    assert (api.get(BASES), limited.refusal("GET", BASES)[0]) == ([], 401)


def test_an_upload_waits_for_a_worker_and_sending_it_again_adds_no_job(app, serve):
    api = serve(app, workers=False)
    first, again = (
        api.call("POST", f"{api.kb()}/documents", files={"file": ("a.md", PARKING)}) for _ in "12"
    )
    assert (first["status"], again, api.get("/health")["queue_depth"]) == ("pending", first, 1)
    start_workers(app, app.repliers)
    settle(app)
    assert api.get(f"{api.kb()}/documents/{first['id']}")["status"] == "indexed"


def test_every_kind_of_upload_ends_in_a_status_that_says_what_happened(app, serve):
    api = serve(app)
    first = api.upload("ที่จอดรถ.md", PARKING)
    assert (first["filename"], api.upload("ที่จอดรถ.md", PARKING)) == ("ที่จอดรถ.md", first)
    for name, content, cause in [
        ("empty.txt", b"", "is empty"),
        ("tool.exe", b"MZ\0\1", "not supported"),
        ("broken.zip", b"PK\x03\x04 cut short", "corrupt"),
        ("pictures.zip", zipped({"a.png": b"\x89PNG"}), "no document that can be read"),
        ("blank.zip", zipped({"a.txt": b""}), "blank.zip/a.txt: The file is empty"),
    ]:
        document = api.upload(name, content)
        assert (document["filename"], document["status"]) == (name, "error")
        assert cause in document["error"]


def test_deleting_a_failed_upload_keeps_the_version_that_it_would_have_replaced(app, serve):
    api = serve(app)
    good, failed = api.upload("parking.md", PARKING), api.upload("parking.md", b"")
    api.call("DELETE", f"{api.kb()}/documents/{failed['id']}")
    assert api.get(f"{api.kb()}/documents") == [good]


def test_changes_to_a_workspaces_knowledge_base_are_in_its_log_with_the_key(app, serve, footnote):
    with app.database.write() as connection:
        kb = knowledge_bases.find_or_create(connection, "slack:T1", "team", app.settings)
    api, base = serve(app, workers=False), f"{BASES}/{kb.id}"
    api.key = footnote("key", "create").stdout.strip()
    human_answer = {"question": "Who has the spare key?", "answer": "The porter.", "author": "Staff"}
    answer = f"{base}/taught-answers/{api.call('POST', f'{base}/taught-answers', human_answer)['id']}"
    api.call("PUT", answer, human_answer | {"answer": "The cook."})
    document = api.call("POST", f"{base}/documents", files={"file": ("a.md", PARKING)})
    for address in (answer, f"{base}/documents/{document['id']}", base):
        api.call("DELETE", address)
    with app.database.read() as connection:
        logged = [change.action for change in admins.recent_changes(connection, "slack:T1", 10)]
    key = f" (key {footnote('key', 'list').stdout.split()[0]})"
    assert logged[::-1] == [
        f"taught Answer by Staff (1) in team{key}",
        f"edited Answer by Staff (1) in team{key}",
        f"uploaded a.md to team{key}",
        f"removed Answer by Staff (1) from team{key}",
        f"cancelled the upload of a.md to team{key}",
        f"deleted team{key}",
    ]


def test_a_zip_is_polled_and_deleted_as_a_whole(app, serve):
    api = serve(app)
    api.upload("pack.zip.md", PARKING)
    archive = api.upload(
        "pack.zip", zipped({"a.md": PARKING, "deep/b.txt": b"Bikes are free.", "c.txt": b""})
    )
    assert (archive["filename"], archive["status"], archive["chunks_count"]) == ("pack.zip", "indexed", 2)
    assert UUID(archive["id"]).version == 4
    assert len(api.get(f"{api.kb()}/documents")) == 4
    api.call("DELETE", f"{api.kb()}/documents/{archive['id']}")
    assert [document["filename"] for document in api.get(f"{api.kb()}/documents")] == ["pack.zip.md"]


def test_a_conversation_goes_on_by_either_id_and_is_counted(api):
    first = api.ask("When is homework 3 due?")
    follow_up = api.ask("How much is it worth?", conversation_id=first["conversation_id"])
    assert "8%" in follow_up["answer"]
    messages = api.get(f"/api/v1/conversations/{first['conversation_id']}")["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant"] * 2
    assert (messages[3]["content"], messages[3]["citations"]) == (follow_up["answer"], follow_up["citations"])

    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda _: api.ask("Who invented merge sort?", session_id="s"), range(3)))
    assert len({answer["conversation_id"] for answer in together} - {first["conversation_id"]}) == 1
    [found] = api.get("/api/v1/conversations", session_id="s")["items"]
    assert found["id"] == together[0]["conversation_id"]
    metrics = api.send("GET", "/metrics").text
    assert 'footnote_questions_total{outcome="answered"} 5.0' in metrics
    assert 'footnote_stage_seconds_count{stage="answer"} 5.0' in metrics


def test_votes_can_be_changed_and_a_bad_one_opens_a_gap(api):
    address = f"/api/v1/interactions/{api.ask('When is homework 3 due?')['interaction_id']}"
    for user, helpful in [("a", True), ("b", True), ("a", False)]:
        api.call("POST", f"{address}/feedback", {"helpful": helpful, "user_id": user})
    assert (api.get(address)["helpful_count"], api.get(address)["not_helpful_count"]) == (1, 1)
    [gap] = api.get(f"{api.kb()}/gaps")
    assert (gap["question"], gap["downvoted_count"]) == ("When is homework 3 due?", 1)
    api.call("DELETE", f"{api.kb()}/gaps/{gap['id']}")
    assert api.get(f"{api.kb()}/gaps") == []


def test_a_taught_answer_closes_its_gap_and_can_be_edited_and_removed(api):
    question, answers = "Where can I park my bicycle?", f"{api.kb()}/taught-answers"
    assert api.ask(question)["status"] == "unknown"
    [gap] = api.get(f"{api.kb()}/gaps")
    human_answer = {
        "question": question,
        "answer": "Behind the library.",
        "author": "Staff",
        "gap_id": gap["id"],
    }
    address = api.send("POST", answers, json=human_answer).headers["Location"]
    assert (api.get(f"{api.kb()}/gaps"), api.get(answers)) == ([], [api.get(address)])
    assert api.ask(question)["citations"][0]["source_document"] == "Answer by Staff (1)"

    assert api.call("PUT", address, {"question": question, "answer": "In the garage."})["author"] == "Staff"
    assert "In the garage." in api.ask(question)["answer"]
    api.call("DELETE", address)
    assert (api.refusal("PUT", address, human_answer)[0], api.ask(question)["status"]) == (404, "unknown")


def test_a_gap_is_linked_to_a_suggested_section_and_the_link_undone(api):
    asked = unknown_with(api.app, "How long is the term?", "Lectures are on", "twelve weeks")
    suggestions = asked.model_dump(mode="json")["suggestions"]
    assert api.get(f"/api/v1/interactions/{asked.interaction_id}")["suggestions"] == suggestions
    reply = api.get(f"/api/v1/conversations/{asked.conversation_id}")["messages"][1]
    assert (reply["citations"], reply["suggestions"]) == ([], suggestions)
    [gap] = api.get(f"{api.kb()}/gaps")
    assert (gap["probably_documented"], gap["suggestions"]) == (True, suggestions)

    links, body = f"{api.kb()}/links", {"gap_id": gap["id"], "chunk_id": suggestions[1]["chunk_id"]}
    assert api.refusal("POST", links, body | {"chunk_id": gap["id"]})[0] == 422
    link = api.call("POST", links, body)
    assert (link["questions"], link["excerpt"][:12]) == (["How long is the term?"], "twelve weeks")
    assert (api.get(links), api.get(f"{api.kb()}/gaps")) == ([link], [])
    assert api.refusal("POST", links, body)[0] == 404
    api.call("DELETE", f"{links}/{link['id']}")
    assert (api.get(links), api.get(f"{api.kb()}/gaps")) == ([], [gap])
