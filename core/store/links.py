"""Links from the wordings of a gap to the section that answers them.

A link keeps a hash of each wording and never its text, so it has no private question to show.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from hashlib import sha256
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, Exists, Row, Select, bindparam, delete, exists, insert, select, update

from core import clock
from core.language.text import shorten
from core.language.wording import substance
from core.passages import Chunk
from core.store import chunks, knowledge_bases, tables
from core.store.tables import documents, gap_entries, linked_wordings, links

# The landmark is the start of the part that answers: whole lines, unless one is very long.
_LEAST_LANDMARK_CHARS, _MOST_LANDMARK_CHARS = 40, 300
_LANDMARK_SHARE = 0.5
_BATCH = 500

_link, _wording, _chunk = links.c, linked_wordings.c, tables.chunks.c


def chunk_for(connection: Connection, kb_id: UUID, question: str) -> Chunk | None:
    """The part of the live document that an admin has linked this wording to."""
    link = connection.execute(_by_wording(), {"kb_id": kb_id, "wording": _hash(question)}).first()
    return _located(connection, link) if link else None


def ids_for(connection: Connection, kb_id: UUID, questions: Collection[str]) -> dict[str, UUID]:
    """The link of each of these questions that has one."""
    hashes = {question: _hash(question) for question in questions}
    wanted = select(_wording.wording, _wording.link_id).where(_wording.wording.in_(hashes.values()))
    found = dict(connection.execute(wanted.filter_by(kb_id=kb_id).distinct()).all())
    return {question: found[hashed] for question, hashed in hashes.items() if hashed in found}


def create(
    connection: Connection, kb_id: UUID, chunk: Chunk, excerpt: str, questions: Mapping[UUID, str]
) -> UUID:
    """Link these questions, given by their interactions' ids. The caller holds the knowledge base's lock."""
    release(connection, kb_id, questions.values())
    link_id, passage = uuid4(), chunk.passage
    connection.execute(
        insert(links).values(
            id=link_id,
            kb_id=kb_id,
            filename=chunk.filename,
            headings=passage.headings,
            landmark=_landmark(excerpt or passage.content),
            whole_section=bool(passage.headings) and len(chunks.section_of(connection, chunk, 1)) == 1,
            last_chunk_id=chunk.id,
            created_at=clock.now(),
        )
    )
    connection.execute(
        insert(linked_wordings).values(link_id=link_id, kb_id=kb_id),
        [{"interaction_id": asked, "wording": _hash(question)} for asked, question in questions.items()],
    )
    knowledge_bases.log_change(connection, kb_id, link_id, "linked")
    return link_id


def remove(connection: Connection, kb_id: UUID, link_id: UUID) -> bool:
    """The gap that it closed opens again. False if the knowledge base has no such link."""
    knowledge_bases.lock(connection, kb_id)
    asked = select(_wording.interaction_id).filter_by(kb_id=kb_id, link_id=link_id)
    connection.execute(delete(gap_entries).where(gap_entries.c.interaction_id.in_(asked)))
    if not connection.execute(delete(links).filter_by(kb_id=kb_id, id=link_id)).rowcount:
        return False
    knowledge_bases.log_change(connection, kb_id, link_id, "unlinked")
    return True


def release(connection: Connection, kb_id: UUID, questions: Collection[str]) -> None:
    """Take these wordings out of their links, since something else is to answer them."""
    knowledge_bases.lock(connection, kb_id)
    same = _wording.wording.in_({_hash(question) for question in questions})
    taken = delete(linked_wordings).where(_wording.kb_id == kb_id, same).returning(_wording.link_id)
    for link_id in set(connection.scalars(taken)):
        connection.execute(delete(links).where(_link.id == link_id, ~_has_wordings()))
        knowledge_bases.log_change(connection, kb_id, link_id, "unlinked")


def forget(connection: Connection, user: str) -> None:
    """Drop the wordings that came from this user's questions. Call it before those are erased."""
    theirs = _wording.interaction_id.in_(select(tables.interactions.c.id).filter_by(asker=user))
    for kb_id in sorted(connection.scalars(select(_wording.kb_id).where(theirs).distinct())):
        knowledge_bases.log_change(connection, kb_id, uuid4(), "unlinked")
        connection.execute(delete(linked_wordings).where(_wording.kb_id == kb_id, theirs))
        connection.execute(delete(links).where(_link.kb_id == kb_id, ~_has_wordings()))


def outdated(connection: Connection, kb_id: UUID) -> list[UUID]:
    """Those whose document has had a new version since they were last followed."""
    gone = ~exists().where(_chunk.id == _link.last_chunk_id)
    return list(connection.scalars(select(_link.id).where(_link.kb_id == kb_id, gone)))


def follow(connection: Connection, kb_id: UUID, link_id: UUID) -> None:
    """Note where its section now is, which spares each question the search. Without one, remove it."""
    knowledge_bases.lock(connection, kb_id)
    link = connection.execute(select(links).filter_by(id=link_id)).first()
    if link and (chunk := _located(connection, link)):
        # Words that the document has dropped must not live on here.
        content = chunk.passage.content
        landmark = (
            link.landmark if link.landmark.removesuffix("…") in content else _closest_line(link, content)
        )
        found = {"last_chunk_id": chunk.id, "landmark": landmark, "headings": chunk.passage.headings}
        connection.execute(update(links).filter_by(id=link_id).values(found))
    else:
        remove(connection, kb_id, link_id)


def _located(connection: Connection, link: Row[*tuple[Any, ...]]) -> Chunk | None:
    if known := chunks.live(connection, link.kb_id, [link.last_chunk_id]):
        return known[link.last_chunk_id]
    found = _in_new_version(connection, link)
    return chunks.live(connection, link.kb_id, [found]).get(found) if found else None


def _in_new_version(connection: Connection, link: Row[*tuple[Any, ...]]) -> UUID | None:
    """Under the same heading, the chunk with most of the landmark's words. Rare words count for more."""
    rows = _under_its_heading(connection, link)
    wanted = _words(link.landmark)
    held: list[tuple[UUID, bool, set[str]]] = [
        (row.id, row.headings == link.headings, wanted & _words(row.content)) for row in rows
    ]
    # The headings above it may be reworded, as a title is each year. Then its text has to vouch for it.
    in_place = [entry for entry in held if entry[1]]
    if link.whole_section and len(in_place) == 1:
        return in_place[0][0]
    holders = Counter(word for _, _, words in held for word in words)

    def weight(words: set[str]) -> float:
        return sum(1 / max(1, holders[word]) for word in words)

    best = max(in_place or held, key=lambda entry: weight(entry[2]), default=None)
    return best[0] if best and best[2] and weight(best[2]) >= _LANDMARK_SHARE * weight(wanted) else None


def _under_its_heading(
    connection: Connection, link: Row[*tuple[Any, ...]]
) -> Iterator[Row[*tuple[Any, ...]]]:
    """A batch at a time, since a spreadsheet is one section."""
    live = select(documents.c.id, documents.c.chunks_count).filter_by(
        filename=link.filename, status="indexed"
    )
    live = live.where(documents.c.kb_id.in_(knowledge_bases.with_wider(connection, link.kb_id)))
    for document_id, count in connection.execute(live).all():
        under = select(_chunk.id, _chunk.headings, _chunk.content).filter_by(
            document_id=document_id, section_heading=link.headings[-1] if link.headings else None
        )
        for start in range(0, count, _BATCH):
            batch = _chunk.position.between(start, start + _BATCH - 1)
            yield from connection.execute(under.where(batch).order_by(_chunk.position))


def _closest_line(link: Row[*tuple[Any, ...]], content: str) -> str:
    wanted = _words(link.landmark)
    line = max(content.split("\n"), key=lambda line: len(wanted & _words(line)))
    return _landmark(content[content.index(line) :])


def _landmark(text: str) -> str:
    end = text.find("\n", _LEAST_LANDMARK_CHARS)
    return shorten(text if end < 0 else text[:end], _MOST_LANDMARK_CHARS)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _hash(question: str) -> str:
    return sha256(" ".join(substance(question)).encode()).hexdigest()


def _has_wordings() -> Exists:
    return exists().where(_wording.link_id == _link.id)


@cache  # Every new question runs it, and making a statement takes longer than running it.
def _by_wording() -> Select[*tuple[Any, ...]]:
    this = (_wording.kb_id == bindparam("kb_id"), _wording.wording == bindparam("wording"))
    return select(links).join(linked_wordings).where(*this).limit(1)
