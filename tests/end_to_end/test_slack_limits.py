"""Under Slack's limits on calls in a minute. Each test has a workspace of its own, with whole minutes."""

import math

import pytest

from core.store import tables
from tests.chats import PATIENCE, SlackChat
from tests.helpers import rows
from tests.running import serving, settle

MERGE_SORT = "Who invented merge sort?"
SHARED = "shared with another company"


@pytest.fixture
def slack(env, course, monkeypatch):
    # Left there by another app, they make Bolt look for installations of its own.
    monkeypatch.setenv("SLACK_CLIENT_ID", "1.2")
    monkeypatch.setenv("SLACK_CLIENT_SECRET", "another-apps-secret")
    with SlackChat(metered=True) as chat, serving(env | {"FOOTNOTE_USER_RATE": "1000"}, chat):
        yield chat
        assert chat.violations == []


def rush(slack, command="list", count=25, **where):
    for _ in range(count):
        slack.kb(command, **where)


def refused_calls(slack):
    return [call.route for call in slack.requests if call.status == 429]


def test_a_burst_of_commands_and_presses_in_one_channel_all_work(slack, course):
    slack.kb("admins add", who=slack.add_usergroup([slack.add_user("tutor")]), user=slack.admin)
    _, reply = slack.answered(MERGE_SORT)
    acts = [
        lambda user: slack.command("/kb", "answers", user=user, wait=False),
        lambda user: slack.command("/ask", f"private {MERGE_SORT}", user=user, wait=False),
        lambda user: slack.click(reply, slack.labels(reply)[0], user=user, wait=False),
        lambda user: slack.command("/kb", "list", user=user, wait=False),
    ]
    users = [slack.add_user(f"student-{number}") for number in range(100)]
    for number, user in enumerate(users):
        acts[number % len(acts)](user)
    settle(course, slack)
    told = [slack.text_of(slack.ephemerals(user)[-1]) for user in users]
    assert [text for text in told if text.startswith(("⚠️", "Got it."))] == []
    assert refused_calls(slack) == []
    assert "Only an admin" not in slack.kb_text("auto", setting="on", user=slack.admin)


def test_a_large_quiz_leaves_room_for_the_check_of_an_admin(slack, course):
    slack.study("quiz", count=1)
    [item] = slack.until(lambda: [m for m in slack.bot_messages() if "A" in slack.labels(m)], "a question")
    users = [slack.add_user(f"student-{number}") for number in range(120)]
    for user in users:
        slack.click(item, "A", user=user, wait=False)
    slack.has_taken_in()
    assert all(" of 1 right" in slack.text_of(slack.ephemerals(user)[0]) for user in users)
    assert "⚠️" not in slack.kb_text("auto", setting="on", user=slack.admin)


def test_even_in_a_rush_an_admin_is_checked_at_the_moment_of_a_change(slack):
    admin, tutor = slack.new_admin(), slack.add_user("tutor")
    slack.kb("admins add", who=(group := slack.add_usergroup([tutor])), user=admin)
    rush(slack, "answers", 45)

    def change(user):
        return slack.kb_text("auto", setting="on", user=user)

    for user, method in ((admin, "users.info"), (tutor, "usergroups.users.list")):
        assert "⚠️" not in change(user)
        slack.faults.rate_limit(method, times=math.inf, retry_after=30)
        assert "I can't check" in (refusal := change(user)) and "30 seconds" in refusal
        slack.faults.clear()
    with slack.unheard():
        slack.demote(admin)
        slack.set_usergroup(group, [])
    assert "Only an admin" in change(admin) and "Only an admin" in change(tutor)
    slack.set_usergroup(group, [tutor])
    assert "⚠️" not in change(tutor)


def test_what_is_remembered_of_a_channel_gives_no_knowledge_base_to_another_company(slack):
    quiet, busy, invited, closed = map(slack.add_channel, ("quiet", "busy", "invited", "closed"))
    slack.kb("list", channel=quiet)
    with slack.unheard():
        slack.update_channel(quiet, is_ext_shared=True)
    assert SHARED in slack.ask_privately(MERGE_SORT, channel=quiet)

    rush(slack, channel=busy)
    slack.update_channel(busy, is_ext_shared=True)
    assert SHARED in slack.ask_privately(MERGE_SORT, channel=busy)

    slack.update_channel(invited, is_pending_ext_shared=True)
    slack.kb("list", channel=invited)
    with slack.unheard():
        slack.update_channel(invited, is_ext_shared=True, is_pending_ext_shared=False)
    assert SHARED in slack.ask_privately(MERGE_SORT, channel=invited)

    slack.kb("list", channel=closed)
    with slack.unheard():
        slack.make_private(closed, [slack.admin])
    assert "this channel only" in str(slack.form_from_command("upload", slack.admin, closed))


def test_a_look_up_that_slack_turns_down_is_survived_or_explained(slack):
    slack.faults.rate_limit("conversations.info", retry_after=1)
    assert "documents" in slack.kb_text("list")
    slack.faults.rate_limit("conversations.info", times=math.inf, retry_after=30)
    assert "documents" in slack.kb_text("list")
    assert "I can't check" in slack.kb_text("list", channel=slack.shared)


def test_a_reaction_shows_that_a_reply_is_coming_and_goes_however_that_ends(slack, course):
    with slack.faults.hold("reactions.add", after=True) as hold:
        question = slack.ask(MERGE_SORT, user=slack.owner)
        hold.wait_until_reached()
        slack.wait_for_acks(question)
        assert [job.state for job in rows(course, tables.jobs)] == ["queued"]
        assert slack.reactions(question) == ["eyes"]
        slack.update_channel(slack.general, is_archived=True)
    [reply] = slack.wait_for_bot_messages(slack.dm(slack.owner), timeout=PATIENCE)
    assert "1945" in slack.text_of(reply) and "can't post" in slack.text_of(reply)
    slack.until(lambda: not slack.reactions(question), "the reaction to go")

    slack.faults.rate_limit("reactions.remove", retry_after=1)
    question = slack.say(MERGE_SORT, channel=slack.dm())
    slack.until(lambda: refused_calls(slack) and not slack.reactions(question), "the reaction to go later")

    questions = [slack.say(MERGE_SORT, channel=slack.dm()) for _ in range(30)]
    settle(course, slack)
    assert not any(map(slack.reactions, questions))
    assert refused_calls(slack) == ["reactions.remove"]
