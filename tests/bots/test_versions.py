"""Nothing that was added in chat is lost to what comes after it."""

import pytest

from core.store import knowledge_bases
from core.store.arrivals import Provenance
from tests.running import settle

CELLS = "# Cells\n\nMitochondria make most of a cell's energy. The nucleus holds its genes."
ROME = "# Rome\n\nAugustus became the first emperor in 27 BC, after the battle of Actium."
FERRY = "When does the ferry leave?"


@pytest.fixture
def as_admin(chat, channel, own_kb):
    return {"user": chat.admin, "channel": channel}


def upload(chat, where, *files):
    """The status as a message, and its text."""
    text = chat.upload([(name, content.encode()) for name, content in files], **where)
    return chat.bot_messages(where["channel"])[-1], text


def teach(chat, where, question, answer):
    return chat.save(
        chat.form_from_command("teach", **where), where["user"], question=question, answer=answer
    )


def test_a_namesake_is_kept_and_asked_about_and_a_version_can_be_restored(bot, chat, channel, as_admin):
    upload(chat, as_admin, ("notes.md", CELLS))
    status, text = upload(chat, as_admin, ("notes.md", ROME))
    assert "notes (2).md: indexed" in text
    assert "kept beside notes.md" in text
    assert "Mitochondria" in chat.answer("What makes most of a cell's energy?", channel=channel)
    assert "Only an admin" in chat.tap_text(status, "Keep both")
    chat.tap(status, "Replace notes.md with notes (2).md", chat.admin)
    assert "1 document" in chat.kb_text("list", **as_admin)
    assert "notes.md" in chat.answer("Who was the first emperor?", channel=channel)

    chat.tap(chat.kb("restore", **as_admin), "Restore 1", chat.admin)
    settle(bot)
    assert "Mitochondria" in chat.answer("What makes most of a cell's energy?", channel=channel)
    _, text = upload(chat, as_admin, ("notes.md", CELLS.replace("most", "nearly all")))
    assert "It replaces the version of" in text
    assert "2 earlier versions" in chat.kb_text("restore", **as_admin)


def test_two_files_of_one_name_in_one_upload_are_both_kept(chat, as_admin):
    _, text = upload(chat, as_admin, ("README.md", CELLS), ("README.md", CELLS.replace("most", "some")))
    assert "README.md: indexed" in text
    assert "README (2).md: indexed" in text


def test_dropping_an_unfinished_upload_leaves_the_earlier_version(bot, chat, channel, own_kb, as_admin):
    upload(chat, as_admin, ("notes.md", CELLS))
    with bot.database.read() as connection:
        [kb] = [kb for kb in knowledge_bases.list_all(connection) if kb.name == own_kb]
    bot.ingester.receive(kb.id, "notes.md", ROME.encode(), Provenance())
    asked = chat.kb("remove", name="notes.md", **as_admin)
    assert "earlier version stays" in chat.tap_text(asked, "Drop the upload", chat.admin)
    assert "Mitochondria" in chat.answer("What makes most of a cell's energy?", channel=channel)


def test_removing_the_earlier_version_leaves_its_unfinished_upload(bot, chat, own_kb, as_admin):
    upload(chat, as_admin, ("notes.md", CELLS))
    with bot.database.read() as connection:
        [kb] = [kb for kb in knowledge_bases.list_all(connection) if kb.name == own_kb]
    waiting = bot.ingester.receive(kb.id, "notes.md", ROME.encode())
    chat.tap(chat.kb("remove", name="notes.md", **as_admin), "Remove the earlier version", chat.admin)
    assert bot.ingester.ingest(waiting).document.status == "indexed"


def test_what_was_left_out_of_a_file_is_in_the_status_and_in_the_list(chat, as_admin):
    _, text = upload(chat, as_admin, ("times.md", "The ferry leaves at ~~noon~~ one."))
    assert "Left out: 1 struck-out" in text
    assert "Left out: 1 struck-out" in chat.kb_text("list", channel=as_admin["channel"])


def test_teaching_a_question_again_says_what_it_replaced_and_can_be_undone(bot, chat, channel, as_admin):
    teach(chat, as_admin, FERRY, "At noon.")
    told = teach(chat, as_admin, FERRY.lower(), "At one.")
    assert f"It replaces the answer by admin to “{FERRY}”: “At noon.”" in chat.text_of(told)
    chat.tap(told, "Restore the earlier answer", chat.admin)
    settle(bot)
    assert "At noon." in chat.answer(FERRY, channel=channel)

    teach(chat, as_admin, "Where is the pier?", "Behind the inn.")
    form = chat.form_from_button(chat.kb("answers", **as_admin), "Edit 2", chat.admin)
    typed = {"question": FERRY, "answer": "At two.", "author": "", "url": ""}
    reason, form = chat.turned_down(form, chat.admin, **typed)
    assert "Answer 1 is for that question already" in reason
    saved = chat.save(form, chat.admin, **typed | {"question": "Where is the pier?"})
    assert "Answer by an admin (2)" in chat.text_of(saved)


def test_a_dismissal_is_undone_and_a_voted_down_answer_is_corrected_from_the_gaps(
    bot, chat, channel, as_admin
):
    teach(chat, as_admin, FERRY, "The ferry leaves at noon.")
    _, reply = chat.answered("What time does the ferry leave?", channel=channel)
    assert "noon" in chat.text_of(reply)
    chat.tap(reply, "Not helpful")
    emptied = chat.tap(chat.kb("gaps", **as_admin), "Dismiss 1", chat.admin)
    report = chat.tap(emptied, "Undo the dismissal", chat.admin)
    chat.save(chat.form_from_button(report, "Teach 1", chat.admin), chat.admin, answer="It leaves at one.")
    assert "1 taught answer," in chat.kb_text("answers", **as_admin)
    assert "at one" in chat.answer(FERRY, channel=channel)
    chat.tap(chat.kb("restore", **as_admin), "Restore 1", chat.admin)
    settle(bot)
    assert "2 taught answers," in chat.kb_text("answers", **as_admin)
