"""Slack and Discord behind one face, so that a story is written once and played on both."""

import re
from contextlib import ExitStack

from bots.commands.slash import SLASHES
from bots.slack.manifest import EVENTS, SCOPES
from tests.controls import DiscordControls, SlackControls
from tests.standins import discord, slack

PATIENCE = 60
# On a busy machine the real three seconds would fail tests at random. The stand-ins' own tests keep them.
DEADLINE = 20
# How the messages begin that only say a reply is coming.
INTERIM = ("Got it.", "Reading ")


class Chat(ExitStack):
    """What both stand-ins spell alike, such as `say`, `ask` and `admin`, is passed through."""

    def __getattr__(self, name):
        return getattr(self.service, name)

    def reply_to(self, message, number=1):
        """The text of the bot's nth message in the thread."""
        return self.text_of(self.service.wait_for_replies(message, number, timeout=PATIENCE)[number - 1])

    def answer(self, text, **where):
        """Mention the bot, and return the text of what it says next, wherever it says it."""
        return self.next_words(lambda: self.service.ask(text, **where))

    def count_posts(self):
        return self.service.look(lambda: len(self.service.bot_messages()))

    def posts_after(self, count):
        return self.service.look(lambda: self.service.bot_messages()[count:])

    def next_words(self, act):
        before = self.count_posts()
        act()
        return self.text_of(self.until(lambda: self.posts_after(before), "a message")[0])

    def until(self, predicate, what):
        return self.service.wait_until(predicate, PATIENCE, what)

    def final_status(self, act):
        """The one message that an upload ends with."""
        before = self.count_posts()
        act()

        def finished():
            posted = self.posts_after(before)
            texts = [self.text_of(message) for message in posted]
            return (
                posted
                and not any(not text or "pending…" in text or "processing…" in text for text in texts)
                and posted
            )

        [status] = self.until(finished, "the upload's last status")
        return self.text_of(status)

    def answered(self, text, **where):
        """Mention the bot, and return the question and the bot's reply as messages."""
        question = self.service.ask(text, **where)
        return question, self.service.wait_for_replies(question, timeout=PATIENCE)[0]

    def labels(self, message):
        return [button["label"] for button in self.buttons(message)]

    def tap_text(self, message, label, user=None):
        return self.text_of(self.tap(message, label, user))

    def next_private(self, user, act, saying=""):
        """The next message for the user alone that holds these words, whether it is new or was edited."""
        user = user or self.service.member
        before = self.service.ephemerals(user)
        act()

        def shown():
            new = self.service.look(lambda: [m for m in self.service.ephemerals(user) if m not in before])
            texts = [(m, self.text_of(m)) for m in new]
            return [m for m, text in texts if text and saying in text and not text.startswith(INTERIM)]

        return self.until(shown, f"a private reply with {saying!r}")[0]

    def tap(self, message, label, user=None, saying=""):
        """Press a button, and return what the presser is shown."""
        return self.next_private(user, lambda: self.service.click(message, label, user=user), saying)

    def save(self, form, user, **typed):
        """Submit a dialog, and return what the user is told once it is saved."""
        return self.next_private(user, lambda: self.service.submit(form, typed), "Saved")

    def kb_text(self, command, **details):
        return self.text_of(self.kb(command, **details))


class SlackChat(SlackControls, Chat):
    platform = "slack"
    text_of, buttons, pings, previews = map(
        staticmethod, (slack.text_of, slack.buttons, slack.pings, slack.previews)
    )
    post_route = "chat.postMessage"

    def __init__(self, **options):
        super().__init__()
        defaults = {"scopes": set(SCOPES), "subscriptions": set(EVENTS), "ack": DEADLINE, "trigger": DEADLINE}
        self.service = self.enter_context(slack.SlackStandIn(**defaults | options))

    def ready(self):
        self.service.wait_until_connected(timeout=PATIENCE)

    def person(self, user):
        return f"<@{user}>"

    def private_words(self, user, act):
        """The message that the user alone is shown next, apart from an acknowledgement."""
        user = user or self.service.member
        before = len(self.service.ephemerals(user))
        act()

        def shown():
            new = self.service.look(lambda: self.service.ephemerals(user)[before:])
            return [m for m in new if not self.text_of(m).startswith(INTERIM)]

        return self.until(shown, "a private reply")[0]

    def slash(self, name, text, user=None, channel=None):
        return self.private_words(user, lambda: self.service.command(name, text, user=user, channel=channel))

    def private_answer(self, text, **where):
        return self.slash("/ask", f"private {text}", **where)

    def new_group(self, users):
        return self.service.add_usergroup(users)

    def kb(self, command, user=None, channel=None, **arguments):
        if "who" in arguments:
            who = arguments["who"]
            arguments["who"] = f"<!subteam^{who}>" if who.startswith("S") else self.person(who)
        return self.slash("/kb", " ".join([command, *arguments.values()]), user, channel)

    def define(self, term, **where):
        return self.text_of(self.slash("/define", term, **where))

    def ask_privately(self, text, **where):
        return self.text_of(self.private_answer(text, **where))

    def ask_publicly(self, text, channel):
        """Returns the message that starts the thread."""
        self.service.command("/ask", text, channel=channel)
        return self.service.wait_for_bot_messages(channel, timeout=PATIENCE)[0]

    def ask_about(self, message, question):
        self.service.shortcut("ask_about", message)
        view = self.service.wait_for_modal(self.service.member)
        return self.text_of(
            self.private_words(None, lambda: self.service.submit(view, {"question": question}))
        )

    def ask_about_files(self, message):
        return self.text_of(self.private_words(None, lambda: self.service.shortcut("ask_about", message)))

    def press(self, message, label, user):
        """Returns what the message turns into."""
        self.service.click(message, label, user=user)
        return next(m for m in self.service.ephemerals(user) if m["ts"] == message["ts"])

    def upload(self, files, user, channel, audience=""):
        self.service.command("/kb", f"upload {audience}", user=user, channel=channel)
        view = self.service.modals(user)[-1]
        return self.final_status(lambda: self.service.submit(view, {}, files=files))

    def refused_upload(self, file, user, channel):
        return self.kb_text("upload", user=user, channel=channel)

    def add_files_of(self, message, user):
        self.service.shortcut("add_to_kb", message, user=user)

    def all_said(self, message):
        """Everything that the bot has written in the message's thread."""
        return "\n".join(map(self.text_of, self.service.replies(message)))

    def study(self, name, text="", count=None, *, user=None, channel=None):
        self.service.command(f"/{name}", f"{text} {count or ''}", user=user, channel=channel)

    def files_sent(self, user):
        """The name and the content of each file that only this user was given."""
        sent = [file for m in self.service.bot_messages(self.service.dm(user)) for file in m.get("files", [])]
        return [(file["name"], self.service._workspace.files[file["id"]][1]) for file in sent]

    def demote(self, user):
        self.service.update_user(user, is_admin=False)

    def new_admin(self):
        return self.service.add_user("another-admin", admin=True)

    def has_taken_in(self):
        self.service.wait_for_acks(timeout=PATIENCE)


class DiscordChat(DiscordControls, Chat):
    platform = "discord"
    buttons, pings, previews = map(staticmethod, (discord.buttons, discord.pings, discord.previews))
    post_route = "POST /channels/{channel_id}/messages"

    def __init__(self, **options):
        super().__init__()
        self.service = self.enter_context(discord.DiscordStandIn(**{"response": DEADLINE} | options))

    def ready(self):
        self.service.wait_until_connected(timeout=PATIENCE)
        self.service.wait_for_commands()

    def person(self, user):
        return f"<@{user}>"

    def text_of(self, message):
        """As it is shown: without the marks for bold and code, and without escapes."""
        return re.sub(r"\\(.)|\*\*|`", lambda match: match[1] or "", discord.text_of(message))

    def private_reply(self, interaction):
        message = self.service.wait_for_answers(interaction, timeout=PATIENCE)[0]
        assert discord.is_ephemeral(message)
        return message

    def kb(self, command, user=None, channel=None, **arguments):
        interaction = self.service.command(f"kb {command}", arguments, user=user, channel=channel)

        def reply():
            message = self.private_reply(interaction)
            return None if self.text_of(message).startswith(INTERIM) else message

        return self.until(reply, "the reply that replaces an acknowledgement")

    def define(self, term, **where):
        return self.text_of(self.private_reply(self.service.command("define", {"term": term}, **where)))

    def ask_privately(self, text, **where):
        return self.text_of(self.private_answer(text, **where))

    def private_answer(self, text, **where):
        return self.private_reply(self.service.command("ask", {"question": text, "private": True}, **where))

    def new_group(self, users):
        role = self.service.add_role("tutors")
        for user in users:
            self.service.set_roles(user, [role])
        return role

    def ask_publicly(self, text, channel):
        interaction = self.service.command("ask", {"question": text}, channel=channel)
        [opening] = self.service.wait_for_answers(interaction, timeout=PATIENCE)
        self.until(lambda: self.service.thread_of(opening), "the thread")
        return opening

    def ask_about(self, message, question):
        opened = self.service.context_menu("Ask about this", message)
        self.service.wait_for_callback(opened)
        return self.text_of(self.private_reply(self.service.submit(opened, {"question": question})))

    def ask_about_files(self, message):
        return self.text_of(self.private_reply(self.service.context_menu("Ask about this", message)))

    def press(self, message, label, user):
        self.service.wait_for_callback(self.service.click(message, label, user=user))
        return next(m for m in self.service.ephemerals(user) if m["id"] == message["id"])

    def upload(self, files, user, channel, audience=""):
        options = {f"file{number if number > 1 else ''}": file for number, file in enumerate(files, 1)}
        options |= {"audience": audience} if audience else {}
        return self.final_status(
            lambda: self.service.command("kb upload", options, user=user, channel=channel)
        )

    def refused_upload(self, file, user, channel):
        return self.kb_text("upload", file=file, user=user, channel=channel)

    def add_files_of(self, message, user):
        self.service.context_menu("Add to knowledge base", message, user=user)

    def all_said(self, message):
        """Everything that the bot has written in the message's thread, and the thread's name."""
        return "\n".join(
            [self.service.thread_of(message)["name"], *map(self.text_of, self.service.replies(message))]
        )

    def study(self, name, text="", count=None, *, user=None, channel=None):
        options = {SLASHES[name].option: text, "count": count}
        self.service.command(
            name, {key: value for key, value in options.items() if value}, user=user, channel=channel
        )

    def files_sent(self, user):
        """The name and the content of each file that only this user was given."""
        uploads = self.service._world.attachments._uploads
        return [uploads[each][:2] for m in self.service.ephemerals(user) for each in m["attachments"]]

    def demote(self, user):
        self.service.set_roles(user, [])

    def new_admin(self):
        return self.service.add_user(
            "another-admin", roles=[self.service.add_role("managers", "manage_guild")]
        )

    def has_taken_in(self):
        """Discord has no acknowledgements, so a greeting sent last stands in for one."""
        self.answer("hello", channel=self.service.add_channel("greetings"))


CHATS = {"slack": SlackChat, "discord": DiscordChat}
