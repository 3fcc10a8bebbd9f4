"""This process's breakers, shared with the others through the service_health table."""

from collections.abc import Mapping
from datetime import timedelta

from core.breaker import Breaker, Circuit
from core.errors import UnavailableError
from core.schemas import ServiceName, ServiceReport, ServiceStatus
from core.settings import REMOTE_PREFIX, Settings
from core.store import health, jobs
from core.store.database import Database

REST = timedelta(seconds=30)


class Circuits:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self.chat = Breaker("openai", REST, self)
        # Apart, so that a retired chat model doesn't stop search, nor working embeddings hide it.
        self.embeddings = Breaker("openai embeddings", REST, self)
        self.qdrant = Breaker("qdrant", REST, self)

    def load(self, name: str) -> Circuit | None:
        with self._database.read() as connection:
            return health.load(connection, name)

    def save(self, name: str, circuit: Circuit) -> None:
        with self._database.write() as connection:
            health.save(connection, name, circuit)

    def in_use(self) -> dict[ServiceName, Circuit]:
        """The circuit of each service that is configured."""
        found: dict[ServiceName, Circuit] = {"database": self._database.breaker.circuit}
        openai = [self.chat.circuit] if self._settings.openai.chat_model else []
        if self._settings.embedding_model.startswith(REMOTE_PREFIX):
            openai.append(self.embeddings.circuit)
        if openai:
            found["openai"] = max(openai, key=lambda circuit: circuit.failure_count)
        if self._settings.qdrant.url:
            found["qdrant"] = self.qdrant.circuit
        return found

    def queue_depth(self) -> int | None:
        """None while the database is down."""
        try:
            with self._database.read() as connection:
                return jobs.open_count(connection)
        except UnavailableError:
            return None

    def report(self, seen: Mapping[ServiceName, ServiceStatus]) -> ServiceReport:
        """What one request saw of a service counts before what its circuit says."""
        circuits = self.in_use()
        report = ServiceReport()
        for name in sorted({*circuits, *seen}):
            report[name] = seen.get(name) or circuits[name].status
        report["circuits"] = {name: circuit.state for name, circuit in circuits.items()}
        if (depth := self.queue_depth()) is not None:
            report["queue_depth"] = depth
        return report

    def summary(self) -> str:
        return ", ".join(f"{name} {c.status} (circuit {c.state})" for name, c in self.in_use().items())
