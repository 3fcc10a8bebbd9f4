"""The models of one process, each loaded when it is first needed."""

from threading import Lock

from core.models.embedding import Embedder, LocalEmbedder
from core.models.encoder import Encoder
from core.models.install import install, installed
from core.models.reranker import Reranker
from core.settings import Settings


class Shelf:
    def __init__(self, settings: Settings) -> None:
        self._cache = settings.model_cache
        self._encoders: dict[str, Encoder] = {}
        self._loading = Lock()

    def download(self, *names: str) -> None:
        """The only method that uses the network, so that a question never waits for a download."""
        for name in names:
            install(name, self._cache)

    def embedder(self, name: str) -> Embedder:
        return LocalEmbedder(self._encoder(name))

    def reranker(self, name: str) -> Reranker:
        return Reranker(name, self._encoder(name))

    def _encoder(self, name: str) -> Encoder:
        with self._loading:
            if name not in self._encoders:
                self._encoders[name] = Encoder(installed(name, self._cache))
            return self._encoders[name]
