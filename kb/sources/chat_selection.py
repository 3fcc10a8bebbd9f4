"""Which of a channel's posts are sources, and the text that each is indexed as."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

from core.chats import ChannelReader, Post, Thread
from core.language.markdown import literal, map_prose
from core.language.text import one_line, shorten
from core.store.followed_chats import Target

HEADING_CHARS = 200
_HEADING_LINE = re.compile(r"(?m)^ {0,3}(?:#{1,6}|-#) +(.+)$")
_RULE = re.compile(r"(?m)^ {0,3}[-=]+ *$")


@dataclass(frozen=True, slots=True)
class Chosen:
    post: Post
    part: str  # what it is read again with
    under: Post | None = None  # "Use port 8080" means little without the question above it
    title: str = ""

    @property
    def heading(self) -> str:
        return shorten(one_line(f"{self.title} {self.under.text if self.under else ''}"), HEADING_CHARS)

    @property
    def content(self) -> bytes:
        if self.post.canvas_title:
            return self.post.text.encode()
        text = map_prose(self.post.text, _as_paragraphs)
        return (f"# {literal(self.heading)}\n\n{text}" if self.heading else text).encode()

    @property
    def version(self) -> str:
        return ":".join(sha256(words).hexdigest()[:32] for words in (self.heading.encode(), self.content))


def has_new_heading(version: str | None, earlier: str | None) -> bool:
    return bool(version and earlier and version.partition(":")[0] != earlier.partition(":")[0])


def chosen_in(channel: ChannelReader, target: Target, part: str | None) -> list[Chosen]:
    """Oldest first. With a `part`, only of that message or thread."""
    if target.what == "answers":
        threads = filter(None, [channel.thread(part)]) if part else channel.threads()
        found = [each for thread in threads for each in _answers_in(thread)]
    elif target.what == "thread":
        thread = channel.thread(target.thread_id)
        found = list(_whole(thread)) if thread else []
    else:
        found = [Chosen(post, post.id) for post in _posts(channel, target, part) if post]
    return sorted((each for each in found if each.post.informs), key=lambda each: each.post.at)


def _posts(channel: ChannelReader, target: Target, part: str | None) -> list[Post] | list[Post | None]:
    if target.what == "pins":
        return channel.pins()
    if target.what == "canvases":
        return channel.canvases()
    if message_id := target.message_id or part:
        return [channel.message(message_id, target.thread_id)]
    return channel.messages()


def _whole(thread: Thread) -> Iterator[Chosen]:
    if thread.first:
        yield Chosen(thread.first, thread.id, title=thread.title)
    yield from (Chosen(reply, thread.id, thread.first, thread.title) for reply in thread.replies)


def _answers_in(thread: Thread) -> list[Chosen]:
    """The first post is the problem, however it is worded. So is what its asker adds, until it is solved."""
    if thread.is_solved is False:
        return []
    asker = thread.first and thread.first.author_id
    return [
        Chosen(reply, thread.id, thread.first, thread.title)
        for reply in thread.replies
        if not reply.by_bot and (thread.is_solved or reply.author_id != asker)
    ]


def _as_paragraphs(prose: str) -> str:
    """In a message, large type is emphasis and no section's name, and nothing is HTML."""
    return re.sub(r"<(?!https?://)", r"\\<", _RULE.sub("", _HEADING_LINE.sub(r"\n\1\n", prose)))
