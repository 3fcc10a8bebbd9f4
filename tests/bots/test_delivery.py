"""One question, one reply."""

import pytest

from tests.running import settle


def only_reply(bot, chat, question):
    chat.reply_to(question)
    settle(bot, chat)
    [reply] = chat.replies(question)
    return chat.text_of(reply)


def test_a_redelivered_or_edited_mention_gets_one_reply(bot, chat, channel):
    question = chat.ask("Who invented merge sort?", channel=channel)
    chat.redeliver(question)
    chat.reply_to(question)
    chat.redeliver(question)
    chat.edit(question, f"{chat.mention} Who invented merge sort, please?")
    assert "1945" in only_reply(bot, chat, question)


@pytest.mark.parametrize(
    "inject",
    [
        lambda faults, route: faults.drop(route, after=True),
        lambda faults, route: faults.drop(route),
        lambda faults, route: faults.fail(route, after=True),
        lambda faults, route: faults.rate_limit(route),
    ],
    ids=["dropped after the post", "dropped before it", "500 after the post", "429"],
)
def test_a_post_that_fails_is_made_exactly_once(bot, chat, channel, inject):
    before = len(chat.faults.injected)
    inject(chat.faults, chat.post_route)
    assert "1945" in only_reply(bot, chat, chat.ask("Who invented merge sort?", channel=channel))
    assert len(chat.faults.injected) == before + 1


def test_nothing_in_a_document_name_or_question_pings_or_previews(chat, channel, own_kb):
    bait = f"https://example.org/a_b_c @everyone {chat.person(chat.admin)} <@&{chat.admin}> <!channel> @here"
    name = "@here notes (v2)_final_.txt"
    chat.upload([(name, f"The fire drill is on Monday {bait}".encode())], chat.admin, channel)
    opening = chat.ask("When is the fire drill, @everyone?", channel=channel)
    assert "https://example.org/a_b_c" in chat.reply_to(opening)
    assert "_final_.txt" in chat.reply_to(opening)
    posted = chat.bot_messages(channel) + chat.replies(opening) + [chat.kb("list", channel=channel)]
    assert [(chat.pings(message), chat.previews(message)) for message in posted] == [(set(), [])] * len(
        posted
    )
