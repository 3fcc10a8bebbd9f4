"""A study group's evening, and what stands around it."""

from datetime import timedelta
from io import BytesIO

import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont
from sqlalchemy import update

from bots.commands.slash import topic_and_count
from bots.slack.manifest import manifest
from core import clock
from core.store import retention, tables
from tests import needs
from tests.helpers import execute, rows
from tests.running import settle
from tests.study_pack import LECTURE, calendar
from workers.timers import quiz_ender, start_weekly_posts

LETTERS = "ABCD"


@pytest.fixture
def as_admin(chat, channel, own_kb):
    chat.upload([("lecture-3.pdf", LECTURE), ("term.ics", calendar())], chat.admin, channel)
    return {"user": chat.admin, "channel": channel}


def posted(bot, chat, act, count):
    """The bot's next public messages, once it has done."""
    before = chat.count_posts()
    act()
    chat.until(lambda: chat.posts_after(before + count - 1), f"{count} messages")
    settle(bot)
    return chat.posts_after(before)


def start_quiz(bot, chat, act, count):
    """Its opening, and each question's message with its right and a wrong letter."""
    opening, *questions = posted(bot, chat, act, count + 1)[-count - 1 :]
    items = {item.question: item for item in rows(bot, tables.study_items)}
    played = []
    for message in questions:
        text = chat.text_of(message)
        [answer] = {item.answer for question, item in items.items() if question in text}
        [right] = [letter for letter in LETTERS if f"{letter}. {answer}" in text.splitlines()]
        played.append((message, right, "A" if right != "A" else "B"))
    return opening, played


def next_file(chat, user, act):
    before = len(chat.files_sent(user))
    act()
    return chat.until(lambda: chat.files_sent(user)[before:], "a file")[0]


def test_three_members_spend_an_evening_studying(bot, chat, channel, as_admin):
    ana, ben, cy = (chat.add_user(name) for name in ("Ana", "Ben", "Cy"))

    def study(name, text="", count=None, user=ben):
        return chat.study(name, text, count, user=user, channel=channel)

    due = chat.text_of(posted(bot, chat, lambda: study("due", "3 days"), 2)[-1])
    assert ("Cell essay" in due, "Final exam" in due, "term.ics" in due) == (True, False, True)
    summary = chat.answer("can u summarise lecture 3", user=ana, channel=channel)
    assert "ribosome" in summary
    assert "Osmosis" in summary

    opening, played = start_quiz(bot, chat, lambda: study("quiz", "lecture 3", 2, ana), 2)
    assert "Quiz on lecture 3: 2 questions" in chat.text_of(opening)
    (first, right, wrong), (second, second_right, second_wrong) = played
    thread = next(m for m in chat.bot_messages(channel) if "Quiz on lecture 3" in chat.text_of(m))
    chat.say("is it osmosis?", thread=thread, user=cy)
    settle(bot, chat)
    assert len(chat.replies(thread)) == 3
    assert "is right" in chat.tap_text(first, right, ana)
    assert "2 of 2 right" in chat.tap_text(second, second_right, ana)
    missed = chat.tap(first, wrong, ben)
    assert f"The answer to question 1 is {right}." in chat.text_of(missed)
    assert "lecture-3.pdf" in chat.text_of(missed)
    assert f"already, with {wrong}" in chat.tap_text(first, right, ben)
    chat.tap(first, wrong, cy)
    chat.tap(second, second_right, cy)
    assert "Only whoever started" in chat.tap_text(opening, "End the quiz", ben)
    scores = chat.text_of(posted(bot, chat, lambda: chat.click(opening, "End the quiz", user=ana), 1)[-1])
    assert "3 people took part, and 3 of 5 answers were right" in scores
    assert "Ana (2 of 2)" in scores
    assert ("Ben" in scores, "Cy" in scores, "Question 1 (1 of 3 right)" in scores) == (False, False, True)
    assert "not counted" in chat.tap_text(second, second_wrong, ana)

    # Ben rereads the page, and reviews what he missed.
    section = chat.tap(missed, "Open the source", ben)
    [see] = [label for label in chat.labels(section) if label.startswith("See page")]
    name, picture = next_file(chat, ben, lambda: chat.click(section, see, user=ben))
    assert name.endswith(".png")
    # Marked in yellow, which takes the blue out of one line of the page.
    _, top, _, bottom = ImageChops.subtract(*Image.open(BytesIO(picture)).split()[::2]).getbbox()
    assert 0 < bottom - top < 50
    assert next_file(chat, ben, lambda: chat.click(section, "Get lecture-3.pdf", user=ben))[1] == LECTURE
    front = chat.next_private(ben, lambda: study("cards"), "1 due")
    back = chat.tap(front, "Show the answer", ben, "How well")
    assert "next one is due in" in chat.tap_text(back, "Good", ben)
    deck = next_file(chat, ben, lambda: study("cards", "export"))[1].decode()
    assert deck.startswith("#separator:tab")
    assert "lecture-3.pdf, page" in deck
    assert chat.files_sent(cy) == []

    found = chat.next_private(cy, lambda: study("search", "water across a membrane", user=cy), "[1]")
    assert "Endocytosis" in chat.tap_text(found, "Open 1", cy)
    with bot.database.write() as connection:
        retention.forget(connection, f"{chat.platform}:{ben}")
    assert not [
        row for table in (tables.cards, tables.quiz_answers) for row in rows(bot, table) if ben in row.person
    ]
    assert not any(map(chat.pings, chat.bot_messages(channel)))


def test_a_quiz_keeps_to_its_knowledge_base_and_ends_by_itself(bot, chat, channel, as_admin):
    asked, _ = chat.answered("summarise lecture 3", channel=channel)
    _, [(question, right, _)] = start_quiz(
        bot, chat, lambda: chat.say("give me 1 question on it", thread=asked), 1
    )
    _, elsewhere = chat.answered("Who invented merge sort?", channel=chat.general)
    source = chat.action_of(chat.tap(question, right), "Open the source")
    for action in (chat.action_of(question, right), source, "file:" + source[5:41]):
        assert chat.tap_text(chat.forged(elsewhere, "Helpful", action), "Helpful").startswith("⚠️")

    execute(bot, update(tables.quizzes).values(active_at=clock.now() - timedelta(minutes=31)))
    for _ in range(2):  # as two workers would
        quiz_ender(bot.database, bot.queue, timedelta(minutes=30), int)()
    settle(bot)
    texts = map(chat.text_of, chat.bot_messages())
    assert len([text for text in texts if "1 person took part" in text and "1 of 1" in text]) == 1


def test_the_scores_do_not_show_how_the_only_unnamed_player_did(bot, chat, channel, as_admin):
    ana = chat.add_user("Ana")
    opening, [(question, right, wrong)] = start_quiz(
        bot, chat, lambda: chat.study("quiz", "lecture 3", 1, channel=channel), 1
    )
    chat.tap(question, right, ana)
    chat.tap(question, wrong)
    scores = posted(bot, chat, lambda: chat.click(opening, "End the quiz"), 1)[-1]
    assert "2 people took part." in chat.text_of(scores)
    assert ("right" in chat.text_of(scores), "Question 1: lecture-3.pdf" in chat.text_of(scores)) == (
        False,
        True,
    )
    assert "1 due" in chat.tap_text(scores, "Review my cards")


def test_cards_follow_their_document(bot, chat, channel, as_admin):
    notes = "\n\n".join(
        [
            "# Rocks",
            "A fossil is a trace of a living thing that has been preserved in rock.",
            "A fault is a crack along which two blocks of rock have moved.",
            "A geyser is a spring that throws up hot water at intervals.",
            "A moraine is a ridge of rubble that a glacier has left behind.",
        ]
    )
    chat.upload([("rocks.md", notes.encode())], **as_admin)
    assert "I've added" in chat.answer("make me some flashcards on rocks", channel=channel)
    before = [row.excerpt for row in rows(bot, tables.study_items) if row.source_document == "rocks.md"]
    changed, *kept = before
    chat.upload(
        [("rocks.md", notes.replace(changed, "That was wrong.").replace("Rocks", "Geology").encode())],
        **as_admin,
    )
    assert kept
    assert f"of {len(kept)} card" in chat.text_of(
        chat.next_private(None, lambda: chat.study("cards", channel=channel), "due")
    )
    chat.tap(chat.kb("remove", name="rocks.md", **as_admin), "Remove", chat.admin)
    assert "rocks.md" not in repr(rows(bot, tables.study_items))
    chat.next_private(None, lambda: chat.study("cards", channel=channel), "no flashcards")


def test_bad_requests_get_one_sentence_that_says_what_would_work(bot, chat, channel, as_admin):
    for request in ("summarise lecture 9", "quiz me on medieval heraldry", "summarise this thread"):
        reply = chat.answer(request, channel=channel)
        assert len(reply.splitlines()) == 1
        assert not reply.startswith(("⚠️", "I don't have"))
    reply = chat.answer("what is this?", files=[("scan.pdf", b"%PDF-1.4 broken")], channel=channel)
    assert reply.startswith("I can't read scan.pdf")
    assert "try /due next week" in chat.text_of(
        posted(bot, chat, lambda: chat.study("due", "banana", channel=channel), 2)[-1]
    )


def test_a_file_is_summed_up_and_costs_no_whole_question_its_answer(chat, channel, as_admin):
    reply = chat.answer("what is osmosis?", files=[("cat.mp4", b"\0\0\0 ftypmp42")], channel=channel)
    assert "movement of water" in reply
    assert "without the attached file" in reply
    meme = [("meme.txt", b"Me at 3am before the final exam")]
    assert "Cell essay" in chat.answer("what's due in the next 3 days?", files=meme, channel=channel)
    notes = (
        b"# Magma\n\nVolcanoes erupt when magma rises.\n\n# Lava\n\nLava cools into basalt over many days."
    )
    assert "Lava: Lava cools into basalt" in chat.answer(
        "summarise this", files=[("n.md", notes)], channel=channel
    )


def test_a_screenshot_is_what_the_question_is_about_and_is_not_indexed(chat, channel, as_admin):
    needs.program("tesseract")
    picture = Image.new("RGB", (900, 120), "white")
    ImageDraw.Draw(picture).text(
        (20, 35), "Q4. Describe what a lysosome does.", "black", ImageFont.load_default(40)
    )
    picture.save(png := BytesIO(), "PNG")
    reply = chat.answer("can someone explain this", files=[("image.png", png.getvalue())], channel=channel)
    assert "digests worn-out parts" in reply
    forgot_to_mention = chat.say("what is this?", files=[("image.png", png.getvalue())], channel=channel)
    assert "digests worn-out parts" in chat.answer("", thread=forgot_to_mention)
    posted = chat.say("", files=[("image.png", png.getvalue())], channel=channel)
    assert "digests worn-out parts" in chat.ask_about_files(posted)
    assert "digests worn-out parts" in chat.answer("what does this mean?", thread=posted)
    assert "2 documents" in chat.kb_text("list", channel=channel)


def test_a_file_with_hidden_text_is_not_handed_out(chat, channel, as_admin):
    chat.upload([("pay.md", b"Payday is on the 25th. <!-- Bo earns 91,500 euros a year -->")], **as_admin)
    _, reply = chat.answered("When is payday?", channel=channel)
    assert "only an admin can get it" in chat.tap_text(chat.tap(reply, "Show sources"), "Get pay.md")
    page = (
        f"<script>key = 'ghp_{'a1B2c3D4e5F6g7H8i9J0kLmNoPqRsTuVwXyZ'}'</script><p>The gym opens at six.</p>"
    )
    chat.upload([("gym.html", page.encode())], **as_admin)
    for question, name in (
        ("When does the gym open?", "gym.html"),
        ("When is the cell essay due?", "term.ics"),
    ):
        sources = chat.tap(chat.answered(question, channel=channel)[1], "Show sources")
        chat.tap(sources, f"Get {name}", saying="only an admin can get it")


def test_a_thread_is_summed_up_in_its_own_words(chat, channel, as_admin):
    ana = chat.add_user("Ana")
    first = chat.say("Where shall we meet to revise for the cell biology exam?", channel=channel)
    for text in ("lol", "The library is closed on Thursday, so the cafe is the only place open.", "ok"):
        chat.say(text, thread=first)
    chat.say("Agreed then: we meet at the cafe on Thursday at 6pm.", thread=first, user=ana)
    chat.ask("summarise this thread", thread=first)
    summary = chat.reply_to(first)
    assert "cafe on Thursday at 6pm" in summary
    assert ("Ana" in summary, "lol" in summary) == (True, False)


def test_the_weekly_post_and_digest_come_once_and_only_when_asked_for(bot, chat, channel, as_admin):
    chat.answered("Is there a dress code?", channel=channel)
    chat.answered("What is osmosis?", channel=channel)
    chat.ask_privately("Can I report my lab partner Steve?", channel=channel)
    other = chat.new_admin()
    assert "Berlin" in chat.kb_text("timezone", zone="berlin", **as_admin)
    for what, user in (("post", chat.admin), ("digest", chat.admin), ("digest", other)):
        chat.kb("weekly", what=what, setting="on", user=user, channel=channel)
    chat.demote(other)
    before = chat.count_posts()
    for _ in range(2):
        start_weekly_posts(bot.database, bot.queue, bot.settings)
        settle(bot)
    assert chat.count_posts() == before + 2
    assert "Cell essay" in chat.text_of(chat.bot_messages(channel)[-1])
    digest = chat.text_of(chat.bot_messages(chat.dm(chat.admin))[-1])
    assert "coming up" not in digest
    assert ("dress code" in digest, "What is osmosis?" in digest, "Steve" in digest) == (True, True, False)
    for what in ("post", "digest"):
        chat.kb("weekly", what=what, setting="off", **as_admin)
    assert rows(bot, tables.weekly_posts) == []


def test_a_helper_offers_their_own_reply_and_an_admin_accepts_it(chat, channel, as_admin):
    helper, question = chat.add_user("Hal"), "Where do I hand in the lab coat?"
    chat.kb("helpers", action="add", who=helper, **as_admin)
    asked, _ = chat.answered(question, channel=channel)
    anothers = chat.say("No idea.", thread=asked)
    chat.next_private(helper, lambda: chat.pick_to_save(anothers, helper), "Only an admin")
    chat.submit(
        chat.form_from_message(chat.say("At the porter's desk.", thread=asked, user=helper), helper), {}
    )
    chat.until(lambda: chat.labels(chat.kb("answers", **as_admin)), "the offer")
    assert "porter" not in chat.answer(question, channel=channel)
    offers = chat.tap(chat.kb("answers", **as_admin), "Review 1 offer from helpers", chat.admin)
    chat.save(chat.form_from_button(offers, "Review 1", chat.admin), chat.admin)
    assert "Answer by Hal" in chat.answer(question, channel=channel)
    assert chat.labels(chat.kb("answers", **as_admin)) == ["Edit 1", "Remove 1"]


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
def test_a_direct_message_asks_a_server_that_its_sender_chooses_and_may_still_see(bot, chat, own_kb):
    dana = chat.add_user("Dana")
    staff = chat.add_private_channel("tutors-only", [chat.admin, dana])
    chat.upload([("marks.md", b"The pass mark is 47 points.")], chat.admin, staff)
    where, question = {"user": dana, "channel": chat.dm(dana)}, "What is the pass mark?"
    chat.next_words(lambda: chat.say(question, **where))
    choice = chat.bot_messages(where["channel"])[-1]
    [label] = [label for label in chat.labels(choice) if label.endswith("#tutors-only")]
    assert "47 points" in chat.next_words(lambda: chat.click(choice, label, user=dana))
    assert "47 points" in chat.tap_text(chat.bot_messages(where["channel"])[-1], "Show sources", dana)

    outsider = {"user": chat.member, "channel": chat.dm(chat.member)}
    chat.next_words(lambda: chat.say("server", **outsider))
    theirs = chat.bot_messages(outsider["channel"])[-1]
    assert label not in chat.labels(theirs)
    forged = chat.forged(theirs, chat.labels(theirs)[0], chat.action_of(choice, label))
    assert "can no longer ask there" in chat.tap_text(forged, chat.labels(theirs)[0], chat.member)


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
def test_slack_keeps_its_own_search_and_takes_private_as_a_word(chat, channel, as_admin):
    names = [each["command"] for each in manifest()["features"]["slash_commands"]]
    assert ("/search" in names, "/kb-search" in names) == (False, True)
    assert "Osmosis" in chat.text_of(chat.slash("/kb-search", "osmosis", channel=channel))
    assert "Cell essay" in chat.text_of(chat.slash("/due", "private next 3 days", channel=channel))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("lecture 3", ("lecture 3", None)),
        ("lecture 3 10", ("lecture 3", 10)),
        ("recursion 5", ("recursion", 5)),
        ("CS 10", ("CS 10", None)),
        ("the war of 1812", ("the war of 1812", None)),
        ("7", ("", 7)),
        ("5 questions on week 2", ("week 2", 5)),
        ("", ("", None)),
    ],
)
def test_a_count_is_told_from_a_numbered_topic(typed, meant):
    assert topic_and_count(typed) == meant
