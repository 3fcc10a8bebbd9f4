import asyncio
import contextlib

import discord
import pytest
from discord import app_commands

from tests.standins.discord import DiscordStandIn, is_ephemeral, text_of


class Bot(discord.AutoShardedClient):
    def __init__(self, **intents):
        intents = discord.Intents(**{"guilds": True, "messages": True, "message_content": True, **intents})
        super().__init__(intents=intents, guild_ready_timeout=0.01)
        self.tree = app_commands.CommandTree(self)
        self.heard = asyncio.Queue()
        self.interactions = asyncio.Queue()

    async def before_identify_hook(self, shard_id, *, initial=False):
        """Skips the five seconds that discord.py waits between identifications."""

    async def on_message(self, message):
        await self.heard.put(message)

    async def on_interaction(self, interaction):
        await self.interactions.put(interaction)


class Feedback(discord.ui.Modal, title="Feedback"):
    reason = discord.ui.Label(text="Why?", component=discord.ui.TextInput(custom_id="reason"))

    async def on_submit(self, interaction):
        await interaction.response.edit_message(content=self.reason.component.value, view=None)


class Rating(discord.ui.View):
    @discord.ui.button(label="Wrong")
    async def wrong(self, interaction, button):
        await interaction.response.send_modal(Feedback())


def add_commands(tree):
    group = app_commands.Group(name="kb", description="Knowledge")
    tree.add_command(group)

    @group.command(description="Upload")
    async def upload(interaction, file: discord.Attachment, to: discord.TextChannel, by: discord.Member):
        await interaction.response.defer(ephemeral=True)
        text = f"{(await file.read()).decode()} {to.name} {by.name} {interaction.permissions.manage_guild}"
        await interaction.followup.send(text, ephemeral=False)

    @tree.command(description="The test answers this one itself")
    async def manual(interaction, name: str = ""):
        pass

    @manual.autocomplete("name")
    async def complete(interaction, current):
        return [app_commands.Choice(name=f"{current}tes.pdf", value="1")]

    @tree.context_menu(name="Ask about this")
    async def ask_about(interaction, message: discord.Message):
        await interaction.response.send_message(message.content, view=Rating(timeout=None))


@contextlib.asynccontextmanager
async def running(server, **intents):
    async with Bot(**intents) as bot:
        await bot.login(server.token)
        connection = asyncio.create_task(bot.connect())
        await asyncio.wait_for(bot.wait_until_ready(), 10)
        yield bot
    await connection


async def next_of(queue):
    return await asyncio.wait_for(queue.get(), 10)


@pytest.fixture
def server():
    with DiscordStandIn() as server, server.redirect_library():
        yield server


@pytest.fixture
async def bot(server):
    async with running(server) as bot:
        add_commands(bot.tree)
        await bot.tree.sync()
        yield bot


async def test_the_library_sees_mentions_threads_and_permissions(server, bot):
    server.deny(server.general, "create_public_threads")
    question = server.say(f"{server.role_mention} When?")
    server.say("Well?", thread=question)
    server.forum_post("Help", "How?")
    server.say("Psst", channel=server.dm())
    server.ask("Why?", reply_to=question)
    first, in_thread, post, direct, reply = [await next_of(bot.heard) for _ in range(5)]
    assert (first.role_mentions, first.mentions) == ([first.guild.self_role], [])
    assert not first.channel.permissions_for(first.guild.me).create_public_threads
    assert in_thread.channel.id == first.id
    assert isinstance(post.channel.parent, discord.ForumChannel)
    assert direct.guild is None
    assert reply.reference.resolved.content == first.content


async def test_events_honour_intents(server):
    server.message_content = False
    async with running(server, message_content=False, dm_messages=False) as bot:
        server.say("Unheard", channel=server.dm())
        hidden = server.say("Hidden", files=[("a.txt", b"")])
        server.ask("Shown")
        heard = [await next_of(bot.heard) for _ in range(2)]
        assert [(m.content, m.attachments) for m in heard] == [("", []), (f"{server.mention} Shown", [])]
        assert (await heard[0].channel.fetch_message(int(hidden["id"]))).content == ""
        assert not bot.application_flags.gateway_message_content_limited


async def test_the_gateway_closes_on_a_disabled_intent_or_a_wrong_token(server):
    server.message_content = False
    async with Bot() as bot:
        with pytest.raises(discord.PrivilegedIntentsRequired):
            await bot.start(server.token)
    async with discord.Client(intents=discord.Intents.none()) as client:
        await client.login(server.token)
        server.token = "reset"
        with pytest.raises(discord.ConnectionClosed, match="4004"):
            await client.connect()


async def test_a_resume_replays_missed_events_and_a_new_session_loses_them(server, bot):
    with server.away():
        server.say("Replayed")
    assert (await next_of(bot.heard)).content == "Replayed"
    with server.away(resumable=False):
        server.say("Lost")
    await asyncio.to_thread(server.wait_until_connected)
    server.disconnect(4000)
    server.say("Heard")
    assert (await next_of(bot.heard)).content == "Heard"
    assert (len(server.identifies), server.resumes) == (2, 2)


async def test_each_shard_gets_its_own_guilds(server):
    server.shards = 2
    second = server.add_guild("Second")
    async with running(server) as bot:
        server.say("Hello", channel=second.general)
        assert (await next_of(bot.heard)).guild.shard_id == 1
        assert len(bot.guilds) == server.connections == 2


async def test_a_deferral_fixes_who_sees_the_answer(server, bot):
    options = {"file": ("a.txt", b"Notes"), "to": server.general, "by": server.member}
    interaction = server.command("kb upload", options, user=server.admin)
    [answer] = await asyncio.to_thread(server.wait_for_answers, interaction)
    assert (text_of(answer), is_ephemeral(answer)) == ("Notes general member True", True)
    assert (server.ephemerals(server.admin), server.messages()) == ([answer], [])
    assert len(await bot.tree.fetch_commands()) == 3
    assert (server.syncs, server.violations) == ([None], [])


async def test_autocomplete_context_menu_button_and_modal(server, bot):
    completion = server.autocomplete("manual", {"name": "no"})
    await asyncio.to_thread(server.wait_for_callback, completion)
    assert completion.choices == [{"name": "notes.pdf", "value": "1"}]
    menu = server.context_menu("Ask about this", server.say("Quoted"))
    [answer] = await asyncio.to_thread(server.wait_for_answers, menu)
    # The library listens to a view or modal only once its own request has returned.
    await asyncio.to_thread(server.wait_until, lambda: bot._connection._view_store._views)
    click = server.click(answer, "Wrong")
    await asyncio.to_thread(server.wait_until, lambda: bot._connection._view_store._modals)
    await asyncio.to_thread(server.wait_for_callback, server.submit(click, {"reason": "Too old"}))
    assert (text_of(answer), text_of(server.reload(answer))) == ("Quoted", "Too old")
    assert server.violations == []


async def test_late_repeated_and_expired_responses_are_violations(server, bot):
    sent = server.command("manual")
    interaction = await next_of(bot.interactions)
    await interaction.response.defer()
    webhook = discord.Webhook.partial(bot.application_id, sent.token, client=bot)
    await webhook.edit_message("@original", content="Done")
    assert (await interaction.original_response()).content == "Done"
    with pytest.raises(discord.HTTPException, match="40060"):
        await discord.InteractionResponse(interaction).defer()
    server.expire(sent)
    with pytest.raises(discord.HTTPException, match="50027"):
        await interaction.delete_original_response()
    server.limits.response = 0
    server.command("manual")
    with pytest.raises(discord.NotFound, match="10062"):
        await (await next_of(bot.interactions)).response.defer()
    assert [violation.error for violation in server.violations] == ["40060", "50027", "10062"]
