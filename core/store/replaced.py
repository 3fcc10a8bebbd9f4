"""Versions that something newer has taken the place of, kept for a while so that they can be restored."""

from datetime import datetime, timedelta
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Connection, delete, func, insert, literal, select, update

from core import clock
from core.schemas import ReplacedVersion, TaughtAnswer
from core.store.columns import UtcTime
from core.store.tables import documents, originals, replaced_versions

KEPT = timedelta(days=30)

_version = replaced_versions.c


def keep(connection: Connection, document_id: UUID) -> None:
    """Copied within the database, since the file may be huge. A taught answer has no file."""
    names = ("id", "kb_id", "filename", "kind", "uploaded_at")
    row = select(*documents.c[names], originals.c.content, literal(clock.now(), UtcTime)).join(originals)
    connection.execute(
        insert(replaced_versions).from_select(
            [*names, "content", "replaced_at"], row.where(documents.c.id == document_id)
        )
    )


def keep_answer(connection: Connection, answer: TaughtAnswer, filename: str) -> None:
    """Under the name of the answer that takes its place, so that removing that one erases it too."""
    connection.execute(
        insert(replaced_versions).values(
            id=uuid4(),
            kb_id=answer.kb_id,
            filename=filename,
            kind="answer",
            content=answer.model_dump_json().encode(),
            uploaded_at=answer.updated_at,
            replaced_at=clock.now(),
        )
    )


def list_in(
    connection: Connection, kb_id: UUID, *, filename: str | None = None, since: datetime | None = None
) -> list[ReplacedVersion]:
    """The last to be replaced first."""
    conditions = [_version.filename == filename] if filename else []
    return _found(connection, kb_id, *conditions, *([_version.replaced_at >= since] if since else []))


def get(connection: Connection, kb_id: UUID, version_id: UUID) -> ReplacedVersion | None:
    return next(iter(_found(connection, kb_id, _version.id == version_id)), None)


def content(connection: Connection, version: ReplacedVersion) -> bytes:
    return connection.scalar(select(_version.content).filter_by(id=version.id)) or b""


def erase(connection: Connection, version: ReplacedVersion) -> None:
    connection.execute(delete(replaced_versions).filter_by(id=version.id))


def erase_named(connection: Connection, kb_id: UUID, filename: str, *, members: bool = False) -> int:
    named = _version.filename == filename
    if members:
        named |= func.substr(_version.filename, 1, len(filename) + 1) == f"{filename}/"
    return connection.execute(delete(replaced_versions).where(_version.kb_id == kb_id, named)).rowcount


def erase_copies_of(connection: Connection, kb_id: UUID, filename: str, document_id: UUID) -> None:
    """A version that is live again has nothing left to restore."""
    live = select(originals.c.content).filter_by(document_id=document_id).scalar_subquery()
    same = delete(replaced_versions).filter_by(kb_id=kb_id, filename=filename)
    connection.execute(same.where(_version.content == live))


def rename(connection: Connection, kb_id: UUID, filename: str, new_name: str) -> None:
    named = update(replaced_versions).filter_by(kb_id=kb_id, filename=filename)
    connection.execute(named.values(filename=new_name))


def delete_expired(connection: Connection, now: datetime) -> None:
    connection.execute(delete(replaced_versions).where(_version.replaced_at < now - KEPT))


def _found(connection: Connection, kb_id: UUID, *conditions: ColumnElement[bool]) -> list[ReplacedVersion]:
    ours = (_version.kb_id == kb_id, *conditions)
    taught = select(_version.id, _version.content).where(*ours, _version.kind == "answer")
    answers = {row.id: TaughtAnswer.model_validate_json(row.content) for row in connection.execute(taught)}
    listed = select(*_version["id", "kb_id", "filename", "uploaded_at", "replaced_at"]).where(*ours)
    return [
        ReplacedVersion(**row._asdict(), taught_answer=answers.get(row.id))
        for row in connection.execute(listed.order_by(_version.replaced_at.desc(), _version.filename))
    ]
