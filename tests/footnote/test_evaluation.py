import json

import pytest

from core.store import tables
from footnote.evaluation.cases import read_cases
from footnote.evaluation.judging import standard_of
from tests.helpers import add_file, rows
from tests.needs import shared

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


def test_each_public_set_is_judged_by_the_standard_that_its_labels_allow():
    judged = {"short": set(), "whole": set(), "source": set()}
    for file in shared("eval").glob("*/questions.jsonl"):
        judged[standard_of(read_cases(file))].add(file.parent.name)
    assert judged["short"] >= {"xquad-en", "xquad-th", "iapp-th", "squad2"}
    assert judged["whole"] >= {"handbook", "course-site", "syllabusqa", "clapnq"}
    assert judged["source"] >= {"reader-pdf", "aws-docs", "mtrag"}


def test_whole_answers_suggestions_and_separate_knowledge_bases_are_rated(footnote, tmp_path):
    for name, text in {"a": "Bring these:\n\n- boots\n- a hammer", "b": BUS}.items():
        (tmp_path / "docs" / name).mkdir(parents=True)
        (tmp_path / "docs" / name / "trip.md").write_text(text)
    questions = [
        {"question": "What should I bring?", "kb": "a", "all_of": ["boots", "hammer"]},
        {"question": "What should I bring?", "kb": "a", "all_of": ["boots", "tent"]},
        {"question": "do i need to tip whoever drives us", "kb": "b", "answers": ["Maria"]},
        {"question": "When does the bus leave?", "kb": "a", "answerable": False},
    ]
    lines = [json.dumps({"documents": ["trip.md"], **question}) for question in questions]
    (tmp_path / "questions.jsonl").write_text("\n".join(lines))
    report = json.loads(footnote("eval", tmp_path, "--json").stdout)
    assert [report[name] for name in ("right", "reached", "sound", "refused")] == [1 / 3, 2 / 3, 0.5, 1]


def test_a_seeded_slice_of_everyday_questions_stays_above_its_floors(footnote):
    report = json.loads(footnote("eval", shared("eval/handbook"), "--limit", 40, "--json").stdout)
    floors = {"right": 0.3, "sound": 0.65, "refused": 0.7, "reached": 0.7}
    assert {name: report[name] for name in floors if report[name] < floors[name]} == {}


@pytest.mark.parametrize(("name", "floor"), [("reader-pdf", 0.85), ("xquad-th", 0.8)])
def test_a_seeded_slice_of_public_questions_stays_above_its_floor(footnote, name, floor):
    result = footnote("eval", shared(f"eval/{name}"), "--limit", 20, "--json")
    assert json.loads(result.stdout)["trust"] >= floor
