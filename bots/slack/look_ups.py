"""What a worker asks Slack about a thread or a member."""

from functools import cache

from slack_sdk import WebClient

from bots.replies.markdown import paragraphs
from bots.slack.api import SlackRefusalError, messages_in, permalink
from bots.slack.directory import Directory
from bots.slack.text import as_markdown
from core.errors import GuidanceError
from core.places import Appointee, Place
from core.study import ThreadPost

MOST_POSTS = 300


def thread_posts(client: WebClient, place: Place) -> list[ThreadPost]:
    assert place.thread_id
    directory = Directory(client, place.workspace_id)
    name_of, channel_name = directory.name_of, cache(directory.public_name)
    try:
        messages = messages_in(client, place.channel_id, place.thread_id)
    except SlackRefusalError as error:
        raise GuidanceError(f"I can't read this thread; /invite me to the channel. {error}") from error
    # A reply's link is that of the thread with another time in it, which spares a request for each.
    start = (permalink(client, place.channel_id, place.thread_id) or "").rpartition("/p")[0]
    return [
        ThreadPost(
            author=name_of(message["user"]) or "someone",
            text="\n".join(p.text for p in paragraphs(as_markdown(message["text"], name_of, channel_name))),
            url=f"{start}/p{message['ts'].replace('.', '')}?thread_ts={place.thread_id}" if start else None,
        )
        for message in [*messages[:1], *messages[1:][-MOST_POSTS:]]
        if message.get("text")
        and message.get("user")
        and not (message.get("bot_id") or message.get("hidden"))
    ]


def is_admin_of(client: WebClient, place: Place, appointed: list[Appointee]) -> bool:
    """Whether the place's user is an admin who can still read its channel."""
    directory = Directory(client, place.workspace_id)
    where = place.model_dump(include={"channel_id", "user_id", "message_id"})
    caller = directory.caller(directory.channel(place.channel_id), **where)
    return (caller.is_platform_admin() or caller.is_among(appointed)) and caller.may_read(place.channel_id)
