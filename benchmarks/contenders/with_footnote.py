"""Footnote: `footnote add`, and the search of a question. Unlike the others, it stores all on disk."""

import os

import race

from core.memory import restart_with_small_heap
from core.settings import read_settings
from core.store import stats
from footnote.terminal.adding import add_paths
from footnote.wiring import App
from kb import search as hybrid
from kb.index.interface import FUSION_DEPTH

restart_with_small_heap()  # as the command does
with App(read_settings(os.environ)) as app:
    settings = app.settings
    assert (settings.embedding_model, settings.reranker_model) == (race.EMBEDDING_MODEL, race.RERANKER_MODEL)
    assert (FUSION_DEPTH, hybrid.RERANKED) == (race.DEPTH, race.RERANKED)
    app.download_models()
    app.models.embedder(settings.embedding_model)
    app.models.reranker(settings.reranker_model)

    def index(folder):
        kb = app.knowledge_base("default")
        assert add_paths(app, [folder], kb.id, as_json=False)
        with app.database.read() as connection:
            return stats.of_kb(connection, kb.id).passages

    def search(question):
        retriever = app.answer_retriever
        best = retriever.completed(retriever.search(app.knowledge_base("default"), question)).hits[0]
        return best.chunk.filename

    race.race(index, search, again_s=index)
