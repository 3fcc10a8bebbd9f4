"""The changes that people make to a knowledge base, each with its entry in the audit log.

Chat, HTTP and the terminal all come through here. They have checked the caller's rights already.
"""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from uuid import UUID, uuid5

from sqlalchemy import Connection

from core.errors import FootnoteError
from core.human_answers import HumanAnswer
from core.language.text import clean, one_line, shorten
from core.places import Place
from core.schemas import Document, Link, ReplacedVersion, TaughtAnswer
from core.settings import Settings
from core.store import (
    admins,
    cache,
    channels,
    documents,
    gaps,
    keys,
    knowledge_bases,
    linking,
    offers,
    publishing,
    replaced,
    retraction,
    sources,
    taught,
    weekly,
)
from core.store.database import Database
from core.store.knowledge_bases import DEFAULT_NAME, OPERATOR, Refusal, StoredKb
from core.store.privacy import OPERATOR_VIEW, Viewer
from kb.feedback.objections import check_teachable
from kb.likeness import without_copy_mark
from kb.sources.locations import shown

if TYPE_CHECKING:
    from kb.feedback.teaching import Teacher

log = logging.getLogger(__name__)

OPERATOR_ID = "operator"
_QUOTED_CHARS = 200
_KEY_NAME_CHARS = 60


@dataclass(frozen=True, slots=True)
class Actor:
    workspace: str  # whose audit log it is
    user_id: str = OPERATOR_ID
    viewer: Viewer = OPERATOR_VIEW
    key: str = ""  # the start of an API key's id

    @classmethod
    def at(cls, place: Place) -> Actor:
        """The operator, outside any channel, sees the questions of every workspace."""
        viewer = Viewer(place.workspace, place.channel_id) if place.channel_id else OPERATOR_VIEW
        return cls(place.workspace, place.user_id, viewer)


TERMINAL = Actor(f"terminal:{OPERATOR}")


@dataclass(frozen=True, slots=True)
class Taught:
    answer: TaughtAnswer
    replaced: Sequence[ReplacedVersion]

    @property
    def news(self) -> list[str]:
        """What it has taken the place of."""
        return [
            f"It replaces the answer by {old.author} to “{_quoted(old.question)}”: “{_quoted(old.answer)}”"
            f"{f' ({old.url})' if old.url else ''}. That can be restored for {replaced.KEPT.days} days."
            for version in self.replaced
            if (old := version.taught_answer)
        ]


def audit(
    connection: Connection, actor: Actor, kb: StoredKb | None, action: str, once: UUID | None = None
) -> None:
    """Entries that share `once` are the same entry, however often a job is repeated."""
    signed = f"{action} (key {actor.key})" if actor.key else action
    private_channel = kb.private_channel if kb else None
    admins.log_change(connection, actor.workspace, actor.user_id, signed, private_channel, once)
    if actor.key:
        log.info("Key %s %s.", actor.key, action)


def create_knowledge_base(
    connection: Connection,
    actor: Actor,
    name: str,
    settings: Settings,
    description: str | None = None,
    owner: str = OPERATOR,
) -> StoredKb | None:
    """None if the name is taken."""
    if kb := knowledge_bases.create(connection, owner, name, settings, description):
        audit(connection, actor, kb, f"created {kb.name}")
    return kb


def set_description(connection: Connection, actor: Actor, kb: StoredKb, description: str | None) -> None:
    knowledge_bases.set_description(connection, kb.id, description)
    audit(connection, actor, kb, f"changed the description of {kb.name}")


def set_refusal(connection: Connection, actor: Actor, kb: StoredKb, level: Refusal) -> None:
    knowledge_bases.set_refusal(connection, kb.id, level)
    audit(connection, actor, kb, f"set the refusal of {kb.name} to {level}")


def set_time_zone(connection: Connection, actor: Actor, kb: StoredKb, zone: str | None) -> None:
    knowledge_bases.set_time_zone(connection, kb.id, zone)
    cache.retire(connection, kb.id)
    audit(connection, actor, kb, f"set the time zone of {kb.name} to {zone or 'none'}")


def may_be_wider(kb: StoredKb, other: StoredKb) -> bool:
    """Never a private channel's or another workspace's, whose documents would reach new people."""
    return kb.name != DEFAULT_NAME and all(
        layer.id != kb.id and not layer.private_channel and layer.owner in (OPERATOR, kb.owner)
        for layer in other.layers
    )


def set_wider(connection: Connection, actor: Actor, kb: StoredKb, wider: StoredKb | None) -> None:
    if wider and not may_be_wider(kb, wider):
        raise FootnoteError(f"“{kb.name}” can't be searched together with “{wider.name}”.")
    knowledge_bases.set_wider(connection, kb.id, wider.id if wider else None)
    audit(
        connection, actor, kb, f"had {kb.name} searched together with {wider.name if wider else 'no other'}"
    )


def bind_channel(
    connection: Connection, actor: Actor, kb: StoredKb, workspace: str, channel_id: str, *, shared: bool
) -> None:
    """For the operator, who is not in the channel. Its own workspace's log gets the entry."""
    if kb.owner not in (OPERATOR, workspace):
        raise FootnoteError(
            f"“{kb.name}” belongs to {kb.owner}, so only that workspace's channels can use it."
        )
    channels.bind(connection, workspace, channel_id, kb.id, for_outsiders=shared)
    audit(
        connection, replace(actor, workspace=workspace), None, f"bound the channel {channel_id} to {kb.name}"
    )


def unbind_channel(
    connection: Connection, actor: Actor, kb: StoredKb, workspace: str, channel_id: str
) -> None:
    if channel_id not in channels.bound_to(connection, workspace, kb.id):
        raise FootnoteError(f"That channel no longer uses “{kb.name}”.")
    channels.unbind(connection, workspace, channel_id)
    audit(connection, replace(actor, workspace=workspace), None, f"unbound the channel {channel_id}")


def switch_auto(connection: Connection, actor: Actor, channel_id: str, *, on: bool) -> None:
    """Whether the bot answers unprompted in that channel of the actor's workspace."""
    if on != channels.is_auto(connection, actor.workspace, channel_id):
        channels.set_auto(connection, actor.workspace, channel_id, on=on)
        audit(connection, actor, None, f"turned auto {'on' if on else 'off'} in the channel {channel_id}")


def switch_weekly(
    connection: Connection, actor: Actor, channel_id: str, *, on: bool, digest: bool = False
) -> None:
    """That channel's post, or the actor's own digest of it."""
    subscription = weekly.Subscription(actor.workspace, channel_id, actor.user_id if digest else "")
    if weekly.switch(connection, subscription, on=on):
        change = f"{'digest' if digest else 'post'} {'on' if on else 'off'}"
        audit(connection, actor, None, f"turned the weekly {change} in the channel {channel_id}")


def create_key(
    connection: Connection, actor: Actor, kb: StoredKb | None, name: str, *, ask_only: bool
) -> str:
    """For that knowledge base, or for all. Return the key itself, which can't be had again."""
    name = shorten(one_line(clean(name)), _KEY_NAME_CHARS) or "unnamed"
    rights = f"{'ask only' if ask_only else 'all rights'} in {kb.name if kb else 'every knowledge base'}"
    audit(connection, actor, kb, f"made the key “{name}”, with {rights}")
    return keys.create(connection, name, kb.id if kb else None, ask_only=ask_only)


def revoke_key(connection: Connection, actor: Actor, key: keys.StoredKey) -> None:
    keys.revoke(connection, key.id)
    kb = knowledge_bases.get(connection, key.kb_id) if key.kb_id else None
    audit(connection, actor, kb, f"revoked the key “{key.name}”, id {key.id.hex[: keys.ID_CHARS]}")


def remove_source(connection: Connection, actor: Actor, kb: StoredKb, source: sources.StoredSource) -> None:
    """With its documents."""
    sources.remove(connection, source)
    audit(connection, actor, kb, f"stopped following {shown(source.location)} in {kb.name}")


def delete_knowledge_base(connection: Connection, actor: Actor, kb: StoredKb) -> None:
    names = publishing.live_names(connection, kb.id)
    # Those that are or were searched together with it live on, and have quoted it.
    if knowledge_bases.with_narrower(connection, kb.id)[1:]:
        for name in names:
            publishing.remove(connection, kb.id, name)
    knowledge_bases.remove(connection, kb.id)
    for name in names:
        retraction.erase_all(connection, name)
    audit(connection, actor, None, f"deleted {kb.name}")


def remove_document(
    connection: Connection,
    actor: Actor,
    kb: StoredKb,
    name: str,
    *,
    is_zip: bool = False,
    keeps_uploads: bool = False,
) -> bool:
    """With its earlier versions and whatever quotes it. False if there is none of that name."""
    if is_removed := publishing.remove(connection, kb.id, name, is_zip=is_zip, keeps_uploads=keeps_uploads):
        audit(connection, actor, kb, f"removed {name} from {kb.name}")
    return is_removed


def cancel_upload(connection: Connection, actor: Actor, kb: StoredKb, upload: Document) -> None:
    """Drop one that is unfinished or has failed. The version that it would have replaced stays."""
    if not publishing.cancel(connection, upload):
        raise FootnoteError(
            f"{upload.filename} has been indexed or removed meanwhile, so nothing was changed."
        )
    if upload.status != "error":
        audit(connection, actor, kb, f"cancelled the upload of {upload.filename} to {kb.name}")


def replace_resembled(
    connection: Connection, actor: Actor, kb: StoredKb, document_id: UUID
) -> tuple[str, str]:
    """Have a document replace the one that it was kept beside. Return its new name, and that one's."""
    document = _in_doubt(connection, kb, document_id)
    earlier = document.resembles or ""
    # "handbook-v2" is worth keeping as a name, but "handbook (1)" is not.
    given = documents.given_name(connection, document)
    name = earlier if given != document.filename or without_copy_mark(given) != given else given
    if not publishing.supersede(connection, document, earlier, name):
        raise FootnoteError(f"{earlier} is no longer there to be replaced.")
    audit(connection, actor, kb, f"replaced {earlier} with {document.filename} in {kb.name}")
    return name, earlier


def keep_both(connection: Connection, kb: StoredKb, document_id: UUID) -> Document:
    document = _in_doubt(connection, kb, document_id)
    documents.annotate(connection, document.id, resembles=None)
    return document


def version_to_restore(connection: Connection, kb: StoredKb, version_id: UUID) -> ReplacedVersion:
    if version := replaced.get(connection, kb.id, version_id):
        return version
    raise FootnoteError("That version has been restored or erased, or was replaced too long ago.")


def answer_that_restores(answer: TaughtAnswer) -> HumanAnswer:
    """It takes the place of whatever now answers its question."""
    return HumanAnswer(question=answer.question, answer=answer.answer, author=answer.author, url=answer.url)


def erase_version(connection: Connection, actor: Actor, kb: StoredKb, version_id: UUID) -> ReplacedVersion:
    replaced.erase(connection, version := version_to_restore(connection, kb, version_id))
    audit(connection, actor, kb, f"erased an earlier version of {version.filename} in {kb.name}")
    return version


def check_answer(connection: Connection, kb: StoredKb, human_answer: HumanAnswer, *, is_edit: bool) -> None:
    if is_edit and not taught.get(connection, kb.id, human_answer.id):
        raise FootnoteError("That answer was removed before the edit could be saved.")
    check_teachable(connection, kb.id, human_answer)


def teach(
    database: Database,
    teacher: Teacher,
    actor: Actor,
    kb: StoredKb,
    human_answer: HumanAnswer,
    *,
    is_edit: bool,
) -> Taught:
    with database.read() as connection:
        check_answer(connection, kb, human_answer, is_edit=is_edit)
    answer = teacher.teach(kb.id, human_answer)
    with database.write() as connection:
        offers.remove(connection, human_answer.id)  # if it was a helper's
        verb = "taught" if answer.created_at == answer.updated_at else "edited"
        once = uuid5(answer.id, answer.updated_at.isoformat())
        audit(connection, actor, kb, f"{verb} {answer.source_document} in {kb.name}", once)
        return as_taught(connection, answer)


def as_taught(connection: Connection, answer: TaughtAnswer) -> Taught:
    name, since = answer.source_document, answer.updated_at
    return Taught(answer, replaced.list_in(connection, answer.kb_id, filename=name, since=since))


def remove_answer(connection: Connection, actor: Actor, kb: StoredKb, answer_id: UUID) -> TaughtAnswer | None:
    if answer := taught.remove(connection, kb.id, answer_id):
        audit(connection, actor, kb, f"removed {answer.source_document} from {kb.name}")
    return answer


def dismiss_gap(connection: Connection, actor: Actor, kb: StoredKb, gap_id: UUID) -> bool:
    """False if it was not open."""
    if is_dismissed := gaps.dismiss(connection, kb.id, gap_id, actor.viewer):
        # Without its text: the log outlives a question that is erased.
        audit(connection, actor, kb, f"dismissed a gap in {kb.name}")
    return is_dismissed


def reopen_gap(connection: Connection, actor: Actor, kb: StoredKb, gap_id: UUID) -> bool:
    """False if it was not dismissed."""
    if is_reopened := gaps.undismiss(connection, kb.id, gap_id, actor.viewer):
        audit(connection, actor, kb, f"reopened a gap in {kb.name}")
    return is_reopened


def link_gap(
    connection: Connection, actor: Actor, kb: StoredKb, gap_id: UUID, chunk_id: UUID | None
) -> Link | None:
    if link := linking.link_gap(connection, kb.id, gap_id, chunk_id, actor.viewer):
        audit(connection, actor, kb, f"linked a gap to {_place_of(link)} in {kb.name}")
    return link


def undo_link(connection: Connection, actor: Actor, kb: StoredKb, link_id: UUID) -> Link | None:
    if link := linking.undo(connection, kb.id, link_id):
        audit(connection, actor, kb, f"undid a link to {_place_of(link)} in {kb.name}")
    return link


def _in_doubt(connection: Connection, kb: StoredKb, document_id: UUID) -> Document:
    knowledge_bases.lock(connection, kb.id)
    document = documents.get(connection, document_id)
    if not (document and document.kb_id == kb.id and document.resembles and document.status == "indexed"):
        raise FootnoteError("That has been settled already, or the document is no longer here.")
    return document


def _place_of(link: Link) -> str:
    return " › ".join(filter(None, (link.source_document, link.section_heading)))


def _quoted(text: str) -> str:
    return shorten(one_line(text), _QUOTED_CHARS)
