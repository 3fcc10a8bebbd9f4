"""Erasing the stored copies of what a document no longer says. Call these once its old chunks are gone.

A citation that has its words points at a live chunk. So one whose chunk is gone is this change's, also in
a knowledge base that is no longer searched together with the document's.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, exists, select, update

from core.outcomes import Outcome, Reply, error_reply
from core.passages import Chunk
from core.store import study_items, tables
from core.store.tables import citations, interactions, jobs, messages

ERASED = "This answer was erased, because its source has since been changed or removed."
_ASK_AGAIN = "The source of my answer has just been changed or removed; please ask again."
# An answer that holds this share of its word triples in common with the document is a quotation.
_QUOTED_SHARE = 0.7
_BLANK = {"excerpt": "", "section_heading": None, "chapter_id": "", "page": None, "url": None}
_BATCH = 500
_MARKER = re.compile(r"\[\d+\]")
_RAISED = re.compile(r"[¹²³⁰-₟]+")

_cited = citations.c


def is_cited(connection: Connection, filename: str) -> bool:
    is_quoted = connection.scalar(select(exists().where(*_of_document(filename))))
    return bool(is_quoted) or study_items.any_from(connection, filename)


def erase_all(connection: Connection, filename: str) -> None:
    _blank(connection, *_of_document(filename), _is_orphan())
    study_items.follow(connection, filename, lambda *_: None)


def erase_orphans_of(connection: Connection, interaction_id: UUID) -> None:
    """For an answer that was being worked out while its source changed."""
    its_messages = select(messages.c.id).filter_by(interaction_id=interaction_id)
    _blank(connection, _cited.message_id.in_(its_messages), _is_orphan())


def follow(connection: Connection, filename: str, old: Sequence[Chunk], new: Sequence[Chunk]) -> None:
    """Point the citations at the new version where it says the same, and erase the rest."""
    _follow(connection, filename, _NewVersion(old, new))


def follow_rereading(
    connection: Connection, filename: str, old: Sequence[Chunk], new: Sequence[Chunk], *, omits: bool
) -> None:
    """The same file as a newer reader has laid it out. It takes nothing back unless it `omits` something."""
    _follow(connection, filename, _NewReading(old, new, omits=omits))


def _follow(connection: Connection, filename: str, change: "_NewVersion | _NewReading") -> None:
    ours = [*_of_document(filename), _is_orphan()]
    replies = select(messages.c.id, messages.c.content, _cited.chunk_id).join(citations).where(*ours)
    is_retracted = cache(change.retracts)
    with connection.execute(replies.execution_options(yield_per=_BATCH)) as rows:
        retracted = {row.id for row in rows if is_retracted(_MARKER.sub("", row.content), row.chunk_id)}
    _erase_answers(connection, retracted)
    quoted = select(_cited.chunk_id, _cited.section_heading, _cited.excerpt).where(*ours).distinct()
    for row in connection.execute(quoted).all():
        if chunk := change.holder(row.chunk_id, row.excerpt, row.section_heading):
            moved = update(citations).where(*ours).filter_by(chunk_id=row.chunk_id, excerpt=row.excerpt)
            place = {"page": chunk.passage.page, "section_heading": chunk.passage.section_heading}
            connection.execute(moved.values(chunk_id=chunk.id, **place))
    _blank(connection, *ours)
    study_items.follow(connection, filename, change.holder_of_item)


class _NewVersion:
    def __init__(self, old: Sequence[Chunk], new: Sequence[Chunk]) -> None:
        self._old, self._new = {chunk.id: chunk for chunk in old}, new
        self._said, self._kept = (_runs(_texts(chunks), 3) for chunks in (old, new))
        self._contents = {chunk.passage.content for chunk in new}
        self._under: dict[str | None, list[Chunk]] = defaultdict(list)
        for chunk in new:
            self._under[chunk.passage.section_heading].append(chunk)
        known = {chunk.passage.section_heading for chunk in old}
        self._under_new_headings = [chunk for chunk in new if chunk.passage.section_heading not in known]

    def retracts(self, answer: str, chunk_id: UUID) -> bool:
        runs = _runs([answer], 3)
        said = runs & self._said
        if said - self._kept:
            return True
        if len(said) >= _QUOTED_SHARE * len(runs):
            return False
        # A chat model's own words can't be compared, so they go with any change to what it read.
        return chunk_id not in self._old or self._old[chunk_id].passage.content not in self._contents

    def holder(self, chunk_id: UUID, excerpt: str, heading: str | None = None) -> Chunk | None:
        """The chunk that has the excerpt now. The same words in another section say something else."""
        before = self._old.get(chunk_id)
        section = self._under.get(before.passage.section_heading if before else heading, [])
        if before and not section:  # Its heading may only have been reworded, as a title is each year.
            same = (c for c in self._under_new_headings if c.passage.content == before.passage.content)
            return next(same, None)
        if before and len({chunk.passage.headings for chunk in section}) > 1:
            section = [chunk for chunk in section if chunk.passage.headings == before.passage.headings]
        if holders := [chunk for chunk in section if excerpt in chunk.passage.content]:
            return min(holders, key=lambda chunk: abs(chunk.position - (before.position if before else 0)))
        # The section may have been cut into passages at other places.
        excerpt = " ".join(excerpt.split())
        if excerpt not in " ".join(" ".join(chunk.passage.content for chunk in section).split()):
            return None
        return _closest(section, excerpt)

    def holder_of_item(self, chunk_id: UUID, excerpt: str, question: str) -> Chunk | None:
        """A card outlasts a heading's new name, unless its question names the old one."""
        if chunk := self.holder(chunk_id, excerpt):
            return chunk
        before = self._old.get(chunk_id)
        heading = before and before.passage.section_heading
        if not heading or heading in self._under or heading.casefold() in question.casefold():
            return None
        holders = [chunk for chunk in self._new if excerpt in chunk.passage.content]
        return holders[0] if len(holders) == 1 else None


class _NewReading:
    def __init__(self, old: Sequence[Chunk], new: Sequence[Chunk], *, omits: bool) -> None:
        self._old, self._new = {chunk.id: chunk for chunk in old}, new
        self._gone = _pieces(_texts(old)) - _pieces(_texts(new)) if omits else set()
        self._on_page: dict[int | None, list[Chunk]] = defaultdict(list)
        for chunk in new:
            self._on_page[chunk.passage.page].append(chunk)

    def retracts(self, answer: str, _chunk_id: UUID) -> bool:
        return not self._gone.isdisjoint(_pieces([answer]))

    def holder(self, chunk_id: UUID, excerpt: str, heading: str | None = None) -> Chunk | None:
        if self.retracts(excerpt, chunk_id):
            return None
        before = self._old.get(chunk_id)
        near = (before and self._on_page.get(before.passage.page)) or self._new
        heading = before.passage.section_heading if before else heading
        section = [chunk for chunk in near if chunk.passage.section_heading == heading]
        holders = [chunk for chunk in section or near if excerpt in chunk.passage.content]
        return holders[0] if holders else _closest(section or near, excerpt)

    def holder_of_item(self, chunk_id: UUID, excerpt: str, _question: str) -> Chunk | None:
        """A card goes if its sentence now reads otherwise, since it may have been made from a misreading."""
        chunk = self.holder(chunk_id, excerpt)
        return chunk if chunk and excerpt in chunk.passage.content else None


def _closest(chunks: Sequence[Chunk], excerpt: str) -> Chunk | None:
    wanted = _pieces([excerpt])
    return max(chunks, key=lambda chunk: len(wanted & _pieces([chunk.passage.content])), default=None)


def _pieces(texts: Iterable[str]) -> set[str]:
    """Runs of letters and of digits, so that "km2", "km^2" and "km²" are the same two."""
    plain = (unicodedata.normalize("NFKC", _RAISED.sub(r" \g<0> ", text)).casefold() for text in texts)
    return {piece for text in plain for piece in re.findall(r"\d+|[^\W\d_]+", text)}


def _texts(chunks: Sequence[Chunk]) -> Iterable[str]:
    yield " ".join(chunk.passage.content for chunk in chunks)
    yield from {heading for chunk in chunks for heading in chunk.passage.headings}


def _runs(texts: Iterable[str], size: int) -> set[int]:
    """Every run of so many words, as a hash to save memory."""
    found: set[int] = set()
    for text in texts:
        words = re.findall(r"\w+", text.casefold())
        found.update(map(hash, zip(*(words[start:] for start in range(size)), strict=False)))
    return found


def _of_document(filename: str) -> list[ColumnElement[bool]]:
    return [_cited.source_document == filename, _cited.excerpt != ""]


def _is_orphan() -> ColumnElement[bool]:
    return ~exists().where(tables.chunks.c.id == _cited.chunk_id)


def _blank(connection: Connection, *conditions: ColumnElement[bool]) -> None:
    blanked = update(citations).where(*conditions).values(_BLANK).returning(_cited.message_id)
    _erase_answers(connection, set(connection.scalars(blanked)))


def _erase_answers(connection: Connection, message_ids: Collection[UUID]) -> None:
    ids, erased = list(message_ids), set[UUID]()
    for start in range(0, len(ids), _BATCH):
        these = messages.c.id.in_(ids[start : start + _BATCH])
        theirs = connection.scalars(select(messages.c.interaction_id).where(these)).all()
        erased.update(theirs)
        answered = select(interactions.c.id).where(interactions.c.id.in_(theirs)).filter_by(status="answered")
        connection.execute(
            update(messages).where(these, messages.c.interaction_id.in_(answered)).values(content=ERASED)
        )
        # The message that a question was about may have been an earlier quotation.
        about = (messages.c.interaction_id.in_(theirs), messages.c.selected_text.is_not(None))
        with_selection = interactions.c.id.in_(select(messages.c.interaction_id).where(*about))
        connection.execute(update(interactions).where(with_selection).values(standalone=None))
        connection.execute(update(messages).where(*about).values(selected_text=None))
    if erased:
        _hold_back(connection, erased)


def _hold_back(connection: Connection, interaction_ids: Collection[UUID]) -> None:
    """A reply may be waiting for its platform to come back."""
    for row in connection.execute(select(jobs.c.id, jobs.c.outcome).filter_by(state="answered")).all():
        outcome = Outcome.model_validate_json(row.outcome)
        if isinstance(outcome.content, Reply) and outcome.content.response.interaction_id in interaction_ids:
            instead = outcome.model_copy(update={"content": error_reply(_ASK_AGAIN)}).model_dump_json()
            connection.execute(update(jobs).filter_by(id=row.id, state="answered").values(outcome=instead))
