"""The seams between the layers."""

from typing import Protocol

from core.jobs import Job, Reply
from core.passages import Consultation, Hit
from core.store.knowledge_bases import StoredKb


class JobQueue(Protocol):
    def submit(self, job: Job) -> None:
        """Return once the job can no longer be lost, else raise UnavailableError. A repeat does nothing."""


class Retriever(Protocol):
    def search(self, kb: StoredKb, query: str, limit: int) -> list[Hit]:
        """The best passages of this knowledge base's current documents, best first."""


class Glossary(Protocol):
    def consult(self, kb: StoredKb, question: str) -> Consultation: ...


class Replier(Protocol):
    def deliver(self, job: Job, reply: Reply, *, repeated: bool) -> None:
        """Post the reply. When `repeated`, an earlier attempt may have posted some or all of it.

        Raises UnavailableError if a later attempt may work, and UndeliverableError if none will.
        """
