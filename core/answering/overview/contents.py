"""What there is to read: the documents, and a course's lectures."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from sqlalchemy import Connection

from core.answering.overview.message import MOST_ITEMS, cite, listing, named
from core.answering.overview.names import FORMS, in_order, name_of, plain_heading
from core.answering.overview.sections import main_sections
from core.answering.overview.statements import statements_of
from core.answering.overview.targets import Part, Target, chunks_of, parts_in
from core.answers import Answer
from core.language.lexicon import COURSE_HEADINGS, TAUGHT_KINDS
from core.language.text import counted
from core.passages import Chunk
from core.schemas import Citation
from core.store import chunks
from core.store.knowledge_bases import StoredKb

# For the topics of all the lectures together.
TOPICS_CHARS = 900
_DESCRIPTION = re.compile(rf"[\W\d]*(?:{COURSE_HEADINGS})\W*", re.IGNORECASE)


def list_documents(connection: Connection, kb: StoredKb) -> Answer | None:
    files, _ = parts_in(connection, kb)
    items = [
        (named(part.title or _spaced(part.filename), 50), cite(chunk))
        for part in files[:MOST_ITEMS]
        for chunk in _opening(connection, part)
    ]
    lead, closing = f"I have {counted(len(files), 'document')}:", "Ask a question, or for a summary of one."
    return listing(lead, items, closing, total=len(files)) if items else None


def list_lectures(connection: Connection, kb: StoredKb) -> Answer | None:
    """With the course's own description. None without lectures, or with those of several courses."""
    files, sections = parts_in(connection, kb)
    lectures = _lectures(files) or _lectures(sections)
    if not lectures:
        return None
    items = [item for part in _descriptions(sections) for item in _described(connection, part)]
    total = len(items) + len(lectures)
    for name, part in lectures[:MOST_ITEMS]:
        found = chunks_of(connection, Target((part,)))
        topics = _topics(part, found, max(40, TOPICS_CHARS // len(lectures)))
        items += [(f"**{named(name)}**{': ' * bool(topics)}{topics}", cite(chunk)) for chunk in found[:1]]
    return listing("From the material that I have, the course covers:", items, total=total)


def description(connection: Connection, kb: StoredKb) -> Target | None:
    return next((Target((part,)) for part in _descriptions(parts_in(connection, kb)[1])), None)


def _descriptions(sections: Sequence[Part]) -> list[Part]:
    """The first, if one document alone has any."""
    found = [part for part in sections if _DESCRIPTION.fullmatch(part.headings[-1])]
    return found[:1] if len({part.document_id for part in found}) == 1 else []


def _described(connection: Connection, part: Part) -> list[tuple[str, Citation]]:
    for chunk in _opening(connection, part):
        if usable := [statement for statement in statements_of(chunk) if statement.merit > -0.3]:
            return [(named(usable[0].text, 300), cite(chunk, usable[0].excerpt))]
    return []


def _lectures(parts: Sequence[Part]) -> list[tuple[str, Part]]:
    """Those of the commonest kind, by number, each with a name such as "Lecture 3"."""
    labelled = [
        (label, part)
        for part in parts
        for label in name_of(part.headings[-1] if part.headings else f"{part.filename} - {part.title}").labels
        if label[0] in TAUGHT_KINDS
    ]
    kinds = Counter(kind for kind, _ in {label for label, _ in labelled})
    if not kinds or ((kind := max(sorted(kinds), key=kinds.__getitem__)) and kinds[kind] < 2):
        return []
    of_kind = [(number, part) for (own, number), part in labelled if own == kind]
    courses = {
        part.document_id if part.headings else name_of(str(PurePosixPath(part.filename).parent)).words - FORMS
        for _, part in of_kind
    }
    first = dict(reversed(of_kind))
    if len(courses) > 1 and len(first) < len(of_kind):
        return []
    return [(f"{kind.capitalize()} {number}", first[number]) for number in sorted(first, key=in_order)]


def _topics(part: Part, found: Sequence[Chunk], room: int) -> str:
    """What its title says after the number, or else its largest sections' headings."""
    title = plain_heading(part.headings[-1] if part.headings else part.title)
    if said := re.search(r"\d[a-z]?\s*[:.–—-]\s*(\D.*)", title):
        return named(said[1], room)
    sections = [
        section for section in main_sections(found, len(part.headings), part.title) if section.heading
    ]
    kept: set[str] = set()
    for section in sorted(sections, key=lambda section: -section.weight):
        if sum(len(heading) + 2 for heading in kept) + len(section.heading) <= room:
            kept.add(section.heading)
    headings = dict.fromkeys(section.heading for section in sections if section.heading in kept)
    return "; ".join(named(heading, room) for heading in headings) or named(_spaced(part.filename), room)


def _opening(connection: Connection, part: Part) -> list[Chunk]:
    """Empty if the document has just gone."""
    return chunks.between(connection, part.document_id, part.first, part.first)


def _spaced(filename: str) -> str:
    return re.sub(r"[-_\s]+", " ", PurePosixPath(filename).stem)
