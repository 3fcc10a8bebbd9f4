"""Each knowledge base's glossary, held in memory."""

from core.passages import Consultation
from core.store.database import Database
from core.store.knowledge_bases import StoredKb


class Glossaries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def consult(self, kb: StoredKb, question: str) -> Consultation:
        return Consultation()
