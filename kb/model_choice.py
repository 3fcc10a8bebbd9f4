"""Keeping a knowledge base on the models that its documents' languages call for, and saying so."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from core.errors import FootnoteError, UnavailableError, UnreadableFileError
from core.language.detection import REAL_SHARE, is_foreign, language_name
from core.language.text import non_latin_share
from core.models.pool import ModelPool
from core.passages import Passage
from core.schemas import Document
from core.settings import Settings
from core.store import documents, knowledge_bases
from core.store.database import Database
from core.store.knowledge_bases import Language, StoredKb
from kb.backfill import describe_older_documents
from kb.languages import ModelPair
from kb.progress import Progress, unwatched
from kb.readers.isolation import IsolatedReader
from kb.rebuilding import Rebuilder

log = logging.getLogger(__name__)

_NOT_DOWNLOADED = "the multilingual models, which could not be downloaded from Hugging Face"


class ModelChoice:
    def __init__(
        self, database: Database, models: ModelPool, settings: Settings, reader: IsolatedReader
    ) -> None:
        self._database = database
        self._models = models
        self._settings = settings
        self._reader = reader
        self._rebuilder = Rebuilder(database, models, settings)

    def prepare(
        self, document: Document, passages: Sequence[Passage], languages: Sequence[str], progress: Progress
    ) -> list[str]:
        """Ready the models for a document that is about to be embedded. Returns what to tell the uploader."""
        if not languages:
            return []
        had_older = describe_older_documents(self._database, self._reader, document.kb_id)
        before = self._rebuilder.current(document.kb_id)
        foreign = next(filter(is_foreign, languages), None)
        if not (foreign or had_older) and ModelPair.of(before) == ModelPair.of(before).english(
            self._settings
        ):
            return []
        it_is = (
            f"It is {'' if foreign == languages[0] else 'partly '}in {language_name(foreign)}"
            if foreign
            else ""
        )
        with self._database.read() as connection:
            counts = documents.passages_by_language(connection, before.id, but=document.filename)
        counts[languages[0]] += len(passages)
        try:
            if foreign and before.language == "auto":
                self._models.download(*ModelPair.of(before).multilingual())
        except UnavailableError as error:
            if non_latin_share("".join(passage.content for passage in passages[:100])) < REAL_SHARE:
                return [f"{it_is} and will often be missed without {_NOT_DOWNLOADED}."]
            # Indexed with the English models, it would be listed but hardly ever found.
            raise UnreadableFileError(
                f"Its language needs {_NOT_DOWNLOADED}; connect to the network and add it again."
            ) from error
        after = before
        with suppress(UnavailableError):  # The present models still serve, and upkeep will try again.
            after = self._rebuilder.to_bulk(before.id, counts, lambda _share: progress(0))
            if had_older or after != before:
                self.embed_minority(before.id)
        return self._notes(before, after, it_is)

    def complete(self, kb_id: UUID, languages: Sequence[str]) -> None:
        """For a document whose passages are stored, before it is published."""
        if any(map(is_foreign, languages)):
            with suppress(UnavailableError):  # `prepare` has said so.
                self._rebuilder.embed_minority(kb_id)

    def follow_settings(self, kb_id: UUID, language: Language | None, progress: Progress) -> StoredKb:
        describe_older_documents(self._database, self._reader, kb_id)
        self._rebuilder.to_settings(kb_id, language, progress)
        self.embed_minority(kb_id)
        return self._rebuilder.current(kb_id)

    def review_all(self) -> None:
        with self._database.read() as connection:
            existing = knowledge_bases.list_all(connection)
        for kb in existing:
            try:
                self._review(kb.id)
            except FootnoteError as error:
                log.warning("The models of %s stay as they are for now: %s", kb.name, error)

    def _review(self, kb_id: UUID) -> None:
        describe_older_documents(self._database, self._reader, kb_id)
        with self._database.read() as connection:
            counts = documents.passages_by_language(connection, kb_id)
            is_busy = documents.any_in(connection, kb_id, "processing")
        # An upload in progress has counted its own passages too.
        if counts and not is_busy:
            self._rebuilder.to_bulk(kb_id, counts, unwatched)
        self.embed_minority(kb_id)

    def embed_minority(self, kb_id: UUID) -> None:
        if self._rebuilder.embed_minority(kb_id):
            # Searches look for new vectors only at a new revision.
            with self._database.write() as connection:
                knowledge_bases.lock(connection, kb_id)
                documents.restart_log(connection, kb_id)

    def _notes(self, before: StoredKb, after: StoredKb, it_is: str) -> list[str]:
        models, english = ModelPair.of(after), ModelPair.of(after).english(self._settings)
        if models != ModelPair.of(before):
            if models == english:
                return ["Most of the text is now English, so the knowledge base moved to the English models."]
            cause = it_is or "Much of the text is not English"
            return [f"{cause}, so the knowledge base moved to the multilingual models."]
        if not it_is:
            return []
        if after.language == "english":
            return [
                f"{it_is}, but the language is set to english, so it will often be missed; set it to auto."
            ]
        if self._reads_only_english(models.multilingual()):
            return [f"{it_is}, but a model in the settings reads only English, so it will often be missed."]
        if after.language == "auto" and models != models.multilingual():
            return [
                f"{it_is}, so the multilingual models are used for it; the rest stays on the English ones."
            ]
        return []

    def _reads_only_english(self, models: ModelPair) -> bool:
        return (
            self._models.embedder_profile(models.embedding).english_only
            or self._models.reranker_profile(models.reranker).english_only
        )
