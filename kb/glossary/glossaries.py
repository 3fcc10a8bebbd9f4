"""Each knowledge base's glossary, held in memory. Adapters use this too, so it imports no model."""

import logging
import math
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from uuid import UUID

import yaml

from core.errors import UnreadableFileError
from core.passages import Chunk, GlossaryMatches, Hit
from core.store import chunks, documents, glossaries
from core.store.database import Database
from core.store.glossaries import StoredGlossary
from core.store.knowledge_bases import StoredKb
from kb.glossary import definitions
from kb.glossary.definitions import Definition
from kb.glossary.entries import GlossaryEntry, entry_text
from kb.glossary.formatting import entry_markdown
from kb.glossary.intent import defined_by, language_wanted, rewordings
from kb.glossary.lookup import NAME_POINTS, Location, Lookup
from kb.glossary.parsing import passage_of, stored_entries

# The least recently used is dropped, which is also how those of deleted knowledge bases go.
MAX_KNOWLEDGE_BASES = 1000
# In log-odds. The question named this very entry.
DEFINED_SCORE = 5.0

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Held:
    lock: threading.Lock = field(default_factory=threading.Lock)
    revision: int | None = None
    files: dict[StoredGlossary, dict[GlossaryEntry, Location]] = field(default_factory=dict)
    lookup: Lookup = field(default_factory=lambda: Lookup({}))


class Glossaries:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._held: OrderedDict[UUID, _Held] = OrderedDict()

    def consult(self, kb: StoredKb, question: str) -> GlossaryMatches:
        lookup = self._lookup(kb)
        if not lookup.locations:
            return GlossaryMatches()
        mentions = lookup.names.mentions(question)
        language = language_wanted(question, mentions)
        return GlossaryMatches(
            entries=tuple(
                _hit(lookup, entry, entry_markdown(entry, language), _log_odds(score))
                for entry, score in lookup.search(question, mentions)
            ),
            defined=tuple(
                _hit(lookup, entry, entry_text(entry), DEFINED_SCORE)
                for entry in defined_by(lookup, question)
            ),
            rewordings=rewordings(lookup, question, mentions),
        )

    def define(self, kb: StoredKb, term: str) -> Definition:
        return definitions.define(self._lookup(kb), term)

    def suggest(self, kb: StoredKb, prefix: str, limit: int) -> list[str]:
        """Names for autocomplete. `define` finds each of them."""
        return definitions.suggest(self._lookup(kb), prefix, limit)

    def _lookup(self, kb: StoredKb) -> Lookup:
        with self._lock:
            held = self._held.get(kb.id) or self._held.setdefault(kb.id, _Held())
            self._held.move_to_end(kb.id)
            if len(self._held) > MAX_KNOWLEDGE_BASES:
                self._held.popitem(last=False)
        # A lock of its own, so that loading one knowledge base does not hold up the others.
        with held.lock:
            if held.revision != kb.revision:
                self._reload(held, kb)
            return held.lookup

    def _reload(self, held: _Held, kb: StoredKb) -> None:
        with self._database.read() as connection:
            stored = [file for layer in kb.layers for file in glossaries.list_in(connection, layer.id)]
        if stored != list(held.files):
            files = {file: held.files.get(file) or self._load(file) for file in stored}
            held.lookup = Lookup({entry: at for file in files.values() for entry, at in file.items()})
            held.files = files
        held.revision = kb.revision

    def _load(self, file: StoredGlossary) -> dict[GlossaryEntry, Location]:
        with self._database.read() as connection:
            content = documents.original(connection, file.document_id)
            ids = chunks.ids_of(connection, file.document_id)
        if content is None or not ids:  # removed just now
            return {}
        try:
            entries = stored_entries(content)
        except (UnreadableFileError, yaml.YAMLError):
            entries = []
        if not 0 < len(entries) <= len(ids):
            # Another release stored it. Its passages are still searched, and questions must not fail.
            log.warning("The glossary %r no longer reads as it was stored; remove and add it.", file.filename)
            return {}
        return {entry: Location(file, position, ids[position]) for position, entry in enumerate(entries)}


def _hit(lookup: Lookup, entry: GlossaryEntry, content: str, score: float) -> Hit:
    file, position, chunk_id = lookup.locations[entry]
    return Hit(
        Chunk(chunk_id, file.filename, file.url, passage_of(entry, content, position, file.filename)), score
    )


def _log_odds(score: int) -> float:
    """One word of a name is even odds."""
    return math.log(max(score, 1) / NAME_POINTS)
