"""The routes for load balancers and Prometheus."""

from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from bots.web.access import Access
from bots.web.metrics import Metrics
from bots.web.routing import Wired, keyed_router
from core.disk import check_room
from core.errors import NoRoomError, UnavailableError
from core.health.circuits import Circuits
from core.schemas import QueryResponse, Schema, ServiceHealth, ServiceStatus

public = APIRouter(tags=["monitoring"])
# Both cover every knowledge base.
router = keyed_router("monitoring", Access.check_operator)


class Health(Schema):
    status: ServiceStatus
    queue_depth: int | None
    services: list[ServiceHealth]
    problems: list[str]  # with the disk or the search index


class Liveness(Schema):
    status: Literal["alive"] = "alive"


@public.head("/live", include_in_schema=False)
@public.get("/live")
async def live() -> Liveness:
    """It touches no service, so that frequent checks let a serverless Postgres sleep."""
    return Liveness()


@router.head("/health", include_in_schema=False)
@router.get(
    "/health", responses={503: {"model": Health | QueryResponse, "description": "The database is down"}}
)
def health(services: Wired, response: Response) -> Health:
    problems = []
    try:
        check_room(services.settings)
    except NoRoomError:
        problems.append("The disk is nearly full, so uploads are refused.")
    with suppress(UnavailableError):  # The database's circuit says so.
        problems += services.index_problems()
    found = _health_of(services.circuits, problems)
    response.status_code = 503 if found.status == "down" else 200
    return found


@router.head("/metrics", include_in_schema=False)
@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(services: Wired) -> Response:
    """In Prometheus's text format."""
    return Response(
        generate_latest(Metrics(services.circuits, services.tally)), media_type=CONTENT_TYPE_LATEST
    )


def _health_of(circuits: Circuits, problems: list[str]) -> Health:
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
    return Health(status=status, queue_depth=depth, services=services, problems=problems)
