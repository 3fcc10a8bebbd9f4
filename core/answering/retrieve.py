"""Step two: what may answer a query. Where it can be read in several ways, the documents decide."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from core.answering.taught import TaughtAnswers, TaughtMatch
from core.answering.understand.followups import FEW_KEYWORDS
from core.answering.understand.query import Query
from core.language.keywords import keywords
from core.language.labels import spelled_as_in
from core.language.pieces import is_row
from core.language.rows import covers, matching_rows
from core.language.tracebacks import is_explained_in
from core.logistic import EVEN_ODDS, log_odds
from core.models.pool import ModelPool
from core.passages import Chunk, Hit, Results, for_models, in_turns, title, with_row_names
from core.protocols import Retriever
from core.schemas import ServiceName
from core.store import chunks, links
from core.store.conversations import Turn
from core.store.database import Database
from core.store.knowledge_bases import StoredKb

# These are in the reranker's log-odds. At this score, no other reading is tried.
CONVINCING = 4.0
# A later, less likely reading has to win by this much.
READING_MARGIN = 2.0
# Passages that may well answer, that are off the topic, and that have nothing to do with the question.
FAIR, OFF_TOPIC, UNRELATED = -3.0, -7.0, -10.0
WEIGHED = 5
ROW_SCORE = 2.0


@dataclass(frozen=True, slots=True)
class Finding:
    """The passages for one reading of a question."""

    query: str
    hits: Sequence[Hit]  # best first, never empty
    reranker: str
    whole: bool = True  # false if the query makes sense only in its conversation
    searched: str = ""  # the text that was searched for

    @property
    def score(self) -> float:
        return self.hits[0].score

    @property
    def chunk(self) -> Chunk:
        return self.hits[0].chunk


@dataclass(frozen=True, slots=True)
class Candidates:
    finding: Finding | None = None
    further: Sequence[Hit] = ()  # what the other readings found, for a chat model that has room
    taught: TaughtMatch | None = None
    defined: Sequence[Hit] = ()  # the glossary's entries, when only their meaning is asked for
    linked: Chunk | None = None  # an admin has said that it answers this wording
    missed: frozenset[ServiceName] = frozenset()  # what search had to do without

    @property
    def is_settled(self) -> bool:
        """Whether no passage that a search finds could change the answer."""
        return bool(self.linked) or (self.taught.exact if self.taught else bool(self.defined))


class Retrieval:
    def __init__(self, database: Database, models: ModelPool, retriever: Retriever) -> None:
        self._database = database
        self._models = models
        self._retriever = retriever
        self._taught = TaughtAnswers(database, models)

    def retrieve(self, kb: StoredKb, query: Query, chosen: Candidates | None = None) -> Candidates:
        """`chosen` spares looking those up again."""
        chosen = chosen or self.chosen(kb, query)
        if chosen.is_settled:
            return chosen
        found = self.search(kb, query)
        return replace(
            chosen, finding=found.finding, further=found.further, missed=chosen.missed | found.missed
        )

    def chosen(self, kb: StoredKb, query: Query, defined: Sequence[Hit] = ()) -> Candidates:
        """What a person has written or picked for such a question. One that names a file wants none of it."""
        with self._database.read() as connection:
            found = (
                links.chunk_for(connection, layer.id, w) for layer in kb.layers for w in query.standalone
            )
            linked = next(filter(None, found), None)
        if query.documents:
            return Candidates(linked=linked)
        match = self._taught.closest(kb, [*query.standalone, *query.rewordings], max(1, len(query.parts)))
        return Candidates(None, (), match, defined, linked, match.missed if match else frozenset())

    def search(self, kb: StoredKb, query: Query) -> Candidates:
        searches = _Searches(self._retriever, self._models, kb, query)
        finding = searches.likeliest()
        used = {hit.chunk.id for hit in finding.hits} if finding else set()
        further = [
            hit
            for hit in in_turns(*(found.hits for found in searches.made.values()))
            if hit.chunk.id not in used
        ]
        return Candidates(finding, further, missed=frozenset(searches.missed))

    def cited(self, kb: StoredKb, turn: Turn) -> list[Hit]:
        """An earlier answer's sources, as far as they are still there."""
        with self._database.read() as connection:
            live = chunks.live(connection, kb.id, dict(turn.sources))
        return [Hit(live[id_], log_odds(relevance)) for id_, relevance in turn.sources if id_ in live]


class _Searches:
    def __init__(self, retriever: Retriever, models: ModelPool, kb: StoredKb, query: Query) -> None:
        self._retriever, self._models, self._kb, self._query = retriever, models, kb, query
        self._results: dict[str, Results] = {}
        self._own_scores: dict[tuple[str, UUID], float] = {}
        self.made: dict[str, Finding] = {}
        self.missed: set[ServiceName] = set()

    def likeliest(self) -> Finding | None:
        """The readings are compared by their likeliest passages, and then the winner's others are read."""
        completed: set[str] = set()
        while finding := self._compared():
            # Between answering and refusing, another reading's passages may tip the scale.
            is_close_call = FAIR <= finding.score < EVEN_ODDS
            if not (due := ({*self.made} if is_close_call else {finding.searched}) - completed):
                break
            for text in due:
                self._results[text] = self._retriever.completed(self._results[text])
                del self.made[text]
            completed |= due
        return finding

    def _compared(self) -> Finding | None:
        query = self._query
        if query.selection:
            return _likeliest(self._search(query.selection), self._search(query.text))
        rewritten = _likeliest(*map(self._borrowing, query.rewrites))
        if rewritten and rewritten.score >= CONVINCING:
            return rewritten
        wordings = list(filter(None, map(self._search, (query.text, *query.rewordings))))
        if not wordings:
            return rewritten
        plain = max(wordings, key=lambda found: found.score)
        alone = None if rewritten and query.is_fragment else plain
        in_topic = None
        if query.topic and not (alone and alone.score >= CONVINCING):
            in_topic = self._borrowing(" ".join([plain.query, *query.topic]))
            # The topic serves to find the passage. What to quote from it is for the question alone to say.
            in_topic = in_topic and replace(in_topic, query=plain.query, whole=False)
            if in_topic and not query.new_words <= set(keywords(in_topic.chunk.titled_content)):
                in_topic = None

        best = _likeliest(rewritten, in_topic, alone) or plain
        agreeing = [found for found in (rewritten, in_topic, alone) if found and found.chunk == best.chunk]
        best = max(agreeing, key=lambda found: found.score, default=best)
        if rewritten and (rewritten in agreeing or not alone) and len(keywords(query.text)) <= FEW_KEYWORDS:
            return replace(best, query=rewritten.query, whole=True)
        return best

    def _search(self, text: str) -> Finding | None:
        if text not in self._results:
            self._results[text] = self._retriever.search(self._kb, text, self._query.documents)
        results = self._results[text]
        self.missed |= results.missed
        if results.hits and text not in self.made:
            hits = [with_error_floor(text, with_row_floor(results.query, hit)) for hit in results.hits]
            self.made[text] = self._ordered(Finding(results.query, hits, results.reranker, searched=text))
        return self.made.get(text)

    def _borrowing(self, text: str) -> Finding | None:
        """Words borrowed from the conversation can earn a good score alone, whatever is asked now."""
        if not (found := self._search(text)):
            return None
        question = spelled_as_in(found.query, self._query.text)
        # "How fast is it?" fits no passage well by itself.
        least = UNRELATED if self._query.is_fragment else OFF_TOPIC
        hits = list(found.hits[:WEIGHED])
        for position, hit in enumerate(hits):
            if keywords(question) and not _shared(question, hit.chunk):
                own = least if hit.is_forecast else self._own_score(found.reranker, question, hit.chunk)
                hits[position] = replace(hit, score=min(own, hit.score)) if own <= least else hit
        return self._ordered(replace(found, hits=hits))

    def _own_score(self, reranker: str, question: str, chunk: Chunk) -> float:
        if (question, chunk.id) not in self._own_scores:
            text = for_models(chunk.filename, chunk.passage)
            [self._own_scores[question, chunk.id]] = self._models.reranker(reranker).score(question, [text])
        return self._own_scores[question, chunk.id]

    def _ordered(self, found: Finding) -> Finding:
        standing = self._models.reranker_profile(found.reranker).standing
        return replace(found, hits=sorted(found.hits, key=standing, reverse=True))


def with_row_floor(query: str, hit: Hit) -> Hit:
    """The reranker learnt from prose. It marks a table down even when a row has all the question's words."""
    passage = hit.chunk.passage
    rows = [row for row in with_row_names(passage).split("\n") if is_row(row)]
    place = title(hit.chunk.filename, passage)
    if hit.score < ROW_SCORE and any(
        covers(query, f"{place}\n{rows[n]}") for n in matching_rows(query, rows)
    ):
        return replace(hit, score=ROW_SCORE)
    return hit


def with_error_floor(query: str, hit: Hit) -> Hit:
    """It marks down the passage on an error too, for lacking the rest of the asker's message."""
    is_explained = hit.score < CONVINCING and is_explained_in(query, hit.chunk.titled_content)
    return replace(hit, score=CONVINCING) if is_explained else hit


def _likeliest(*findings: Finding | None) -> Finding | None:
    best = None
    for finding in findings:
        if finding and (best is None or finding.score > best.score + READING_MARGIN):
            best = finding
    return best


def _shared(question: str, chunk: Chunk) -> int:
    """Outer headings and the file's name are left out: they are common to too many passages."""
    text = f"{chunk.passage.section_heading or ''}\n{chunk.passage.content}"
    return len(set(keywords(question)).intersection(keywords(text)))
