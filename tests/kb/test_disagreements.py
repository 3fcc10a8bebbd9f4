"""An upload that says otherwise than a taught answer."""

import logging

import pytest

from core import clock
from core.jobs import FileState, Indexing, Job
from core.places import web_place
from core.store import tables
from footnote.background import start_workers
from kb.feedback import disagreements
from kb.feedback.differences import differ
from tests.helpers import add_file, rows
from tests.kb.test_teaching import teach
from tests.running import settle

FERRY = ("When does the ferry leave?", "It leaves at 14:30.")
TIMETABLE = "# Ferry\n\nTickets cost 4 euros. The ferry leaves at 12:15."


@pytest.mark.parametrize(
    ("question", "answer", "other", "same"),
    [
        ("When is quiz 2?", "On 3 May.", "Quiz 2 is on 10 May.", "Quiz 2 is on May 3rd at 9:00."),
        ("When is tea?", "At 4 pm.", "Tea is at 15:00.", "Tea is at 16:00 and costs 2 euros."),
        ("How long is a loan?", "3 weeks.", "A loan lasts 3 days.", "A loan lasts three weeks."),
        ("Who chairs it?", "It is Ada Okoye.", "The chair is Bo Lind.", "The chair is Dr Okoye."),
        ("Can I swim here?", "Yes, but not at night.", "You cannot swim here.", "You can swim here."),
    ],
)
def test_another_value_differs_and_another_spelling_does_not(question, answer, other, same):
    assert differ(question, answer, other)
    assert not differ(question, answer, same)


def test_only_the_new_files_that_disagree_are_reported(on_each_database, app, monkeypatch):
    monkeypatch.setattr(disagreements, "MOST_CHECKS", 1)
    kb_id = teach(app, *FERRY).kb_id
    teach(app, "Who waters the plants?", "The caretaker does.")
    add_file(app, "old.md", TIMETABLE)
    started = clock.now()
    add_file(app, "agrees.md", "The ferry leaves at 2:30 pm.")
    add_file(app, "bus.md", "The bus leaves at 08:00.")
    assert app.disagreements.since(kb_id, started) == []
    assert app.disagreements.in_files(kb_id, ["bus.md"]) == []
    [found] = app.disagreements.in_files(kb_id, ["old.md"])
    assert (found.answer.number, found.sentence) == (1, "The ferry leaves at 12:15.")
    assert FERRY[0] not in found.warning


def test_the_terminal_quotes_both_and_says_what_to_do(footnote, app, tmp_path):
    teach(app, *FERRY)
    (file := tmp_path / "ferry.md").write_text(TIMETABLE)
    result = footnote("add", str(file))
    assert result.exit_code == 0
    assert all(part in result.stderr for part in ("12:15", "14:30", "taught answer 1", "kb answers edit"))
    assert "taught answer" not in footnote("add", str(file)).stderr


def test_an_upload_by_http_is_reported_in_both_logs(app, caplog):
    kb_id = teach(app, *FERRY).kb_id
    document = app.ingester.receive(kb_id, "ferry.md", TIMETABLE.encode())
    files = (FileState(name="ferry.md", status="pending", document_id=document.id),)
    start_workers(app, app.repliers, questions=False)
    with caplog.at_level(logging.WARNING):
        request = Indexing(kb_id=kb_id, files=files)
        app.queue.submit(Job(place=web_place(kb_id, "1"), asked_at=clock.now(), request=request))
        settle(app)
    assert "12:15" in caplog.text
    [entry] = rows(app, tables.audit_log)
    assert "disagrees with taught answer 1: ferry.md" in entry.action


def test_a_scheduled_sync_is_reported_too(app, tmp_path):
    kb_id = teach(app, *FERRY).kb_id
    (folder := tmp_path / "notes").mkdir()
    (folder / "bus.md").write_text("The bus leaves at 08:00.")
    app.sources.add(kb_id, str(folder), trusted=True)
    (folder / "ferry.md").write_text(TIMETABLE)
    with pytest.MonkeyPatch.context() as patch:
        later = clock.now() + 2 * app.settings.sources.sync_interval
        patch.setattr(clock, "now", lambda: later)
        app.sources.sync_due(app.disagreements.log_since)
    [entry] = rows(app, tables.audit_log)
    assert "ferry.md" in entry.action
