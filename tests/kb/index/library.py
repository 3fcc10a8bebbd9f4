"""Documents written straight into SQL with made-up vectors, so that no model is needed."""

from zlib import crc32

from sqlalchemy import delete, update

from core.passages import Passage
from core.store import arrivals, chunks, documents, knowledge_bases, publishing, tables
from kb.index.bm25 import query_vector
from kb.index.interface import Search

DIMENSIONS = 8


def vector(text):
    """The same for the same text, and otherwise unrelated."""
    return [crc32(f"{n * text} {n}".encode()) / 2**31 - 1 for n in range(1, DIMENSIONS + 1)]


class Library:
    def __init__(self, app):
        self.app = app
        self.database = app.database
        self.texts = {}  # of every chunk there has ever been, so that a stale hit shows

    def kb(self, name="default"):
        return self.app.knowledge_base(name, create=True)

    def add(self, filename, *texts, kb="default"):
        self.publish(self.write(filename, *texts, kb=kb), len(texts))

    def write(self, filename, *texts, kb="default"):
        """Up to the moment before it is published."""
        stored = self.kb(kb)
        batch = [chunks.Embedded(Passage(text, "", (), None, 0, None), vector(text), 1) for text in texts]
        with self.database.write() as connection:
            document = arrivals.receive(connection, stored.id, filename, "".join(texts).encode())
            chunks.replace_from(connection, document.id, 0, batch, stored.embedding_model)
            self.texts |= {chunk.id: chunk.passage.content for chunk in chunks.of(connection, document.id)}
        return document

    def publish(self, document, passages):
        with self.database.write() as connection:
            publishing.publish(connection, document, passages, None, "document")

    def change(self, document, *texts):
        """Other passages under the same id, as when it is read again."""
        stored = self.kb()
        batch = [chunks.Embedded(Passage(text, "", (), None, 0, None), vector(text), 1) for text in texts]
        with self.database.write() as connection:
            chunks.replace_from(connection, document.id, 0, batch, stored.embedding_model)
            knowledge_bases.log_change(connection, stored.id, document.id, "changed")
            self.texts |= {chunk.id: chunk.passage.content for chunk in chunks.of(connection, document.id)}

    def remove(self, filename):
        kb_id = self.kb().id
        with self.database.write() as connection:
            publishing.remove(connection, kb_id, filename)

    def delete_kb(self, name):
        kb_id = self.kb(name).id
        with self.database.write() as connection:
            knowledge_bases.remove(connection, kb_id)

    def move(self, model, embed=vector, kb="default"):
        stored = self.kb(kb)
        with self.database.write() as connection:
            ids = chunks.lacking_vector(connection, stored.id, model)
            chunks.add_vectors(connection, model, {id_: embed(self.texts[id_]) for id_ in ids})
            knowledge_bases.set_models(connection, stored.id, model, stored.reranker_model)
            documents.restart_log(connection, stored.id)
            chunks.drop_other_vectors(connection, ids, model)

    def restore_empty_backup(self):
        with self.database.write() as connection:
            connection.execute(delete(tables.documents))
            connection.execute(delete(tables.document_changes))
            connection.execute(update(tables.knowledge_bases).values(revision=0))

    def lose_vectors(self):
        """From then on, an index finds only what it has no need to read from SQL."""
        with self.database.write() as connection:
            connection.execute(delete(tables.chunk_vectors))

    def found(self, index, words="", dense=None, kb="default", limit=1000):
        return [
            self.texts[id_]
            for id_ in index.search(self.kb(kb), Search(dense, query_vector(words), limit)).ids
        ]

    def everything(self, index, kb="default"):
        return sorted(self.found(index, dense=vector("anything"), kb=kb))
