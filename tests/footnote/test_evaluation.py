import json

import pytest

from core.store import tables
from footnote.evaluation.cases import read_cases
from footnote.evaluation.rating import has_verbatim_answers
from tests.helpers import add_file, rows, shared

BUS = "The bus leaves at eight. The driver is called Maria Lopez."
QUESTIONS = [
    {"question": "When does the bus leave?", "documents": ["bus.md"], "answers": ["eight"]},
    {
        "question": "Who drives it?",
        "history": ["When does the bus leave?"],
        "documents": ["bus.md"],
        "answers": ["Maria"],
    },
    {"question": "When does the bus leave?", "documents": ["bus.md"], "answers": ["nine"]},
    {"question": "When does the bus leave?", "documents": ["train.md"], "answers": ["eight"]},
    {"question": "Who won the World Cup?", "answerable": False},
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "set/docs").mkdir(parents=True)
    (tmp_path / "set/docs/bus.md").write_text(BUS)
    (tmp_path / "set/questions.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, QUESTIONS)))
    return tmp_path / "set"


def test_a_folder_is_rated_without_touching_the_admins_home(footnote, folder, tmp_path):
    result = footnote("eval", folder)
    assert result.exit_code == 0
    for line in ("cited    0.75", "right    0.50", "refused  1.00", "trust    0.75", "expected train.md"):
        assert line in result.stdout
    assert "not indexed: train.md" in result.stderr
    assert not (tmp_path / "home").exists()


def test_an_existing_knowledge_base_is_rated_and_nothing_is_stored(footnote, folder, app):
    add_file(app, "trips/bus.md", BUS, kb="trips")
    (folder / "docs/bus.md").unlink()
    report = json.loads(footnote("eval", folder, "--kb", "trips", "--json").stdout)
    assert (report["trust"], [miss["fault"] for miss in report["misses"]]) == (0.75, ["wording", "source"])
    assert rows(app, tables.conversations) == rows(app, tables.response_cache) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Can't read"),
        (b"\n", "has no questions"),
        (b"\xff\xfe{", "not UTF-8"),
        (b'{"question": "Why?", "answerable": false}\nWhen?', "Line 2"),
        (b'{"question": "Why?"}', 'needs "documents"'),
        (b'{"question": " ", "answerable": false}', "empty question"),
        (b'{"question": "Why?", "documents": "a.md"}', 'bad "documents"'),
    ],
)
def test_a_bad_question_file_gets_one_sentence(footnote, tmp_path, content, cause):
    if content:
        (tmp_path / "questions.jsonl").write_bytes(content)
    result = footnote("eval", tmp_path)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr


def test_the_wording_is_judged_only_where_the_answers_are_verbatim():
    files = shared("eval").glob("*/questions.jsonl")
    judged = {file.parent.name for file in files if has_verbatim_answers(read_cases(file))}
    assert judged == {"xquad-en", "xquad-th", "iapp-th", "squad2"}


@pytest.mark.parametrize(("name", "floor"), [("reader-pdf", 0.85), ("xquad-th", 0.8)])
def test_a_seeded_slice_of_public_questions_stays_above_its_floor(footnote, name, floor):
    result = footnote("eval", shared(f"eval/{name}"), "--limit", 20, "--json")
    assert json.loads(result.stdout)["trust"] >= floor
