"""A channel's pins, announcements, answered posts or canvases, or one thread or message."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import count
from threading import Lock
from typing import NoReturn
from uuid import UUID

from sqlalchemy import Connection

from core import clock, scope
from core.calendar.zones import zone_set_for
from core.chats import ChannelReader, Post, post_name
from core.errors import FootnoteError
from core.places import Place
from core.settings import Settings
from core.store import chat_posts, followed_chats, knowledge_bases
from core.store.chat_posts import StoredPost
from core.store.followed_chats import WITHHELD, Followed
from core.store.knowledge_bases import StoredKb
from kb.files import document_name
from kb.sources.chat_selection import Chosen, chosen_in, has_new_heading
from kb.sources.connector import Sync
from kb.sources.listing import DeclinedError, GoneError, Listing, SourceEntry
from kb.sources.locations import scheme_of

# Or a slow reading could bring back what a later one has found deleted.
_turns: defaultdict[UUID, Lock] = defaultdict(Lock)
_NOT_FOLLOWED = "A channel is followed from inside it, with /kb follow."


def locate(text: str, settings: Settings, *, trusted: bool) -> str | None:
    """Only so that the operator can remove one."""
    return text.strip() if trusted and scheme_of(text) in ("slack", "discord") else None


@contextmanager
def listed(sync: Sync) -> Iterator[Listing]:
    with _turns[sync.source.id]:
        started = clock.now()
        followed, kb, channel = _opened(sync)
        found = chosen_in(channel, followed.target, sync.part)
        with sync.database.read() as connection:
            before = chat_posts.of_source(connection, followed.source_id)
            live = chat_posts.live_urls(connection, followed.source_id)
            found = _without_forgotten(connection, followed, found)
            names = chat_posts.names_in(connection, kb.id)
        ids = {each.post.id for each in found}
        absent = {id_: post for id_, post in before.items() if id_ not in ids}
        gone = {id_ for id_, post in absent.items() if sync.part in (None, post.part)}
        if gone:
            channel.check_readable()  # A right that was lost halfway cuts a history short without an error.
        removed = {id_ for id_, post in before.items() if post.version and post.url not in live}
        found = [each for each in found if each.post.id not in removed]
        posts = list(_as_stored(found, followed, kb, channel.name, names))
        changed = [post for post in posts if post != before.get(post.id)]
        with sync.database.write() as connection:
            _check_wanted(connection, followed)
            # Before their words are stored, so that `forget` finds them whatever becomes of this reading.
            chat_posts.save(connection, followed.source_id, (replace(p, version=None) for p in changed))
            # A new version would leave a stored citation its heading, which is someone's question.
            for post in changed:
                if post.id in before and has_new_heading(post.version, before[post.id].version):
                    chat_posts.erase_document(connection, kb.id, followed.source_id, post.url)
        entries = [
            SourceEntry(post.name, post.url, partial(_given, post.name, each), post.version)
            for post, each in zip(posts, found, strict=True)
        ]
        entries += [
            SourceEntry(post.name, post.url, _gone)
            if id_ in gone
            else SourceEntry(post.name, post.url, _unread, post.version)
            for id_, post in absent.items()
            if post.url in sync.known_urls
        ]
        try:
            yield Listing(entries, by_address=True)
        finally:
            with sync.database.write() as connection:
                _settle(connection, followed, changed, gone, started)


def _opened(sync: Sync) -> tuple[Followed, StoredKb, ChannelReader]:
    with sync.database.read() as connection:
        followed = followed_chats.get(connection, sync.source.id)
        kb = knowledge_bases.get(connection, sync.source.kb_id)
    if not (followed and kb and sync.open_channel):
        raise FootnoteError(_NOT_FOLLOWED)
    target = followed.target
    channel = sync.open_channel(target.workspace, target.channel_id)
    if channel.is_deleted:
        with sync.database.write() as connection:
            followed_chats.stop(connection, followed)
        raise FootnoteError("The channel has been deleted, so its messages were removed.")
    with sync.database.write() as connection:
        followed_chats.note_privacy(
            connection, target.workspace, target.channel_id, is_private=channel.is_private
        )
    with sync.database.read() as connection:
        _check_wanted(connection, followed)
    place = Place.in_channel(target.workspace, target.channel_id)
    place = place.model_copy(
        update={"home": scope.is_home(place.platform, place.workspace_id, sync.settings)}
    )
    scope.check_welcome(place, sync.settings)
    scope.check_writable(kb, place, sync.settings)
    channel.check_readable()
    return followed, kb, channel


def _check_wanted(connection: Connection, followed: Followed) -> None:
    if not (now := followed_chats.get(connection, followed.source_id)):
        raise FootnoteError("It is no longer followed.")
    if followed_chats.is_exposed(connection, now):
        raise FootnoteError(WITHHELD)


def _without_forgotten(connection: Connection, followed: Followed, found: list[Chosen]) -> list[Chosen]:
    people = {_person(followed, post) for each in found for post in (each.post, each.under)}
    times = chat_posts.forgotten(connection, people)

    def is_forgotten(post: Post | None) -> bool:
        return bool(post and (time := times.get(_person(followed, post))) and post.at <= time)

    return [
        replace(each, under=None, title="") if is_forgotten(each.under) else each
        for each in found
        if not is_forgotten(each.post)
    ]


def _as_stored(
    found: list[Chosen], followed: Followed, kb: StoredKb, channel_name: str, names: dict[str, str]
) -> Iterator[StoredPost]:
    """A message keeps its first name, so that a renamed author or channel costs no answer its citation."""
    taken, zone = set(names.values()), zone_set_for(kb) or UTC
    for each in found:
        post = each.post
        who = f"“{post.canvas_title}” by {post.author}" if post.canvas_title else post.author
        choices = (document_name(post_name(who, channel_name, post.at.astimezone(zone), n)) for n in count(1))
        known = names.get(post.url)
        # A canvas's date is that of its last change.
        name = (
            known
            if known and not post.canvas_title
            else next(c for c in choices if c == known or c not in taken)
        )
        taken.add(name)
        people = _person(followed, post), _person(followed, each.under)
        yield StoredPost(post.id, each.part, name, post.url, *people, each.version)


def _settle(
    connection: Connection,
    followed: Followed,
    changed: list[StoredPost],
    gone: set[str],
    started: datetime,
) -> None:
    source_id, kb_id = followed.source_id, followed.kb_id
    if not (now := followed_chats.get(connection, source_id)):
        return
    knowledge_bases.lock(connection, kb_id)
    live = chat_posts.live_urls(connection, source_id)
    chat_posts.save(
        connection, source_id, (p if p.url in live else replace(p, version=None) for p in changed)
    )
    stored = chat_posts.of_source(connection, source_id)
    chat_posts.drop(
        connection, source_id, (id_ for id_ in gone & stored.keys() if stored[id_].url not in live)
    )
    chat_posts.erase_earlier_wordings(connection, kb_id, source_id)
    # Either may have happened while the posts were being indexed.
    people = {person for post in changed for person in (post.author, post.asker)}
    for person, time in chat_posts.forgotten(connection, people).items():
        if time >= started:
            chat_posts.erase_of(connection, person)
    for url in live - {post.url for post in stored.values()}:  # `forget` has taken its row.
        chat_posts.erase_document(connection, kb_id, source_id, url)
    if followed_chats.is_exposed(connection, now):
        chat_posts.erase_all(connection, kb_id, source_id)


def _person(followed: Followed, post: Post | None) -> str:
    return f"{followed.target.workspace.partition(':')[0]}:{post.author_id}" if post else ""


def _given(name: str, chosen: Chosen) -> tuple[str, bytes]:
    return name, chosen.content


def _gone() -> NoReturn:
    raise GoneError("It has been deleted, or is no longer among what is followed.")


def _unread() -> NoReturn:
    raise DeclinedError("It was not read this time.")
