"""The one place that chooses the real parts. Each is built, and its libraries imported, on first use."""

from __future__ import annotations

import logging
from contextlib import ExitStack, closing
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

from core.errors import FootnoteError, UnavailableError
from core.health.circuits import Circuits
from core.health.tally import MemoryTally, Tally
from core.settings import Settings
from core.store import documents, knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import DEFAULT_NAME, OPERATOR, StoredKb
from core.store.schema import ensure_current
from kb.languages import ModelPair

if TYPE_CHECKING:
    from uuid import UUID

    from dramatiq import Broker
    from redis import Redis

    from bots.commands.context import CommandServices
    from bots.web.services import Services
    from core.answering.pipeline import Pipeline
    from core.answering.steps import Steps
    from core.chats import ChannelReader
    from core.models.chat import ChatModel
    from core.models.pool import ModelPool
    from core.places import Platform
    from core.protocols import Replier, Retriever
    from kb.feedback.disagreements import Disagreements
    from kb.feedback.gaps import Gaps
    from kb.feedback.teaching import Teacher
    from kb.glossary.glossaries import Glossaries
    from kb.index.interface import Index
    from kb.ingest import Ingester
    from kb.minority import Minority
    from kb.reranking import Scoring
    from kb.sources.syncing import Sources
    from kb.study.quiz_maker import QuizMaker
    from workers.queue import DramatiqQueue

log = logging.getLogger(__name__)


class App(ExitStack):
    """Leaving its `with` block closes whatever was built, last first."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings

    @cached_property
    def database(self) -> Database:
        database = self.enter_context(closing(Database(self.settings)))
        # Only an upgrade or a chosen key can leave addresses to encrypt.
        if ensure_current(database) or self.settings.secret_keys:
            from kb.sources.secret_addresses import seal_stored

            seal_stored(database, self.settings)
        return database

    @cached_property
    def circuits(self) -> Circuits:
        return Circuits(self.database, self.settings)

    @cached_property
    def models(self) -> ModelPool:
        from core.models.pool import ModelPool

        # Through a lambda, since downloading models must not need the database.
        return self.enter_context(ModelPool(self.settings, lambda: self.circuits.embeddings.guard()))

    @cached_property
    def index(self) -> Index:
        from kb.index.embedded import EmbeddedIndex

        embedded = partial(EmbeddedIndex, self.database, self.settings.home / "index")
        if not self.settings.qdrant.url:
            return self.enter_context(closing(embedded()))

        from kb.index.fallback import FallbackIndex
        from kb.index.server import ServerIndex

        server = ServerIndex(self.database, self.settings.qdrant)
        return self.enter_context(closing(FallbackIndex(server, embedded, self.circuits.qdrant)))

    @property
    def index_if_open(self) -> Index | None:
        """For chores that must not open an index in a process that has had no use for one."""
        return vars(self).get("index")

    @cached_property
    def retriever(self) -> Retriever:
        """For lists of passages, in which every score counts."""
        from kb.reranking import read_all

        return self._search(read_all)

    @cached_property
    def answer_retriever(self) -> Retriever:
        """For questions, which need only the best few."""
        from kb.reranking import read_likeliest

        return self._search(read_likeliest)

    def _search(self, scoring: Scoring) -> Retriever:
        from kb.search import HybridSearch

        return HybridSearch(self.database, self.index, self.models, self.settings, self._minority, scoring)

    @cached_property
    def _minority(self) -> Minority:
        from kb.minority import Minority

        return Minority(self.database, self.models)

    @cached_property
    def ingester(self) -> Ingester:
        from kb.ingest import Ingester

        def preload(kb_id: UUID, document_id: UUID) -> None:
            if index := self.index_if_open:
                index.preload(kb_id, document_id)

        return self.enter_context(closing(Ingester(self.database, self.models, self.settings, preload)))

    @cached_property
    def sources(self) -> Sources:
        from kb.sources.secret_addresses import seal_stored
        from kb.sources.syncing import Sources

        seal_stored(self.database, self.settings)  # in case the upgrade was cut short
        return Sources(self.database, self.ingester, self.settings, open_channel=self.open_channel)

    def open_channel(self, workspace: str, channel_id: str) -> ChannelReader:
        platform, _, workspace_id = workspace.partition(":")
        if not (replier := self.repliers.get(cast("Platform", platform))):
            raise FootnoteError(
                f"This process has no token for {platform.title()}, so it can't read the channel."
            )
        return replier.open_channel(workspace_id, channel_id)

    @cached_property
    def glossaries(self) -> Glossaries:
        from kb.glossary.glossaries import Glossaries

        return Glossaries(self.database)

    @cached_property
    def chat_model(self) -> ChatModel:
        from core.models.chat import ChatModel

        return self.enter_context(closing(ChatModel(self.settings.openai, self.circuits.chat)))

    @cached_property
    def steps(self) -> Steps:
        from core.answering.steps import Steps

        writer = None
        if self.settings.openai.chat_model:
            from core.answering.compose.writing import Writer

            writer = Writer(self.chat_model, self.models, self.database)
        return Steps(self.database, self.models, self.answer_retriever, self.glossaries, writer)

    @cached_property
    def pipeline(self) -> Pipeline:
        from core.answering.pipeline import Pipeline

        return Pipeline(self.database, self.models, self.steps, self.circuits, self.settings)

    @cached_property
    def quiz_maker(self) -> QuizMaker:
        from kb.study.quiz_maker import QuizMaker

        writer = None
        if self.settings.openai.chat_model:
            from kb.study.writing import ItemWriter

            writer = ItemWriter(self.chat_model, self.models)
        return QuizMaker(self.database, self.models, self.retriever, writer)

    @cached_property
    def gaps(self) -> Gaps:
        from kb.feedback.gaps import Gaps

        return Gaps(self.database, self.models, self.retriever, self.pipeline)

    @cached_property
    def disagreements(self) -> Disagreements:
        from kb.feedback.disagreements import Disagreements

        return Disagreements(self.database, self.models, self.retriever)

    @cached_property
    def teacher(self) -> Teacher:
        from kb.feedback.teaching import Teacher

        return Teacher(self.database, self.models, self.gaps, self.settings)

    @cached_property
    def redis(self) -> Redis | None:
        from workers.broker import connect

        url = self.settings.redis_url
        return self.enter_context(connect(url, verify=self.settings.redis_verify)) if url else None

    @cached_property
    def broker(self) -> Broker:
        from workers.broker import make_broker

        return self.enter_context(closing(make_broker(self.redis)))

    @cached_property
    def tally(self) -> Tally:
        from workers.broker import RedisTally

        return RedisTally(self.redis) if self.redis else MemoryTally()

    @cached_property
    def queue(self) -> DramatiqQueue:
        from workers.queue import DramatiqQueue
        from workers.sweeper import Sweeper

        queue = self.enter_context(closing(DramatiqQueue(self.database, self.broker)))
        sweeper = Sweeper(self.database, queue)
        sweeper.start()
        self.callback(sweeper.stop)
        return queue

    @cached_property
    def repliers(self) -> dict[Platform, Replier]:
        from workers.silent import SilentReplier

        repliers: dict[Platform, Replier] = {"web": SilentReplier()}
        if self.settings.slack.bot_token:
            from bots.slack.api import web_client
            from bots.slack.replier import SlackReplier

            repliers["slack"] = SlackReplier(web_client(self.settings.slack))
        if self.settings.discord.token:
            from bots.discord.replier import DiscordReplier

            repliers["discord"] = self.enter_context(closing(DiscordReplier(self.settings.discord)))
        return repliers

    @cached_property
    def services(self) -> CommandServices:
        from bots.commands.context import CommandServices

        return CommandServices(self.database, self.settings, self.glossaries, self.circuits)

    @cached_property
    def web_services(self) -> Services:
        from bots.web.services import Services

        return Services(self.database, self.settings, self.circuits, self.tally, self.queue, self)

    def download_models(self) -> None:
        for pair in [(self.settings.embedding_model, self.settings.reranker_model), *self.models_in_use()]:
            self.models.download(*pair)
        if self.settings.openai.chat_model:
            self.models.download_entailment()
        with self.database.read() as connection:
            existing = knowledge_bases.list_all(connection)
            mixed = [
                kb
                for kb in existing
                if kb.language == "auto" and documents.foreign_languages(connection, kb.id)
            ]
        try:
            for pair in {ModelPair.of(kb).multilingual() for kb in mixed}:
                self.models.download(*pair)
        except UnavailableError as error:
            # They serve only a few of the documents, so the rest should not wait for them.
            log.warning("Documents in other languages than English will often be missed: %s", error)

    def models_in_use(self) -> set[tuple[str, str]]:
        """The embedding model and the reranker of each knowledge base that has been indexed."""
        with self.database.read() as connection:
            existing = knowledge_bases.list_all(connection)
        return {(kb.embedding_model, kb.reranker_model) for kb in existing if kb.revision}

    def knowledge_base(self, name: str, *, create: bool = False) -> StoredKb:
        """One of the operator's. The default one always exists."""
        with self.database.read() as connection:
            if kb := knowledge_bases.find(connection, OPERATOR, name):
                return kb
        if not create and knowledge_bases.normal_name(name) != DEFAULT_NAME:
            raise FootnoteError(
                f"There is no knowledge base named {name!r}; `footnote add PATH --kb NAME` creates one."
            )
        with self.database.write() as connection:
            return knowledge_bases.find_or_create(connection, OPERATOR, name, self.settings)
