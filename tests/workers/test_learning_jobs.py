"""The jobs of the loop, with each failure placed by hand."""

from dataclasses import dataclass, field

import pytest
from sqlalchemy import update

from core import clock, late_answers
from core.errors import FootnoteError
from core.human_answers import HumanAnswer
from core.jobs import FileState, HandOff, Indexing, Job, Question, ReportGaps, Teach
from core.outcomes import HelpThread
from core.places import Appointee, Place, web_place
from core.store import exchanges, gap_reports, tables, withdrawals
from footnote.background import question_work, start_workers
from tests.helpers import add_file, ask, execute, rows
from tests.kb.test_gaps import ask_as
from tests.kb.test_versions import zipped
from tests.running import settle
from tests.standins.openai import OpenAIStandIn
from tests.workers.test_jobs import Killed, let_time_pass
from workers.handlers.questions import MODEL_FAILED
from workers.handlers.uploads import Uploading
from workers.queue import DramatiqQueue
from workers.runner import Runner
from workers.silent import SilentReplier

FERRY = "When does the ferry leave?"


@dataclass
class Platform(SilentReplier):
    said: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    dies: bool = False

    def deliver(self, job, content, since):
        self.said.append(content)

    def call_helpers(self, job, call, since):
        self.calls.append((job.part_key("call"), since))
        if self.dies:
            self.dies = False
            raise Killed
        return HelpThread(channel_id="c", thread_id="t", url=None)


def job(request, number="1", user="u"):
    where = {"workspace_id": "w", "channel_id": "c", "thread_id": "t", "home": True}
    place = Place(platform="slack", user_id=user, message_id=number, **where)
    return Job(place=place, asked_at=clock.now(), request=request)


def outcome_of(app, platform, request, number="1"):
    app.queue.submit(job(request, number))
    settle(app)
    return platform.said[-1]


@pytest.fixture
def platform(app):
    platform = Platform()
    start_workers(app, {"slack": platform}, uploads=False)
    return platform


@pytest.mark.usefixtures("on_each_database")
def test_a_call_to_the_helpers_outlives_a_kill_and_no_later_press_repeats_it(app):
    platform, queue = Platform(dies=True), DramatiqQueue(app.database, app.broker)
    runner = Runner(app.database, queue, question_work(app), {"slack": platform}, app.tally)
    queue.submit(asked := job(Question(text=FERRY)))
    runner.run(asked.id)
    helpers = (Appointee(kind="user", platform_id="U1"),)
    hand_off = HandOff(
        interaction_id=platform.said[0].response.interaction_id,
        helpers=helpers,
        channel_id="c",
        thread_id="t",
    )

    queue.submit(first := job(hand_off, "2"))
    with pytest.raises(Killed):
        runner.run(first.id)
    let_time_pass(app)
    runner.run(first.id)
    [(key, _), (same_key, since)] = platform.calls
    assert (same_key, since) == (key, first.asked_at)

    # This press read the question just before the first one claimed it.
    late = job(hand_off, "3", user="other")
    with app.database.write() as connection:
        exchanges.make_way_for(connection, late)
    queue.submit(late)
    assert runner.run(late.id)
    assert len(platform.calls) == 2
    assert rows(app, tables.interactions)[0].handed_off_at == first.asked_at


@pytest.mark.usefixtures("on_each_database")
def test_a_worker_that_takes_only_questions_teaches_and_reports_gaps(app, platform):
    kb_id = app.knowledge_base("default").id
    outcome_of(app, platform, Question(text=FERRY))
    assert [gap.question for gap in outcome_of(app, platform, ReportGaps(kb_id=kb_id), "2").report.gaps] == [
        FERRY
    ]
    human_answer = HumanAnswer(question=FERRY, answer="At noon.")
    assert outcome_of(app, platform, Teach(kb_id=kb_id, human_answer=human_answer), "3").closed.count == 1


def test_a_models_failure_is_told_plainly_and_what_was_taught_is_handed_back(
    app, platform, monkeypatch, caplog
):
    def fail(*_arguments):
        raise FootnoteError("Check OPENAI_BASE_URL.")

    monkeypatch.setattr(app.pipeline, "draft", fail)
    monkeypatch.setattr(app.teacher, "teach", fail)
    assert outcome_of(app, platform, Question(text=FERRY)).response.error == MODEL_FAILED
    assert "OPENAI_BASE_URL" in caplog.text
    assert [row.status for row in rows(app, tables.interactions)] == ["error"]
    teach = Teach(
        kb_id=app.knowledge_base("default").id, human_answer=HumanAnswer(question=FERRY, answer="At noon.")
    )
    assert outcome_of(app, platform, teach, "2").lines[1:] == (FERRY, "At noon.")


def test_a_late_answer_is_not_written_from_a_private_wording(make_app):
    with OpenAIStandIn() as openai:
        app, platform = make_app(**openai.env), Platform()
        kb = app.knowledge_base("default", create=True)
        ask_as(app, "What time does the ferry leave?", workspace="slack:w", private=True)
        ask_as(app, FERRY, workspace="slack:w", channel_id="c", thread_id="t")
        add_file(app, "ferry.md", "The ferry leaves at noon.")
        app.gaps.close(kb.id)
        with app.database.read() as connection:
            [gap] = gap_reports.closed_by(connection, kb.id, None, kb.created_at)
        start_workers(app, {"slack": platform}, uploads=False)
        late_answers.post(app.database, app.queue, kb.id, [gap.id])
        settle(app)
        [reply] = platform.said
        assert (reply.earlier_question, reply.hints, reply.response.degraded_mode) == (FERRY, (), False)
        assert not openai.requests


def test_an_upload_by_http_closes_gaps_in_a_worker_that_takes_only_uploads(app):
    kb_id = add_file(app, "bus.md", "Tickets cost two euros.").kb_id
    ask(app, FERRY)
    start_workers(app, app.repliers, questions=False)
    document = app.ingester.receive(kb_id, "ferry.md", b"The ferry leaves at noon.")
    files = (FileState(name="ferry.md", status="pending", document_id=document.id),)
    upload = Job(
        place=web_place(kb_id, "1"), asked_at=clock.now(), request=Indexing(kb_id=kb_id, files=files)
    )
    app.queue.submit(upload)
    settle(app)
    with app.database.read() as connection:
        assert [gap.question for gap in gap_reports.closed_by(connection, kb_id, None, upload.asked_at)] == [
            FERRY
        ]


def test_an_upload_that_is_killed_halfway_still_says_what_it_did(app, monkeypatch):
    kb_id = add_file(app, "bus.md", "The bus leaves at eight.").kb_id
    sent = {"bus.md": b"The bus leaves at nine.", "pack.zip": zipped(a="Bring a coat."), "z.md": b"The end."}
    files = [
        FileState(name=name, status="pending", document_id=app.ingester.receive(kb_id, name, content).id)
        for name, content in sent.items()
    ]
    platform, queue = Platform(), DramatiqQueue(app.database, app.broker)
    uploading = Uploading(app.database, app.ingester, app.sources, app.gaps, app.disagreements, app.settings)
    runner = Runner(app.database, queue, {"indexing": uploading.index}, {"slack": platform}, app.tally)
    queue.submit(upload := job(Indexing(kb_id=kb_id, files=tuple(files))))
    ingest = app.ingester.ingest

    def dying(document, *arguments, **options):
        if document.filename == "z.md":
            raise Killed
        return ingest(document, *arguments, **options)

    monkeypatch.setattr(app.ingester, "ingest", dying)
    with pytest.raises(Killed):
        runner.run(upload.id)
    monkeypatch.setattr(app.ingester, "ingest", ingest)
    let_time_pass(app)
    runner.run(upload.id)
    assert [file.status for file in platform.said[-1].files] == ["indexed"] * 3
    assert "It replaces the version" in platform.said[-1].files[0].news[0]


def test_a_private_threads_questions_go_with_it(app, platform):
    asked = job(Question(text=FERRY))
    app.queue.submit(
        asked.model_copy(update={"place": asked.place.model_copy(update={"private_thread": True})})
    )
    settle(app)
    assert len(rows(app, tables.interactions)) == 1
    with app.database.write() as connection:
        withdrawals.withdraw(
            connection, Place.in_channel("slack:w", "c", message_id="t"), None, is_thread=True
        )
    assert rows(app, tables.interactions) == []


def test_a_name_that_is_edited_out_of_a_question_goes_from_its_written_answer(
    on_each_database, app, platform
):
    add_file(app, "tents.md", "Students can borrow a tent from the porter.")
    outcome_of(app, platform, Question(text="Can students like Priya borrow a tent?"))
    execute(app, update(tables.interactions).values(status="answered"))
    written = update(tables.messages).filter_by(role="assistant")
    execute(app, written.values(content="Priya can borrow a tent from the porter [1]."))
    place, now_asks = Place.in_channel("slack:w", "c", message_id="1"), Question(text="Can I get one?")
    with app.database.write() as connection:
        withdrawals.withdraw(connection, place, now_asks)
    stored = {row.content for row in rows(app, tables.messages)}
    assert stored == {now_asks.text, "… can borrow a tent from the porter [1]."}
