"""What goes unanswered is grouped, and closed by what answers it."""

import pytest

from core import clock
from core.human_answers import HumanAnswer
from core.schemas import QueryRequest
from core.store import gap_reports, gaps, publishing, retention, votes
from core.store.conversations import Asker
from core.store.privacy import Viewer
from tests.helpers import add_file, ask

PARKING = ("Where can I park my car?", "where do i park", "Where can I park my car")
PARKING_FILE = ("parking.md", "# Parking\n\nYou can park your car in Lot C, behind the library.")


def ask_as(app, question, **asker):
    request = QueryRequest(knowledge_base_id=app.knowledge_base("default").id, question=question)
    draft = app.pipeline.draft(request, Asker(**asker))
    with app.database.write() as connection:
        return app.pipeline.store(connection, draft).response


def open_gaps(app, kb="default", workspace=None):
    kb_id = app.knowledge_base(kb).id
    app.gaps.close(kb_id)
    with app.database.read() as connection:
        # The overview has a quicker query of its own, which must agree whatever has happened.
        everyones = [(gap.question, gap.asked_count) for gap in gap_reports.open_in(connection, kb_id)]
        assert gap_reports.most_asked(connection, kb_id, 1) == gap_reports.MostAsked(
            everyones[:1], len(everyones), True
        )
        return gap_reports.open_in(connection, kb_id, Viewer(workspace))


def asked_counts(app, **scope):
    return [(gap.question, gap.asked_count) for gap in open_gaps(app, **scope)]


def vote(app, response, voter, helpful, kb="default"):
    kb_id = app.knowledge_base(kb, create=True).id
    with app.database.write() as connection:
        return votes.cast(connection, kb_id, response.interaction_id, voter, helpful)


def test_gaps_are_grouped_by_meaning_with_the_most_asked_first(course):
    for question in ("Is there a dress code?", *PARKING[:2], "When is homework 3 due?"):
        ask(course, question)
    first = open_gaps(course)[0]
    ask(course, PARKING[2])
    assert asked_counts(course) == [(PARKING[0], 3), ("Is there a dress code?", 1)]
    assert (open_gaps(course)[0].id, first.other_wordings) == (first.id, [PARKING[1]])


def test_questions_on_one_subject_are_not_one_gap(app):
    add_file(app, "bus.md", "The bus leaves at eight.")
    asked = ["When is homework 3 due?", "What happens if my homework is late?", "What is homework 3 about?"]
    for question in asked:
        ask(app, question)
    assert sorted(asked_counts(app)) == sorted((question, 1) for question in asked)


def test_a_follow_up_is_reported_with_its_subject(course):
    ask(course, "When is homework 3 due?", "thread")
    vote(course, ask(course, "How much is it worth?", "thread"), "a", False)
    assert asked_counts(course) == [("How much is homework 3 worth?", 1)]


def test_an_answer_is_a_gap_while_half_its_votes_are_against_it(course):
    response = ask(course, "When is homework 3 due?")
    assert not vote(course, response, "a", False, kb="other")
    assert open_gaps(course) == []
    vote(course, response, "a", False)
    vote(course, response, "b", True)
    assert [gap.downvoted_count for gap in open_gaps(course)] == [1]
    vote(course, response, "a", True)
    assert open_gaps(course) == []


def test_a_document_closes_the_gaps_that_it_answers_until_it_is_removed(on_each_database, app):
    add_file(app, "bus.md", "The bus leaves at eight.")
    for question in (*PARKING, "Is there a dress code?"):
        ask(app, question)
    started, kb_id = clock.now(), app.knowledge_base("default").id
    add_file(app, *PARKING_FILE)
    app.gaps.close_everywhere()
    with app.database.write() as connection:
        assert gaps.behind_their_documents(connection) == []
        assert [gap.question for gap in gap_reports.open_in(connection, kb_id)] == ["Is there a dress code?"]
        assert [
            gap.asked_count for gap in gap_reports.closed_by(connection, kb_id, ["parking.md"], started)
        ] == [3]
        assert gap_reports.closed_by(connection, kb_id, ["bus.md"], started) == []
        publishing.remove(connection, kb_id, "parking.md")
    assert asked_counts(app)[0] == (PARKING[0], 3)


def test_a_rejected_answer_is_closed_only_by_a_different_one(app):
    add_file(app, "bus.md", "The bus leaves at eight.")
    vote(app, ask(app, "When does the bus leave?"), "a", False)
    add_file(app, "bus.md", "The bus leaves at eight.\n\n# Lunch\n\nLunch is at noon.")
    assert len(open_gaps(app)) == 1
    add_file(app, "bus.md", "The bus leaves at nine.")
    assert open_gaps(app) == []


def test_an_answer_closes_its_gap_however_the_question_is_reworded(course):
    ask(course, "the thing for cars??")
    human_answer = HumanAnswer(
        question="Which lot is for students?", answer="Lot C.", gap_id=open_gaps(course)[0].id
    )
    course.teacher.teach(course.knowledge_base("other", create=True).id, human_answer)
    assert len(open_gaps(course)) == 1
    course.teacher.teach(
        course.knowledge_base("default").id, HumanAnswer(**human_answer.model_dump(exclude={"id"}))
    )
    assert open_gaps(course) == []


@pytest.mark.parametrize(
    ("saved_as", "left_open"),
    [("Which car park is for students?", 0), ("How much does parking cost?", 1), ("Is there a gym?", 1)],
)
def test_a_reply_saved_under_another_question_leaves_the_threads_gap_open(course, saved_as, left_open):
    asked = ask(course, PARKING[0]).interaction_id
    human_answer = HumanAnswer(question=saved_as, answer="See the notice.", interaction_id=asked)
    course.teacher.teach(course.knowledge_base("default").id, human_answer)
    assert len(open_gaps(course)) == left_open


def test_a_workspace_sees_its_own_questions_and_only_public_threads_are_offered(course):
    ours = {"workspace": "slack:T1", "channel_id": "C1"}
    ask_as(course, PARKING[0], **ours, user="slack:U1", thread_id="1.0", private=True)
    ask_as(course, PARKING[1], **ours, user="slack:U2", thread_id="2.0")
    ask_as(course, "Is there a dress code?", workspace="discord:9", channel_id="7", thread_id="8")
    [gap] = open_gaps(course, workspace="slack:T1")
    add_file(course, *PARKING_FILE)
    assert open_gaps(course, workspace="slack:T1") == []
    with course.database.read() as connection:
        [thread] = gaps.threads(connection, gap.kb_id, [gap.id])
        assert (thread.thread_id, gaps.asked_in_thread(connection, gap.kb_id, thread)) == (
            "2.0",
            PARKING[1],
        )
        assert gaps.threads(connection, gap.kb_id, [gap.id], Viewer("discord:9")) == []


def test_a_dismissed_gap_opens_anew_when_it_is_asked_again(course):
    ask(course, PARKING[0])
    [gap] = open_gaps(course)
    other = course.knowledge_base("other", create=True)
    with course.database.write() as connection:
        assert not gaps.dismiss(connection, other.id, gap.id)
        assert gaps.dismiss(connection, gap.kb_id, gap.id)
    assert open_gaps(course) == []
    ask(course, PARKING[1])
    assert asked_counts(course) == [(PARKING[1], 1)]


def test_forgetting_someone_takes_their_questions_and_votes_out_of_the_gaps(course):
    ask_as(course, PARKING[0], user="slack:U1")
    ask_as(course, PARKING[1], user="slack:U2")
    vote(course, ask(course, "When is homework 3 due?"), "slack:U1", False)
    assert len(open_gaps(course)) == 2
    with course.database.write() as connection:
        retention.forget(connection, "slack:U1")
    assert asked_counts(course) == [(PARKING[1], 1)]


def test_footnote_add_says_what_it_has_answered(course, footnote, tmp_path):
    ask(course, PARKING[0])
    (tmp_path / PARKING_FILE[0]).write_text(PARKING_FILE[1])
    result = footnote("add", tmp_path / PARKING_FILE[0])
    assert f"Now answered: {PARKING[0]} (asked 1 time)" in result.stderr


def test_a_gap_opens_again_when_its_answer_is_edited_or_replaced_away(course):
    kb_id = course.knowledge_base("default").id
    ask(course, PARKING[0])
    add_file(course, *PARKING_FILE)
    assert open_gaps(course) == []
    add_file(course, PARKING_FILE[0], f"{PARKING_FILE[1]}\n\nThe gate closes at ten.")
    assert open_gaps(course) == []
    add_file(course, PARKING_FILE[0], "The gate closes at ten.")
    [gap] = open_gaps(course)

    answer = course.teacher.teach(
        kb_id, HumanAnswer(question=gap.question, answer="In lot C.", gap_id=gap.id)
    )
    course.teacher.teach(kb_id, HumanAnswer(id=answer.id, question=gap.question, answer="In lot D."))
    assert open_gaps(course) == []
    course.teacher.teach(kb_id, HumanAnswer(id=answer.id, question="Who waters the plants?", answer="Sam."))
    assert [each.question for each in open_gaps(course)] == [PARKING[0]]
