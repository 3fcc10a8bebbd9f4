import pytest
from sqlalchemy import delete

from core.schemas import UNKNOWN_ANSWER
from core.store import tables
from kb.sources import fetching
from tests.helpers import execute, rows
from tests.kb.sources.site import Site, html
from tests.running import settle
from tests.samples import make_pdf

PLANTS = (
    "plants.pdf",
    make_pdf(["# Welcome\nHello.", "# Plants\nThe office plants are watered on Fridays."]),
)
WHEN = "When are the plants watered?"


def labels(chat, message):
    return [button["label"] for button in chat.buttons(message)]


def test_one_status_message_goes_from_pending_to_indexed(chat, channel, own_kb):
    before = len(chat.requests)
    status = chat.upload([PLANTS], chat.admin, channel)
    assert "plants.pdf: indexed (2 passages, 2 pages)" in status
    assert own_kb in status
    assert channel in status
    sent = [str(call.body) for call in chat.requests[before:]]
    stages = [stage for body in sent for stage in (": pending", ": processing", ": indexed") if stage in body]
    assert stages == [": pending", ": processing", ": indexed"]
    assert "page 2" in chat.answer(WHEN, channel=channel)


def test_who_can_ask_is_told_in_the_platforms_own_words(chat, channel):
    told = {
        "slack": ("Anyone in this workspace can", "shared with 1 Discord server."),
        "discord": ("Anyone in this server can", "shared with this bot's Slack workspace."),
    }
    status = chat.kb_text("status", channel=channel)
    assert all(words in status for words in told[chat.platform])


def test_an_empty_knowledge_base_says_how_to_upload(chat, channel, own_kb):
    reply = chat.answer(WHEN, channel=channel)
    assert reply.startswith(UNKNOWN_ANSWER)
    assert "/kb upload" in reply


def test_a_mention_with_files_uploads_only_when_it_says_so_and_is_an_admins(bot, chat, channel, own_kb):
    assert "Only an admin" in chat.answer("upload", channel=channel, files=[PLANTS])
    assert UNKNOWN_ANSWER in chat.answer(WHEN, channel=channel, files=[PLANTS], user=chat.admin)
    status = chat.final_status(
        lambda: chat.ask("please upload", channel=channel, files=[PLANTS], user=chat.admin)
    )
    assert "plants.pdf: indexed" in status


def test_the_message_action_adds_a_members_file(chat, channel, own_kb):
    message = chat.say("Here are my notes", channel=channel, files=[PLANTS])
    assert "plants.pdf: indexed" in chat.final_status(lambda: chat.add_files_of(message, chat.admin))


def test_replacing_keeps_the_old_version_until_the_new_one_works(chat, channel, own_kb):
    chat.upload([PLANTS], chat.admin, channel)
    assert "unchanged" in chat.upload([PLANTS], chat.admin, channel)
    mixed = chat.upload(
        [("plants.pdf", b"%PDF-1.4 broken"), ("bus.md", b"The bus leaves at 8.")], chat.admin, channel
    )
    assert "plants.pdf: error. The file is corrupt" in mixed
    assert "bus.md: indexed" in mixed
    assert "Fridays" in chat.answer(WHEN, channel=channel)
    chat.upload(
        [("plants.pdf", make_pdf(["The office plants are watered on Mondays."]))], chat.admin, channel
    )
    assert "Mondays" in chat.answer(WHEN, channel=channel)


def test_a_download_that_fails_once_is_tried_again_under_the_same_status(chat, channel, own_kb):
    chat.faults.fail("download")
    assert "plants.pdf: indexed" in chat.upload([PLANTS], chat.admin, channel)


def test_the_list_is_paged(chat, channel, own_kb):
    for batch in range(3):
        chat.upload([(f"{batch}-{n}.txt", f"Note {n}.".encode()) for n in range(4)], chat.admin, channel)
    first = chat.kb("list", channel=channel)
    assert ("12 documents" in chat.text_of(first), labels(chat, first)) == (True, ["Next"])
    second = chat.press(first, "Next", chat.member)
    assert "2-3.txt" in chat.text_of(second)
    assert "0-0.txt" not in chat.text_of(second)
    assert labels(chat, second) == ["Previous"]


def test_removing_asks_first(chat, channel, own_kb):
    chat.upload([PLANTS], chat.admin, channel)
    where = {"user": chat.admin, "channel": channel}
    assert "No document matches" in chat.kb_text("remove", name="syllabus.md", **where)
    cancelled = chat.press(chat.kb("remove", name="Plants", **where), "Cancel", chat.admin)
    assert (chat.text_of(cancelled), labels(chat, cancelled)) == ("Nothing was changed.", [])
    assert "plants.pdf" in chat.kb_text("list", **where)
    assert chat.text_of(chat.press(chat.kb("remove", name="plants.pdf", **where), "Remove", chat.admin)) == (
        "Removed plants.pdf."
    )
    log = chat.kb_text("log", **where)
    assert log.index(f"removed plants.pdf from {own_kb}") < log.index(f"uploaded plants.pdf to {own_kb}")
    assert chat.admin in log


def test_a_button_checks_its_user_and_its_channel_when_it_is_pressed(chat, channel, own_kb):
    chat.upload([PLANTS], chat.admin, channel)
    admin = chat.new_admin()
    stale, moved = (
        chat.kb("remove", name="plants.pdf", user=user, channel=channel) for user in (admin, chat.admin)
    )
    chat.demote(admin)
    assert "Only an admin" in chat.text_of(chat.press(stale, "Remove", admin))
    chat.kb("use", name="default", user=chat.admin, channel=channel)
    assert "no longer uses it" in chat.text_of(chat.press(moved, "Remove", chat.admin))
    chat.kb("use", name=own_kb, user=chat.admin, channel=channel)
    assert "plants.pdf" in chat.kb_text("list", channel=channel)


def test_deleting_asks_first_and_the_channel_goes_back_to_the_default(chat, channel, own_kb):
    where = {"user": chat.admin, "channel": channel}
    assert "bot's owner" in chat.kb_text("delete", name="default", **where)
    assert "exists already" in chat.kb_text("create", name=own_kb.upper(), **where)
    assert "Deleted" in chat.text_of(
        chat.press(chat.kb("delete", name=own_kb, **where), "Delete", chat.admin)
    )
    assert "syllabus.md" in chat.kb_text("list", **where)


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("create", {"name": "mine"}),
        ("use", {"name": "default"}),
        ("delete", {"name": "default"}),
        ("remove", {"name": "syllabus.md"}),
        ("add", {"address": "https://example.org"}),
        ("sync", {}),
        ("refusal", {"level": "loose"}),
        ("language", {"setting": "multi"}),
        ("admins", {}),
        ("log", {}),
    ],
)
def test_a_member_can_change_nothing(chat, command, arguments):
    assert "Only an admin" in chat.kb_text(command, **arguments)


def test_an_appointed_admin_can_change_things_but_not_appoint(chat, channel):
    helper = chat.add_user("helper")
    chat.kb("admins", action="add", who=helper, user=chat.admin)
    assert "now answer from" in chat.kb_text("use", name="default", user=helper, channel=channel)
    who_may = {"slack": "workspace's own admins", "discord": "Manage Server"}[chat.platform]
    assert who_may in chat.kb_text("admins", action="add", who=chat.member, user=helper)
    chat.kb("admins", action="remove", who=helper, user=chat.admin)
    assert "Only an admin" in chat.kb_text("use", name="default", user=helper, channel=channel)


def test_stats_status_and_help_are_for_everyone(bot, chat, channel, own_kb):
    chat.upload([PLANTS], chat.admin, channel)
    for question in (WHEN, "Who won the World Cup?"):
        chat.answer(question, channel=channel)
    chat.kb("refusal", level="strict", user=chat.admin, channel=channel)
    settle(bot)
    assert "2 questions: 1 answered (50%), 1 unknown" in chat.kb_text("stats", channel=channel)
    status = chat.kb_text("status", channel=channel)
    assert all(words in status for words in ("1 indexed", "Refusal: strict", "Queue: 0 jobs"))
    assert "/kb remove NAME" in chat.kb_text("help")


def test_an_address_given_in_chat_cannot_reach_a_private_host(bot, chat, channel, own_kb):
    before = len(chat.calls("*robots*"))
    reply = chat.kb_text("add", address=f"{chat.url}/page", user=chat.admin, channel=channel)
    assert "public" in reply
    assert len(chat.calls("*robots*")) == before
    assert rows(bot, tables.sources) == []


def test_add_crawls_a_site_when_asked_to(bot, chat, channel, own_kb, monkeypatch):
    monkeypatch.setattr(fetching, "permitted_addresses", lambda *_: ["127.0.0.1"])
    as_admin = {"user": chat.admin, "channel": channel}
    with Site() as site:
        site.pages |= {"/cs1/": html("Welcome.", "rules"), "/cs1/rules": html("Dogs stay outside.")}
        address = f"{site.url}/cs1/"
        assert "links to 1 more" in chat.kb_text("add", address=address, audience="everyone", **as_admin)
        assert "1 added, 1 unchanged" in chat.kb_text("add", address=address, links="crawl", **as_admin)
    execute(bot, delete(tables.sources))
