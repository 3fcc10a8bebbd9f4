import json
import re
from uuid import UUID

import pytest

from core.models.profiles.embedders import MULTILINGUAL_EMBEDDER
from core.models.profiles.rerankers import MULTILINGUAL_RERANKER
from core.schemas import UNKNOWN_ANSWER
from tests.helpers import EXAMPLES, add_file
from tests.running import Process
from tests.samples import make_pdf
from tests.standins.openai import OpenAIStandIn


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def test_add_list_and_remove_name_a_file_by_its_path_in_the_folder(footnote, tmp_path):
    write(tmp_path / "docs/week 1/notes.md", "Loops repeat things.")
    write(tmp_path / "docs/.git/notes.md", "Hidden.")
    write(tmp_path / "docs/tune.mp3", b"ID3")
    added = footnote("add", tmp_path / "docs", "--json")
    [document] = json_lines(added)
    assert added.exit_code == 0
    assert "tune.mp3" in added.stderr
    assert (document["filename"], document["status"], document["chunks_count"]) == (
        "week 1/notes.md",
        "indexed",
        1,
    )
    assert UUID(document["id"]).version == 4
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", document["uploaded_at"])
    assert json_lines(footnote("list", "--json")) == [document]
    assert footnote("remove", "week 1/notes.md").exit_code == 0
    assert footnote("list").stdout == ""


def test_a_bad_file_fails_alone(footnote, tmp_path):
    broken = write(tmp_path / "broken.pdf", b"%PDF-1.4 and then nothing")
    good = write(tmp_path / "good.pdf", make_pdf(["Loops repeat things."]))
    result = footnote("add", broken, tmp_path / "missing.md", good, "--json")
    assert result.exit_code == 1
    outcomes = json_lines(result)
    assert [document["status"] for document in outcomes] == ["error", "error", "indexed"]
    assert "corrupt" in outcomes[0]["error"]
    assert "No such file" in outcomes[1]["error"]


def test_two_files_of_one_name_do_not_silently_replace_each_other(footnote, tmp_path):
    first, second = (
        write(tmp_path / folder / "notes.md", f"Notes on {folder}.") for folder in ("cats", "dogs")
    )
    result = footnote("add", first, first, second, "--json")
    assert [document["filename"] for document in json_lines(result)] == ["notes.md", "notes (dogs).md"]
    assert json_lines(footnote("search", "cats", "--json"))[0]["excerpt"] == "Notes on cats."


def test_ask_prints_the_answer_and_its_source(footnote, course):
    result = footnote("ask", "Who", "invented", "merge", "sort?")
    assert result.exit_code == 0
    assert "invented by John von Neumann in 1945." in result.stdout and "the merging. [1]" in result.stdout
    assert "[1] lecture-notes.pdf › Merge sort, page 3" in result.stdout


def test_a_session_goes_on_across_commands(footnote, course):
    footnote("ask", "When is homework 2 due?", "--session", "mine")
    assert "7%" in footnote("ask", "How much is it worth?", "--session", "mine").stdout


def test_a_batch_has_one_response_for_each_line_even_a_bad_one(footnote, course, tmp_path):
    lines = [
        '\ufeff{"question": "When is homework 2 due?", "session_id": 7}',
        "not json",
        "",
        '{"question": "How much is it worth?", "session_id": 7}',
        '{"question": "Who won the World Cup?"}',
    ]
    result = footnote("ask", "--batch", write(tmp_path / "batch.jsonl", "\r\n".join(lines)), "--json")
    responses = json_lines(result)
    assert [response["status"] for response in responses] == ["answered", "error", "answered", "unknown"]
    assert "Line 2" in responses[1]["error"]
    assert "7%" in responses[2]["answer"]
    assert result.exit_code == 1


def test_chat_is_one_conversation_that_survives_a_bad_question(footnote, course):
    result = footnote(
        "chat", stdin=f"When is homework 4 due?\n{'x' * 501}\nHow much is it worth?\nquit\nunasked\n"
    )
    assert "10% of the final grade" in result.stdout
    assert "501 characters" in result.stderr
    assert UNKNOWN_ANSWER not in result.stdout


def test_search_prints_ranked_citations(footnote, course):
    citations = json_lines(footnote("search", "homework 3", "--json"))
    assert citations[0]["section_heading"] == "Homework 3: Recursion"
    scores = [citation["relevance_score"] for citation in citations]
    assert scores == sorted(scores, reverse=True)


def test_knowledge_bases_are_separate(footnote):
    footnote("add", EXAMPLES, "--kb", "CS101")
    assert "1945" in footnote("ask", "Who invented merge sort?", "--kb", "cs101").stdout
    elsewhere = footnote("ask", "Who invented merge sort?")
    assert (elsewhere.exit_code, elsewhere.stdout) == (0, f"{UNKNOWN_ANSWER}\n")
    assert "footnote add" in elsewhere.stderr


def test_a_dotenv_file_is_read_and_the_environment_wins(footnote, course, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / ".env", "\ufeffFOOTNOTE_QUESTION_CHARS=5\r\n").parent)
    assert "shorten it to 5" in footnote("ask", "What is a tuple?").stderr
    assert footnote("ask", "What is a tuple?", FOOTNOTE_QUESTION_CHARS="50").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["ask", ""], {}, "question is empty"),
        (["ask", "x" * 501], {}, "501 characters"),
        (["ask", "Why?", "--kb", "nope"], {}, "no knowledge base named 'nope'"),
        (["search", " "], {}, "empty"),
        (["remove", "nope.md"], {}, "no document named 'nope.md'"),
        (["serve"], {"SLACK_BOT_TOKEN": "xoxb-1"}, "SLACK_APP_TOKEN"),
        (["serve"], {"SLACK_APP_TOKEN": "xapp-1"}, "SLACK_BOT_TOKEN"),
        (["worker"], {"DATABASE_URL": "sqlite:///x.db"}, "REDIS_URL"),
        (["slack"], {"REDIS_URL": "redis://127.0.0.1:1"}, "DATABASE_URL"),
        (["discord"], {}, "REDIS_URL"),
        (["models"], {"FOOTNOTE_EMBEDDING_MODEL": "./nowhere"}, "no model.safetensors"),
    ],
)
def test_a_mistake_gets_one_sentence(footnote, arguments, variables, cause):
    result = footnote(*arguments, **variables)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1


def test_a_folder_is_listed_synced_and_let_go(footnote, tmp_path, monkeypatch):
    assert "no sources yet" in footnote("sync").stderr
    folder = write(tmp_path / "docs/a.md", "Apples.").parent.resolve()
    monkeypatch.chdir(tmp_path)
    footnote("add", "docs")
    monkeypatch.chdir(folder)
    assert f"{folder}: 1 document," in footnote("sources").stdout
    write(folder / "b.md", "")
    synced = footnote("sync")
    assert (synced.exit_code, synced.stdout) == (1, f"{folder}: 1 unchanged, 1 failure.\n")
    assert "b.md: The file is empty" in synced.stderr
    assert "next sync" in footnote("remove", "b.md").stderr
    assert footnote("remove", ".").exit_code == 0
    assert footnote("list").stdout == footnote("sources").stdout == ""


def test_the_language_is_kept_by_a_first_document_and_by_reindex(footnote, tmp_path):
    footnote("add", write(tmp_path / "empty.md", ""), "--language", "multi")
    assert MULTILINGUAL_EMBEDDER.name in footnote("reindex").stdout
    with OpenAIStandIn() as server:
        remote = server.env | {"FOOTNOTE_EMBEDDING_MODEL": "openai:text-embedding-3-small"}
        footnote("add", write(tmp_path / "a.md", "Apples."), **remote)
        assert f"3-small and {MULTILINGUAL_RERANKER.name}" in footnote("reindex", **remote).stdout
        assert len(server.embedded) == 1


def test_results_are_utf8_whatever_the_locale(env, app):
    add_file(app, "ตาราง.md", "Loops repeat things.")
    with Process(env | {"PYTHONIOENCODING": "latin-1"}, "list") as listing:
        assert listing.popen.wait(60) == 0
        assert "ตาราง.md" in listing.log
