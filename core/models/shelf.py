"""The models of one process, each loaded when it is first needed."""

from contextlib import ExitStack, closing
from threading import Lock

from core.models.embedding import Embedder, LocalEmbedder
from core.models.encoder import Encoder
from core.models.install import install, installed
from core.models.reranker import Reranker
from core.settings import Settings

REMOTE_PREFIX = "openai:"


class Shelf(ExitStack):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._encoders: dict[str, Encoder] = {}
        self._remote: dict[str, Embedder] = {}
        self._loading = Lock()

    def download(self, *names: str) -> None:
        """The only method that fetches a model, so that a question never waits for a download."""
        for name in names:
            if not name.startswith(REMOTE_PREFIX):
                install(name, self._settings.model_cache)

    def embedder(self, name: str) -> Embedder:
        if not name.startswith(REMOTE_PREFIX):
            return LocalEmbedder(self._encoder(name))
        with self._loading:
            if name not in self._remote:
                from core.models.remote_embedding import RemoteEmbedder

                remote = RemoteEmbedder(name.removeprefix(REMOTE_PREFIX), self._settings.openai)
                self._remote[name] = self.enter_context(closing(remote))
            return self._remote[name]

    def reranker(self, name: str) -> Reranker:
        return Reranker(name, self._encoder(name))

    def _encoder(self, name: str) -> Encoder:
        with self._loading:
            if name not in self._encoders:
                self._encoders[name] = Encoder(installed(name, self._settings.model_cache))
            return self._encoders[name]
