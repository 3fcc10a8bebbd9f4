"""ServiceHealth rows."""

from sqlalchemy import Connection, select

from core.breaker import Circuit
from core.store.database import upsert
from core.store.tables import service_health


def load(connection: Connection, name: str) -> Circuit | None:
    row = connection.execute(select(service_health).filter_by(service_name=name)).first()
    return Circuit(row.circuit_state, row.failure_count, row.last_check) if row else None


def save(connection: Connection, name: str, circuit: Circuit) -> None:
    values = {
        "status": circuit.status,
        "circuit_state": circuit.state,
        "failure_count": circuit.failure_count,
        "last_check": circuit.last_check,
    }
    row = upsert(connection, service_health).values(service_name=name, **values)
    connection.execute(row.on_conflict_do_update(index_elements=["service_name"], set_=values))
