"""Seeing what ingestion embeds and stores."""

from core.models.embedding import LocalEmbedder
from core.store import documents, tables
from tests.helpers import rows


def watch_embedding(monkeypatch):
    """A list that grows by each passage that a local model embeds from now on."""
    texts = []
    embed = LocalEmbedder.embed_passages

    def recording(self, batch):
        texts.extend(batch)
        return embed(self, batch)

    monkeypatch.setattr(LocalEmbedder, "embed_passages", recording)
    return texts


def indexed(app):
    """The text of each searchable document of the default knowledge base."""
    with app.database.read() as connection:
        listed = documents.list_in(connection, app.knowledge_base("default").id)
    chunks = sorted(rows(app, tables.chunks), key=lambda row: row.position)
    return {
        document.filename: " ".join(row.content for row in chunks if row.document_id == document.id)
        for document in listed
        if document.status == "indexed"
    }


def interrupt(_share):
    raise KeyboardInterrupt


def best_citation(app, query):
    return app.retriever.search(app.knowledge_base("default"), query).hits[0].citation()
