import json

from core.schemas import UNKNOWN_ANSWER
from core.store import tables
from tests.helpers import add_file, rows
from tests.running import serving

QUESTION = "Where can I park my bicycle?"
REPLY = "Bicycles go in the shed behind the library. Do you have a lock?"


def test_an_unknown_question_becomes_a_cited_answer_across_a_restart(env, chat):
    dana = chat.add_user("Dana")
    with serving(env, chat) as app:
        add_file(app, "bus.md", "The bus leaves at eight.")
        chat.kb("helpers", action="add", who=dana, user=chat.admin)
        question, unknown = chat.answered(QUESTION)
        assert chat.text_of(unknown).startswith(UNKNOWN_ANSWER)
        chat.tap(unknown, "Helpful")
        chat.tap(unknown, "Helpful", dana)
    chat.until(lambda: not chat.connections, "the bot to leave")

    with serving(env, chat) as app:
        chat.tap(unknown, "Not helpful")
        assert {vote.voter: vote.helpful for vote in rows(app, tables.votes)} == {
            f"{chat.platform}:{chat.member}": False,
            f"{chat.platform}:{dana}": True,
        }
        chat.tap(unknown, "Ask a human")
        assert QUESTION in chat.reply_to(question, 2)
        assert QUESTION in chat.kb_text("gaps", user=chat.admin)

        reply = chat.say(REPLY, thread=question, user=dana)
        form = chat.form_from_message(reply, chat.admin)
        assert chat.prefilled(form) == {"question": QUESTION, "answer": REPLY}
        saved = chat.save(form, chat.admin, answer="Bicycles go in the shed behind the library.")
        assert "closes 1 gap" in chat.text_of(saved)

        _, answer = chat.answered("Where do I park a bike?")
        assert "the shed behind the library" in chat.text_of(answer)
        assert "Answer by Dana (1)" in chat.text_of(answer)
        assert chat.link_to(reply) in json.dumps(answer)
        assert "no gaps" in chat.kb_text("gaps", user=chat.admin)

    assert [chat.pings(message) for message in chat.replies(question)] == [set(), {dana}]
    assert sum(bool(chat.pings(message)) for message in chat.bot_messages()) == 1
