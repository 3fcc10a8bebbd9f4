"""The half of the stand-in's API in which tests play users: what they do, and what they see."""

import math
from datetime import UTC, datetime, timedelta

from tests.standins.discord import interactions, messages
from tests.standins.discord.rendering import LOADING, is_ephemeral
from tests.standins.discord.world import FORUM, THREAD
from tests.standins.server import snapshot
from tests.standins.waiting import DEFAULT_TIMEOUT


class UserSide:
    # What users do

    @snapshot
    def say(self, text, *, user=None, channel=None, thread=None, reply_to=None, ping_reply=True, files=()):
        if thread:
            place = self._thread_of(thread) or self._world.add_thread(
                self._place(thread["channel_id"]), "Thread", user or self.member, thread["id"]
            )
        else:
            place = self._place(reply_to["channel_id"] if reply_to else channel)
        assert place["type"] != FORUM, "A forum takes only posts: use forum_post()"
        fields = messages.reply_fields(reply_to) if reply_to else {}
        body = {"content": text, "files": files}
        message = messages.draft(self._world, place, self._actor(user, place), body, **fields)
        return messages.publish(self._world, message, messages.ALL_MENTIONS | {"replied_user": ping_reply})

    def ask(self, text, **where):
        return self.say(f"{self.mention} {text}".strip(), **where)

    def bot_says(self, text, **where):
        return self.say(text, user=self.other_bot, **where)

    @snapshot
    def forum_post(self, title, text, *, forum=None, user=None, files=()):
        parent = self._place(forum or self.forum)
        thread = self._world.add_thread(parent, title, author := self._actor(user, parent))
        message = messages.draft(
            self._world, thread, author, {"content": text, "files": files}, id=thread["id"]
        )
        return messages.publish(self._world, message, messages.ALL_MENTIONS)

    @snapshot
    def edit(self, message, text):
        return messages.edit(self._world, self._stored(message), {"content": text}, messages.ALL_MENTIONS)

    @snapshot
    def unfurl(self, message):
        """A link's preview arrives as an update that leaves `edited_timestamp` as it was."""
        self._stored(message)["embeds"] = [{"type": "link", "url": "https://example.org/"}]
        messages.announce(self._world, "MESSAGE_UPDATE", self._stored(message))

    @snapshot
    def backdate(self, message, days, edited=False):
        """Move it into the past, without any event. Its id, which holds its time, changes."""
        stored, then = self._world.messages.pop(messages.key_of(message)), datetime.now(UTC) - timedelta(days)
        stored |= {"id": str(int(stored["id"]) - (days * 86_400_000 << 22)), "timestamp": then.isoformat()}
        stored["edited_timestamp"] = then.isoformat() if edited else None
        self._world.messages[messages.key_of(stored)] = stored
        return stored

    @snapshot
    def delete(self, message):
        messages.delete(self._world, self._stored(message))

    @snapshot
    def pin(self, message, pinned=True):
        messages.set_pinned(self._world, self._stored(message), pinned)

    @snapshot
    def tag(self, post, name):
        """The forum gets the tag too, if it lacks it."""
        thread = self._thread_of(post)
        tags = self._place(thread["parent_id"]).setdefault("available_tags", [])
        if not any(tag["name"] == name for tag in tags):
            new = {"id": self._world.new_id(), "name": name, "moderated": False}
            tags.append(new | {"emoji_id": None, "emoji_name": None})
        thread["applied_tags"] = [tag["id"] for tag in tags if tag["name"] == name]
        self._world.update_thread(thread)

    def command(self, path, options=None, *, user=None, channel=None):
        with self.lock:
            place = self._place(channel)
            return interactions.command(self._world, path, options or {}, self._actor(user, place), place)

    def autocomplete(self, path, options, *, user=None, channel=None):
        with self.lock:
            place = self._place(channel)
            actor = self._actor(user, place)
            return interactions.command(self._world, path, options, actor, place, is_autocomplete=True)

    def context_menu(self, name, message, *, user=None):
        with self.lock:
            actor = self._actor(user, self._place(message["channel_id"]))
            return interactions.context_menu(self._world, name, self._stored(message), actor)

    def click(self, message, which, *, user=None):
        with self.lock:
            viewer = message["recipient"] if is_ephemeral(message) else None
            actor = self._actor(user or viewer, self._place(message["channel_id"]))
            return interactions.click(self._world, self._stored(message), which, actor)

    def submit(self, opener, values=None):
        with self.lock:
            return interactions.submission(self._world, opener, values or {})

    def expire(self, interaction):
        interaction.created_at = -math.inf

    # What users see

    @snapshot
    def reload(self, message):
        """The message as it is now, or None once deleted."""
        return self._world.messages.get(messages.key_of(message))

    @snapshot
    def channel(self, channel):
        return self._place(channel)

    @snapshot
    def messages(self, channel=None):
        return messages.in_channel(self._world, channel or self.general)

    @snapshot
    def thread_of(self, message):
        """The thread that the message is in or that hangs from it, else None."""
        return self._thread_of(message)

    def thread(self, message):
        return self.messages(thread["id"]) if (thread := self.thread_of(message)) else []

    @snapshot
    def replies(self, message):
        """The bot's later messages in the message's thread or DM, and its replies to it elsewhere."""
        places = [message["id"]]
        if "guild_id" not in message or self.channel(message["channel_id"])["type"] == THREAD:
            places.append(message["channel_id"])
        return [
            other
            for other in self.bot_messages()
            if int(other["id"]) > int(message["id"])
            and (
                other["channel_id"] in places
                or other.get("message_reference", {}).get("message_id") == message["id"]
            )
        ]

    @snapshot
    def bot_messages(self, channel=None):
        """The bot's public messages in one channel or in all, placeholders included."""
        return [
            message
            for message in self._world.messages.values()
            if message["author"]["id"] == self.bot_user
            and channel in (None, message["channel_id"])
            and not is_ephemeral(message)
        ]

    @snapshot
    def ephemerals(self, user=None):
        return [
            m
            for m in self._world.messages.values()
            if is_ephemeral(m) and m["recipient"] == (user or self.member)
        ]

    @snapshot
    def reactions(self, message):
        return [reaction["emoji"]["name"] for reaction in self._stored(message).get("reactions", [])]

    @snapshot
    def original(self, interaction):
        return self._world.messages.get(interaction.original)

    @snapshot
    def answers(self, interaction):
        sent = filter(None, map(self._world.messages.get, interaction.sent))
        return [message for message in sent if not message["flags"] & LOADING]

    @property
    def typing(self):
        return list(self._world.typing)

    def wait_for_replies(self, message, count=1, timeout=DEFAULT_TIMEOUT):
        what = f"replies to {message['content']!r}"
        return self.wait_for_count(lambda: self.replies(message), count, timeout, what)

    def wait_for_bot_messages(self, channel=None, count=1, timeout=DEFAULT_TIMEOUT):
        return self.wait_for_count(lambda: self.bot_messages(channel), count, timeout, "messages by the bot")

    def wait_for_callback(self, interaction, timeout=DEFAULT_TIMEOUT):
        return self.wait_until(lambda: interaction.callback, timeout, "the interaction's first response")

    def wait_for_answers(self, interaction, count=1, timeout=DEFAULT_TIMEOUT):
        return self.wait_for_count(
            lambda: self.answers(interaction), count, timeout, "answers to the interaction"
        )

    def _place(self, channel):
        return self._world.channels[channel or self.general]

    def _actor(self, user, place):
        return user or (place["recipients"][0]["id"] if "recipients" in place else self.member)

    def _stored(self, message):
        assert messages.key_of(message) in self._world.messages, f"The message {message['id']} is gone"
        return self._world.messages[messages.key_of(message)]

    def _thread_of(self, message):
        channel = self._place(message["channel_id"])
        return channel if channel["type"] == THREAD else self._world.channels.get(message["id"])
