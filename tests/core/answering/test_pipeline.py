from datetime import timedelta

import pytest
from sqlalchemy import update

from core import clock
from core.answering.understand.reworking import asks_to_rework
from core.language.question_shape import split_question
from core.schemas import QueryRequest
from core.store import tables
from core.store.conversations import Asker
from tests.helpers import add_file, execute, rows
from tests.standins.openai import Reply


def reply_in(app, workspace, question):
    request = QueryRequest(knowledge_base_id=app.knowledge_base("default").id, question=question)
    draft = app.pipeline.draft(request, Asker("slack:U1", workspace))
    with app.database.write() as connection:
        return app.pipeline.store(connection, draft)


@pytest.mark.usefixtures("on_each_database")
def test_tokens_are_recorded_and_a_spent_budget_means_quotations_until_the_next_day(
    writing, chat_server, make_app
):
    app = make_app(FOOTNOTE_DAILY_TOKENS="100")
    chat_server.queue(Reply('{"claims": []}', usage={"prompt_tokens": 90, "completion_tokens": 10}))
    chat_server.reply_with("It is due on 24 October [1].")
    assert reply_in(app, "slack:T1", "When is homework 4 due?").response.status == "unknown"
    assert [(row.prompt_tokens, row.completion_tokens) for row in rows(app, tables.interactions)] == [
        (90, 10)
    ]

    spent = reply_in(app, "slack:T1", "When is homework 3 due?")
    assert spent.hints == ("budget",) and spent.response.answer.startswith("> ")
    assert (len(chat_server.chats), spent.response.degraded_mode) == (1, False)
    assert (
        reply_in(app, "slack:T2", "When is homework 3 due?").response.answer == "It is due on 24 October [1]."
    )

    execute(app, update(tables.interactions).values(created_at=clock.now() - timedelta(days=1)))
    assert reply_in(app, "slack:T1", "What date is homework 3 due?").hints == ()
    assert len(chat_server.chats) == 3


def test_an_unknown_reply_to_thai_hints_at_the_language_setting_also_when_cached(app):
    add_file(app, "plants.md", "The office plants are watered on Fridays.")
    assert [reply_in(app, None, "ใครชนะฟุตบอลโลก").hints for _ in range(2)] == [("language",)] * 2
    assert reply_in(app, None, "Who won the World Cup?").hints == ()


def test_a_draft_adds_nothing_to_a_conversation(app):
    add_file(app, "plants.md", "The office plants are watered on Fridays.")
    request = QueryRequest(
        knowledge_base_id=app.knowledge_base("default").id, question="When are plants watered?"
    )
    assert app.pipeline.draft(request, Asker()).response.status == "answered"
    assert rows(app, tables.conversations) == rows(app, tables.interactions) == []


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("When is it due and who marks essays?", ["When is it due?", "who marks essays?"]),
        ("Where is the lab? Also, can I bring food?", ["Where is the lab?", "can I bring food?"]),
        ("สอบกลางภาคเมื่อไหร่และทีมมีกี่คน", ["สอบกลางภาคเมื่อไหร่?", "ทีมมีกี่คน?"]),
        ("When and where is the exam?", None),
        ("Are calculators and phones allowed?", None),
        ("Who invented merge sort, and when?", None),
    ],
)
def test_only_a_question_that_asks_two_things_is_split(question, parts):
    assert split_question(question) == (parts or [question])


def test_a_request_to_rework_names_no_subject():
    assert all(
        map(asks_to_rework, ["Shorter, please", "explain that more simply", "in Thai?", "ขอสั้นกว่านี้หน่อย"])
    )
    assert not any(map(asks_to_rework, ["Give an example of recursion", "Is the exam shorter?", "Why?"]))
    assert not any(
        map(
            asks_to_rework,
            ["How many words is the summary?", "where are the examples", "When is the summary?"],
        )
    )
