from core.schemas import UNKNOWN_ANSWER
from tests.chats import CHATS
from tests.running import serving
from tests.samples import make_pdf

HANDBOOK = (
    "handbook.pdf",
    make_pdf(
        [
            "# Welcome\nGlad to have you.",
            "# Parking\nThe parking permit costs 40 euros. It is valid for a year.",
        ]
    ),
)
PRICE = "How much does the parking permit cost?"


def assert_out_of_reach(chat, channel):
    """By every route that a member has."""
    seen = [
        chat.answer(PRICE, channel=channel),
        chat.ask_privately(PRICE, channel=channel),
        chat.ask_about(chat.say(PRICE, channel=channel), ""),
        chat.kb_text("list", channel=channel),
        chat.kb_text("remove", name="handbook", user=chat.admin, channel=channel),
    ]
    assert not [text for text in seen if "40 euros" in text or "handbook.pdf" in text]
    assert all(UNKNOWN_ANSWER in text for text in seen[:2])


def test_an_admin_runs_the_bot_from_chat(env, chat):
    other = CHATS["discord" if chat.platform == "slack" else "slack"]
    with other() as other_workspace:
        with serving(env, chat, other_workspace):
            channel = chat.add_channel("staff")
            as_admin = {"user": chat.admin, "channel": channel}
            assert "Created staff" in chat.kb_text("create", name="Staff", **as_admin)
            assert "now answer from staff" in chat.kb_text("use", name="staff", **as_admin)
            assert "handbook.pdf: indexed (2 passages, 2 pages)" in chat.upload([HANDBOOK], **as_admin)

            question = chat.ask(PRICE, channel=channel)
            assert "40 euros" in chat.reply_to(question)
            assert "handbook.pdf › Parking, page 2" in chat.reply_to(question)
            chat.say("How long is it valid?", thread=question)
            assert "valid for a year" in chat.reply_to(question, 2)

            assert "Only an admin" in chat.refused_upload(
                ("mine.md", b"Parking is free."), chat.member, channel
            )

            assert_out_of_reach(chat, chat.general)
            assert_out_of_reach(other_workspace, other_workspace.general)
            for command in ("use", "delete"):
                refusal = other_workspace.kb_text(command, name="staff", user=other_workspace.admin)
                assert "no knowledge base named" in refusal

            chat.press(chat.kb("remove", name="handbook.pdf", **as_admin), "Remove", chat.admin)
            assert chat.answer(PRICE, channel=channel).startswith(UNKNOWN_ANSWER)
            chat.say(PRICE, thread=question)
            assert chat.reply_to(question, 3).startswith(UNKNOWN_ANSWER)
        assert other_workspace.violations == []


def test_servers_of_a_public_bot_each_start_with_their_own_empty_knowledge_base(env, course, discord):
    first, second = (discord.add_guild(name, listed=False) for name in ("first", "second"))
    with serving(env | {"FOOTNOTE_DISCORD_PUBLIC": "true"}, discord):
        assert "no documents yet" in discord.answer("Who invented merge sort?", channel=first.general)
        discord.upload([HANDBOOK], discord.admin, first.general)
        assert "40 euros" in discord.answer(PRICE, channel=first.general)
        assert_out_of_reach(discord, second.general)
        assert_out_of_reach(discord, discord.general)


def test_the_operator_can_make_the_default_read_only(env, course, discord):
    with serving(env | {"FOOTNOTE_READ_ONLY_WORKSPACES": discord.env["DISCORD_GUILD_IDS"]}, discord):
        assert "read-only" in discord.refused_upload(HANDBOOK, discord.admin, discord.general)
        assert "read-only" in discord.kb_text("remove", name="syllabus.md", user=discord.admin)
        assert "1945" in discord.answer("Who invented merge sort?")
