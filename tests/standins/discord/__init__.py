"""Discord for one bot: REST, the gateway, interactions and attachment links.

    with DiscordStandIn(message_content=True, shards=1) as discord:
        ...                                     # start the bot with discord.env
        discord.wait_until_connected()
        question = discord.ask("When is the exam?")
        [reply] = discord.wait_for_replies(question)
        assert "Friday" in text_of(reply) and not pings(reply) and not previews(reply)

Messages and channels are dicts in Discord's own shape, copied when returned; ids are strings.
`user` defaults to `member`, `channel` to `general`, `guild` to the first. Only `wait_*` methods block.

Set-up
    env, token, api_url, gateway_url, application_id, bot_user, mention, role_mention
    redirect_library()          a context in which discord.py, in this process, talks to the stand-in
    owner, admin (has Manage Server), member: users who are in every guild; add_user(name, guild=, roles=)
    guild, general, forum; add_guild(name, listed=True) -> Guild(id, general, forum, bot_role, admin_role)
    add_channel(name, guild=, forum=), dm(user), add_role(name, *permissions, guild=), set_roles(user, roles)
    deny(channel, *permissions), allow(channel, *permissions): for the bot, by discord.py's names
    archive(thread, locked=False), delete_channel(channel)
    limit_threads(channel, left)        after that many more threads, a 429 that asks for minutes
    message_content             whether the privileged intent is enabled for the application
    limits (response, token, nonce, attachment: seconds), expire_nonces(), expire_attachments()

What users do (files: see tests.standins.uploads)
    say(text, user=, channel=, thread=, reply_to=, ping_reply=True, files=) -> message
        `thread` is a message: the one a thread hangs from (opened if need be), or any inside it
    ask(text, ...), bot_says(text, ...), forum_post(title, text, forum=, user=, files=) -> first message
    edit(message, text), delete(message), pin(message, pinned=True), tag(post, name)
    unfurl(message), backdate(message, days, edited=False) -> message
    make_private(channel, members)
    command("kb upload", {"file": upload}, user=, channel=) -> Interaction; it must have been synced
    autocomplete("kb remove", {"name": "no"}), the last option being the focused one
    context_menu(name, message, user=), click(message, label_or_custom_id, user=)
    submit(interaction_that_opened_a_modal, {custom_id: text, or a list of values or files})

Interaction (id, token, callback, modal, choices)
    wait_for_callback(interaction) -> the first response's body
    original(interaction), answers(interaction), wait_for_answers(interaction, count=1)
        answers are its messages, without a "thinking" placeholder; expire(interaction) ends its token

Gateway
    wait_until_connected(), connections, identifies, resumes, redeliver(message)
    reconnect(), disconnect(code=4000), invalidate_sessions()
    with away(resumable=True): ...      the bot is offline inside; what it missed is replayed, or lost

What users see
    messages(channel), thread(message), thread_of(message) -> channel, replies(message), reload(message)
    bot_messages(channel=None), ephemerals(user), channel(id), typing (channel ids), reactions(message)
    commands(guild=None), syncs (a guild id or None for each bulk overwrite)
    wait_for_replies(message, count=1), wait_for_bot_messages(channel, count=1), wait_for_commands()
    text_of(message), buttons(message), is_ephemeral(message), previews(message) -> links,
    pings(message) -> {"everyone", "here", user and role ids}

Routes for `.faults` and `.calls` are as in Discord's OpenAPI file, such as
"POST /channels/{channel_id}/messages", and "download". When that file lies beside the repository
(`spec.SPEC_PATH`), every request is checked against it as well.
"""

from tests.standins.discord.rendering import buttons, is_ephemeral, pings, previews, text_of
from tests.standins.discord.standin import DiscordStandIn

__all__ = ["DiscordStandIn", "buttons", "is_ephemeral", "pings", "previews", "text_of"]
