from core.schemas import UNKNOWN_ANSWER
from tests.helpers import ask

DUE = "When is homework 3 due?"


def test_passages_go_into_the_system_prompt_and_the_reply_is_cited_by_number(writing, chat_server):
    chat_server.queue("Hand in homework 3 by 24 October [1].")
    response = ask(writing, DUE)
    system, question = chat_server.chats[0]["messages"]
    assert system["role"] == "system"
    assert "Homework 3 is due on 24 October at 17:00." in system["content"]
    assert question == {"role": "user", "content": DUE}
    assert response.answer == "Hand in homework 3 by 24 October [1]."
    assert [(c.source_document, c.section_heading) for c in response.citations] == [
        ("syllabus.md", "Homework 3")
    ]
    assert chat_server.violations == []


def test_the_models_refusal_is_the_exact_unknown_message(writing, chat_server):
    chat_server.queue(UNKNOWN_ANSWER)
    response = ask(writing, DUE)
    assert (response.status, response.answer, response.citations) == ("unknown", UNKNOWN_ANSWER, [])


def test_an_off_topic_question_is_refused_without_a_model_call(writing, chat_server):
    assert ask(writing, "Who won the 2018 World Cup?").answer == UNKNOWN_ANSWER
    assert chat_server.requests == []


def test_a_failing_chat_model_gives_a_quoted_answer_marked_degraded(writing, chat_server):
    chat_server.retire("gpt-6-luna")
    response = ask(writing, DUE)
    assert (response.status, response.degraded_mode) == ("answered", True)
    assert response.answer.startswith("> ") and "24 October" in response.answer
    assert response.service_status["openai"] == "down"
