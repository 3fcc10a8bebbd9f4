"""A quiz in a real process that is killed."""

import re

from tests.running import Process
from tests.study_pack import LECTURE


def test_a_quiz_outlasts_a_kill_between_its_messages(env, tmp_path, slack, discord):
    env |= slack.env | discord.env
    (lecture := tmp_path / "lecture-3.pdf").write_bytes(LECTURE)
    chats, asked = (slack, discord), []
    with Process(env, "add", lecture) as adding:
        assert adding.popen.wait(60) == 0
    with Process(env, "serve", quiet=True) as server:
        for chat in chats:
            chat.ready()
            asked.append(chat.ask("quiz me on lecture 3 with 3 questions"))
            with chat.faults.hold(chat.post_route, after=True) as opening:
                opening.wait_until_reached()
                question = chat.faults.hold(chat.post_route, after=True)
            question.wait_until_reached()
        server.kill()
    with Process(env, "serve") as server:
        server.wait_for_log("Connected to Slack")
        for chat, message in zip(chats, asked, strict=True):
            chat.faults.clear()
            chat.wait_for_replies(message, 4, timeout=60)
            opening, *questions = chat.replies(message)
            assert [re.match(r"\d", chat.text_of(each))[0] for each in questions] == ["1", "2", "3"]
            assert "of 1 right" in chat.tap_text(questions[0], "A")
            chat.click(opening, "End the quiz")
            assert "1 person took part" in chat.reply_to(message, 5)
