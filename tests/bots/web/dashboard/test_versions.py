"""Namesakes, earlier versions and taught answers, in the dashboard and over HTTP."""

import pytest

from tests.bots.web.dashboard.visitor import Visitor, asked_in_chat
from tests.helpers import add_file, ask
from tests.running import settle
from tests.samples import make_pdf

CELLS = "# Cells\n\nMitochondria make most of a cell's energy. The nucleus holds its genes."
ROME = "# Rome\n\nAugustus became the first emperor in 27 BC, after the battle of Actium."
FERRY = "When does the ferry leave?"


@pytest.fixture
def admin(app, serve):
    visitor = Visitor(serve(app))
    visitor.log_in()
    return visitor


def documents(admin):
    settle(admin.app)
    return admin.page("/documents")


def test_two_folders_namesakes_are_kept_until_an_admin_says_otherwise(admin):
    admin.upload({"README.md": CELLS}, in_folder="yes", folder="biology")
    admin.upload({"README.md": ROME + " ~~Or Nero.~~"}, in_folder="yes", folder="history")
    page = documents(admin)
    assert page.texts(".file .name") == ["README (history).md", "README.md"]
    assert page.texts(".badge") == ["Indexed in part", "Indexed"]
    assert "Left out: 1 struck-out passage." in page.text()
    assert page.submit("Replace it").texts(".file .name") == ["README.md"]
    admin.page("/documents").follow("Earlier versions").submit("Restore")
    settle(admin.app)
    assert "Mitochondria" in ask(admin.app, "What makes most of a cell's energy?").answer
    erased = admin.page("/versions").follow("Erase").submit("Erase")
    assert "Nothing has been replaced lately" in erased.text()


def test_the_api_replaces_by_name_says_so_and_restores(admin):
    api = admin.api
    first, second = api.upload("notes.md", CELLS), api.upload("notes.md", ROME + " ~~Or Nero.~~")
    assert (second["replaces"], second["warnings"]) == (first["id"], ["Left out: 1 struck-out passage."])
    [version] = api.get(f"{api.kb()}/replaced-versions")
    assert (version["id"], version["filename"]) == (first["id"], "notes.md")
    restore = f"/replaced-versions/{first['id']}/restore"
    assert api.refusal("POST", api.kb("other") + restore)[0] == 404
    api.call("POST", api.kb() + restore)
    settle(admin.app)
    assert "Mitochondria" in api.ask("What makes most of a cell's energy?")["answer"]

    waiting = admin.app.ingester.receive(api.kb_id(), "notes.md", b"Not indexed yet.")
    api.call("DELETE", f"{api.kb()}/documents/{waiting.id}")
    assert [each["status"] for each in api.get(f"{api.kb()}/documents")] == ["indexed"]


def test_a_taught_answer_is_never_overwritten_in_silence_and_its_credit_can_be_cleared(admin):
    api, link = admin.api, "https://example.org/ferry"
    admin.teach(FERRY, "At noon.", author="A helper", url=link)
    replaced = admin.teach(FERRY, "At one.")
    assert f"It replaces the answer by A helper to “{FERRY}”: “At noon.” ({link})" in replaced.text()
    restored = replaced.submit("Restore the earlier answer")
    assert restored.texts(".prose") == ["At noon."]
    assert "Answer by an admin (1)" in restored.follow("Edit").submit("Save", author="", url="").text()
    [answer] = api.get(path := f"{api.kb()}/taught-answers")
    assert answer["url"] is None

    other = api.call("POST", path, {"question": "Where is the pier?", "answer": "By the inn."})
    assert api.refusal("PUT", f"{path}/{other['id']}", {"question": FERRY, "answer": "At two."})[0] == 409
    again = api.call("POST", path, {"question": "where is the pier", "answer": "By the church."})
    assert [version["taught_answer"]["answer"] for version in again["replaced"]] == ["By the inn."]


def test_a_follow_up_is_taught_with_its_subject_or_not_at_all(admin):
    add_file(admin.app, "day.md", "The graduation ceremony is on 4 July.")
    asked_in_chat(admin.app, "When is the graduation ceremony?")
    short = asked_in_chat(admin.app, "Can my parents watch it?")
    form = admin.page("/taught/new", interaction=short.interaction_id)
    assert "graduation ceremony" in form.html.css_first("[name=question]").attributes["value"]
    long = asked_in_chat(admin.app, "Can my grandparents stream it online from Peru?")
    form = admin.page("/taught/new", interaction=long.interaction_id)
    assert "was a follow-up" in form.submit("Save", answer="Yes.").text()


def test_a_dismissal_can_be_undone(admin):
    ask(admin.app, FERRY)
    assert FERRY in admin.page("/gaps").submit("Dismiss").submit("Undo").text()


def test_a_private_question_is_in_no_page_export_or_listing(admin):
    add_file(admin.app, "hr.md", "Harassment by a manager is reported to the ombudsman.")
    for question in ("How is harassment by my manager Steve reported?", "Is Steve on the ferry?"):
        asked_in_chat(admin.app, question, private=True)
    api = admin.api
    [conversation] = api.get("/api/v1/conversations")["items"]
    shown = [admin.page(path).response.text for path in ("", "/gaps", "/interactions")]
    shown.append(admin.send("GET", f"{admin.home}/interactions/export").text)
    paths = ("/api/v1/interactions", f"/api/v1/conversations/{conversation['id']}", f"{api.kb()}/gaps")
    shown += [str(api.get(path)) for path in paths]
    assert not [text for text in shown if "Steve" in text or "ombudsman" in text or "hr.md" in text]
    assert api.get("/api/v1/interactions")["total"] == 2
    assert api.get("/api/v1/interactions", search="Steve")["total"] == 0
    assert "Not shown:" in admin.page("/gaps").text()


def test_an_old_citation_opens_the_page_that_its_words_are_on_now(admin):
    lab, essay = "# Lab report\nIt is due on Friday at noon.", "# Essay\nIt has 2,000 words."
    add_file(admin.app, "work.pdf", make_pdf([lab, essay]))
    ask(admin.app, "When is the lab report due?")
    link = admin.page("/interactions").link("Open the PDF")
    add_file(admin.app, "work.pdf", make_pdf([essay, lab]))
    assert admin.send("GET", link, allow_redirects=False).headers["Location"].endswith("#page=2")
