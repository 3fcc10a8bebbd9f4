"""How the services stand, as /health reports it."""

from collections.abc import Sequence

from core.health.circuits import Circuits
from core.schemas import Schema, ServiceHealth, ServiceStatus


class Health(Schema):
    status: ServiceStatus
    queue_depth: int | None
    services: list[ServiceHealth]
    problems: list[str]  # with the disk or the search index


def health_of(circuits: Circuits, problems: Sequence[str] = ()) -> Health:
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
    failing = problems or any(service.failure_count for service in services)
    status: ServiceStatus = "down" if depth is None else "degraded" if failing else "healthy"
    return Health(status=status, queue_depth=depth, services=services, problems=list(problems))
