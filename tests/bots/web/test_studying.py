"""Studying over HTTP and in the terminal."""

import csv
import json
from datetime import datetime, timedelta

from core import clock
from tests.helpers import add_file
from tests.study_pack import LECTURE


def test_a_key_that_may_only_ask_gets_quizzes_and_keeps_decks_of_its_own(app, serve):
    add_file(app, "lecture-3.pdf", LECTURE)
    api = serve(app, workers=False)
    student, kb, ana = api.with_key(ask_only=True), api.kb(), {"params": {"user_id": "ana"}}
    [item] = student.call("POST", f"{kb}/quiz", {"topic": "lecture 3", "count": 1})
    assert item["answer"] in item["options"]
    assert student.refusal("POST", f"{kb}/quiz", {"topic": "lecture 9"})[0] == 422
    assert student.refusal("POST", "/api/v1/query", api.question("summarise lecture 9"))[0] == 422
    assert student.call("POST", f"{kb}/search", {"query": "osmosis"})[0]["page"] == 2
    read = student.call("POST", "/api/v1/attachments", files={"file": ("q.md", "What does a *lysosome* do?")})
    assert "digests" in student.ask("What is the answer to this?", selected_text=read["text"])["answer"]

    first, second = student.call("POST", f"{kb}/cards", {"topic": "lecture 3", "count": 2}, **ana)
    assert student.get(f"{kb}/cards", user_id="ben") == api.get(f"{kb}/cards", user_id="ana") == []
    assert api.refusal("POST", f"{kb}/cards/{first['id']}/review", {"grade": "easy"}, **ana)[0] == 404
    due = [
        datetime.fromisoformat(
            student.call("POST", f"{kb}/cards/{card['id']}/review", {"grade": grade}, **ana)["due_at"]
        )
        for card, grade in ((first, "easy"), (second, "again"))
    ]
    assert due[1] < clock.now() + timedelta(hours=1) < clock.now() + timedelta(days=2) < due[0]
    student.call("DELETE", f"{kb}/cards/{second['id']}", **ana)
    exported = student.send("GET", f"{kb}/cards/export", **ana).text
    [row] = csv.reader(exported.split("#guid column:1\n")[1].splitlines(keepends=True), "excel-tab")
    assert (row[1], row[2].splitlines()[0]) == (first["question"], first["answer"])


def test_the_terminal_keeps_a_deck_and_reads_a_file_with_a_question(footnote, app, tmp_path):
    add_file(app, "lecture-3.pdf", LECTURE)
    assert "no flashcards" in footnote("cards").stderr
    [card] = map(json.loads, footnote("cards", "lecture", "3", "--count", "1", "--json").stdout.splitlines())
    footnote("cards", "--export", tmp_path / "deck.txt")
    assert card["question"] in (tmp_path / "deck.txt").read_text()
    (tmp_path / "q.txt").write_text("What does a lysosome do?")
    assert "digests" in footnote("ask", "help with this?", "--about", tmp_path / "q.txt").stdout
