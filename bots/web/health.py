"""How the services stand, as /health reports it."""

from core.health.circuits import Circuits
from core.schemas import Schema, ServiceHealth, ServiceStatus


class Health(Schema):
    status: ServiceStatus
    queue_depth: int | None
    services: list[ServiceHealth]


def health_of(circuits: Circuits) -> Health:
    depth = circuits.queue_depth()
    services = [
        ServiceHealth(
            service_name=name,
            status=circuit.status,
            circuit_state=circuit.state,
            failure_count=circuit.failure_count,
            last_check=circuit.last_check,
        )
        for name, circuit in circuits.in_use().items()
    ]
    failing = any(service.failure_count for service in services)
    status: ServiceStatus = "down" if depth is None else "degraded" if failing else "healthy"
    return Health(status=status, queue_depth=depth, services=services)
