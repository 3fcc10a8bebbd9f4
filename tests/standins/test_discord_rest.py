import io

import discord
import pytest
from discord.http import Route

from tests.needs import shared
from tests.standins.discord import DiscordStandIn, pings, previews, spec, text_of


@pytest.fixture
def server():
    with DiscordStandIn() as server, server.redirect_library():
        yield server


@pytest.fixture
async def client(server):
    async with discord.Client(intents=discord.Intents.none()) as client:
        await client.login(server.token)
        yield client


@pytest.fixture
async def general(server, client):
    return await client.fetch_channel(int(server.general))


async def code_of(request):
    with pytest.raises(discord.HTTPException) as raised:
        await request
    return raised.value.code


async def test_a_wrong_token_fails_to_log_in(server):
    async with discord.Client(intents=discord.Intents.none()) as client:
        with pytest.raises(discord.LoginFailure):
            await client.login("wrong")


async def test_a_message_has_one_thread_which_shares_its_id(server, general):
    question = server.ask("When?")
    message = await general.fetch_message(int(question["id"]))
    thread = await message.create_thread(name="When?")
    reply = await thread.send("Friday", file=discord.File(io.BytesIO(b"\x00\r\n"), "a.bin"))
    assert thread.id == message.id
    assert [text_of(reply) for reply in server.replies(question)] == ["Friday"]
    assert await reply.attachments[0].read() == b"\x00\r\n"
    assert await code_of(message.create_thread(name="Again")) == 160004
    assert await code_of(reply.create_thread(name="Nested")) == 50024
    server.archive(question["id"])
    assert await code_of(reply.edit(content="Monday")) == 50083
    await thread.send("This reopens it")
    assert await general.guild.active_threads() == [thread]
    server.archive(question["id"], locked=True)
    assert await code_of(thread.send("No")) == 160005
    assert server.violations == []


async def test_a_forum_takes_posts_and_no_messages(server, client):
    forum = await client.fetch_channel(int(server.forum))
    thread, first = await forum.create_thread(name="Welcome", content="Hello")
    assert thread.id == first.id
    assert await code_of(client.get_partial_messageable(forum.id).send("Hello")) == 40058


async def test_a_nonce_prevents_a_second_message_until_it_expires(server, general):
    server.faults.rate_limit("POST /channels/{channel_id}/messages", retry_after=0.01)
    first, second = [await general.send("Hello", nonce="job-1") for _ in range(2)]
    server.expire_nonces()
    third = await general.send("Hello", nonce="job-1")
    assert first.id == second.id != third.id
    assert [m.id async for m in general.history()] == [third.id, first.id]
    assert [m.id async for m in general.history(after=first)] == [third.id]


@pytest.mark.parametrize("has_spec", [True, False])
async def test_limits_hold_with_or_without_the_specification(server, general, monkeypatch, has_spec):
    if not has_spec:
        monkeypatch.setattr(spec, "_validator", lambda: None)
    view = discord.ui.View().add_item(discord.ui.Button(label="x" * 81))
    embeds = [discord.Embed(description="x" * 3001)] * 2
    for arguments in (
        {"content": "x" * 2001},
        {"embeds": embeds},
        {"view": view},
        {"content": "x", "nonce": "x" * 26},
    ):
        assert await code_of(general.send(**arguments)) == 50035
    sent = await general.send("x" * 2000)
    assert await code_of(sent.create_thread(name="x" * 101)) == 50035
    assert await code_of(sent.edit(content=" ")) == 50006
    assert len(server.violations) == 6


async def test_requests_are_checked_against_the_specification(server, client):
    shared(spec.SPEC_PATH)
    path = f"/channels/{server.general}/messages"
    assert (
        await code_of(client.http.request(Route("POST", path), json={"content": "x", "tts": "no"})) == 50035
    )
    assert await code_of(client.http.request(Route("GET", path), params={"newest": 1})) == 50035
    assert [violation.detail.split()[0] for violation in server.violations] == ["body.tts:", "newest"]


async def test_missing_permissions_are_refused_without_a_violation(server, general):
    target = general.get_partial_message(int(server.say("Hello")["id"]))
    for permission, code in (
        ("read_message_history", 160002),
        ("send_messages", 50013),
        ("view_channel", 50001),
    ):
        server.deny(server.general, permission)
        assert await code_of(target.reply("Hi")) == code
    assert server.violations == []


async def test_pings_follow_allowed_mentions_and_an_edit_forgets_them(server, general):
    text = f"@everyone <@{server.admin}> {server.role_mention}"
    target = general.get_partial_message(int(server.say("Hello")["id"]))
    quiet = await target.reply(text, allowed_mentions=discord.AllowedMentions.none())
    assert pings(server.messages()[-1]) == set()
    await quiet.edit(content=text)
    assert pings(server.messages()[-1]) == {"everyone", server.admin, server.guild.bot_role, server.member}


async def test_links_are_previewed_unless_bracketed_or_suppressed(server, general):
    for suppress in (False, True):
        await general.send("[a](https://example.com/a) <https://example.com/b>", suppress_embeds=suppress)
    assert [previews(message) for message in server.messages()] == [["https://example.com/a"], []]


async def test_fetching_a_message_again_renews_its_attachment_links(server, general):
    message_id = int(server.say("", files=[("notes.txt", b"Notes")])["id"])
    stale = (await general.fetch_message(message_id)).attachments[0]
    server.expire_attachments()
    with pytest.raises(discord.NotFound):
        await stale.read()
    assert await (await general.fetch_message(message_id)).attachments[0].read() == b"Notes"
