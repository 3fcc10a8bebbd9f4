"""Replies that helpers have offered as taught answers."""

from uuid import UUID

from sqlalchemy import Connection, delete, insert, select

from core import clock
from core.human_answers import HumanAnswer
from core.places import Place
from core.store.knowledge_bases import StoredKb
from core.store.tables import offers


def add(connection: Connection, kb_id: UUID, place: Place, human_answer: HumanAnswer) -> None:
    """A reply that is offered again takes the place of its earlier offer."""
    own = connection.scalars(select(offers.c.human_answer).filter_by(kb_id=kb_id, helper=place.user)).all()
    for earlier in map(HumanAnswer.model_validate_json, own):
        if human_answer.url and earlier.url == human_answer.url:
            remove(connection, earlier.id)
    connection.execute(
        insert(offers).values(
            id=human_answer.id,
            kb_id=kb_id,
            workspace=place.workspace,
            private_channel=place.channel_id if place.private_channel else "",
            helper=place.user,
            human_answer=human_answer.model_dump_json(),
            created_at=clock.now(),
        )
    )


def list_in(connection: Connection, kb: StoredKb, workspace: str, channel_id: str) -> list[HumanAnswer]:
    """The oldest first. One from a private channel may have been made before that had its own."""
    is_public = (offers.c.kb_id == kb.id) & (offers.c.private_channel == "")
    is_here = offers.c.kb_id.in_([layer.id for layer in kb.layers]) & (offers.c.private_channel == channel_id)
    wanted = select(offers.c.human_answer).filter_by(workspace=workspace).where(is_public | is_here)
    return list(map(HumanAnswer.model_validate_json, connection.scalars(wanted.order_by("created_at"))))


def is_private(connection: Connection, offer_id: UUID) -> bool:
    return bool(connection.scalar(select(offers.c.private_channel).filter_by(id=offer_id)))


def remove(connection: Connection, offer_id: UUID) -> None:
    connection.execute(delete(offers).filter_by(id=offer_id))
