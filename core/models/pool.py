"""The models of one process, each loaded when it is first needed."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from threading import Lock
from typing import TypeVar

from core.errors import FootnoteError
from core.models.embedding import Embedder, LocalEmbedder
from core.models.encoder import Encoder
from core.models.entailment import ENTAILMENT_MODEL, Entailment
from core.models.install import install, installed, is_installed
from core.models.profiles.embedders import EMBEDDERS, OTHER_EMBEDDER, EmbedderProfile
from core.models.profiles.rerankers import (
    OTHER_RERANKER,
    RERANKERS,
    SPAN_READER_MODEL,
    RerankerProfile,
)
from core.models.reranker import Reranker
from core.models.similarity import Similarity
from core.models.span_reader import SpanReader
from core.settings import DEFAULT_RERANKER_MODEL, REMOTE_PREFIX, Settings

log = logging.getLogger(__name__)

Profile = TypeVar("Profile", EmbedderProfile, RerankerProfile)


class ModelPool(ExitStack):
    def __init__(
        self, settings: Settings, remote_guard: Callable[[], AbstractContextManager[None]] = nullcontext
    ) -> None:
        super().__init__()
        self._settings = settings
        self._remote_guard = remote_guard
        self._encoders: dict[str, Encoder] = {}
        self._embedders: dict[str, Embedder] = {}
        self._similarity: dict[str, Similarity] = {}
        self._loading = Lock()

    def download(self, *names: str) -> None:
        """The only method that fetches a model, so that a question never waits for a download."""
        for name in names:
            if not name.startswith(REMOTE_PREFIX):
                install(name, self._settings.model_cache)
        if DEFAULT_RERANKER_MODEL in names:
            self._download_or_warn(SPAN_READER_MODEL, "more unanswerable questions will get an answer")

    def download_entailment(self) -> None:
        self._download_or_warn(ENTAILMENT_MODEL, "most answers will be quoted and not written")

    def embedder(self, name: str) -> Embedder:
        if name not in self._embedders:
            local = not name.startswith(REMOTE_PREFIX)
            self._embedders.setdefault(
                name, LocalEmbedder(self._encoder(name)) if local else self._remote(name)
            )
        return self._embedders[name]

    def similarity(self, name: str) -> Similarity:
        return self._similarity.get(name) or self._similarity.setdefault(
            name, Similarity(self.embedder(name))
        )

    def reranker(self, name: str) -> Reranker:
        return Reranker(name, self._encoder(name))

    def embedder_profile(self, name: str) -> EmbedderProfile:
        return self._profile(name, EMBEDDERS) or OTHER_EMBEDDER

    def reranker_profile(self, name: str) -> RerankerProfile:
        return self._profile(name, RERANKERS) or OTHER_RERANKER

    def has_span_reader(self, reranker: str) -> bool:
        """It reads English only, and is downloaded with the English reranker."""
        return self.reranker_profile(reranker).with_reader is not None and is_installed(
            SPAN_READER_MODEL, self._settings.model_cache
        )

    def span_reader(self) -> SpanReader:
        return SpanReader(self._encoder(SPAN_READER_MODEL))

    def entailment(self) -> Entailment | None:
        """It checks what a chat model writes, and is downloaded only where there is one."""
        if is_installed(ENTAILMENT_MODEL, self._settings.model_cache):
            return Entailment(self._encoder(ENTAILMENT_MODEL))
        log.warning(
            "The model %s is not downloaded, so only sentences copied from the sources pass;"
            " run `footnote models`.",
            ENTAILMENT_MODEL,
        )
        return None

    def warm_up(self, embedding_model: str, reranker_model: str) -> None:
        """Load what a question will need. Whatever is wrong with a model is for that question to report."""
        with_reader = reranker_model == DEFAULT_RERANKER_MODEL
        with_chat = bool(self._settings.openai.chat_model)
        helpers = [SPAN_READER_MODEL] * with_reader + [ENTAILMENT_MODEL] * with_chat
        for name in (embedding_model, reranker_model, *helpers):
            if not name.startswith(REMOTE_PREFIX):
                with suppress(FootnoteError):
                    self._encoder(name)

    def _download_or_warn(self, name: str, consequence: str) -> None:
        try:
            install(name, self._settings.model_cache)
        except FootnoteError:
            log.warning("Couldn't download %s, so %s; run `footnote models` to try again.", name, consequence)

    def _profile(self, name: str, known: Sequence[Profile]) -> Profile | None:
        if named := next((profile for profile in known if profile.name == name), None):
            return named
        if name.startswith(REMOTE_PREFIX):
            return None
        fingerprint = self._encoder(name).fingerprint
        return next((profile for profile in known if profile.fingerprint == fingerprint), None)

    def _remote(self, name: str) -> Embedder:
        from core.models.remote_embedding import RemoteEmbedder

        remote = RemoteEmbedder(name.removeprefix(REMOTE_PREFIX), self._settings.openai, self._remote_guard)
        return self.enter_context(closing(remote))

    def _encoder(self, name: str) -> Encoder:
        # Checked first, so that a question doesn't wait while another model is loaded.
        if name not in self._encoders:
            with self._loading:
                if name not in self._encoders:
                    self._encoders[name] = Encoder(installed(name, self._settings.model_cache))
        return self._encoders[name]
