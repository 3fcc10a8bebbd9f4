"""What `footnote slack` serves over HTTP: its route and monitoring, without FastAPI or any model."""

from collections.abc import Callable, Sequence
from hmac import compare_digest

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from bots.web.health import health_of
from bots.web.metrics import Metrics
from core.health.circuits import Circuits
from core.health.tally import Tally
from core.schemas import QueryResponse


def slack_only_app(
    routes: Sequence[Route], circuits: Circuits, tally: Tally, api_key: str | None
) -> Starlette:
    async def live(_request: Request) -> Response:
        return JSONResponse({"status": "alive"})

    def health() -> Response:
        found = health_of(circuits)
        return JSONResponse(found.model_dump(mode="json"), 503 if found.status == "down" else 200)

    def metrics() -> Response:
        return Response(generate_latest(Metrics(circuits, tally)), media_type=CONTENT_TYPE_LATEST)

    keyed = [Route("/health", _with_key(api_key, health)), Route("/metrics", _with_key(api_key, metrics))]
    return Starlette(routes=[*routes, Route("/live", live), *keyed])


def _with_key(api_key: str | None, respond: Callable[[], Response]) -> Callable[[Request], Response]:
    def endpoint(request: Request) -> Response:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if (
            api_key
            and scheme.lower() == "bearer"
            and compare_digest(given.strip().encode(), api_key.encode())
        ):
            return respond()
        refusal = QueryResponse(status="error", error="Send FOOTNOTE_API_KEY as `Authorization: Bearer KEY`.")
        return JSONResponse(refusal.model_dump(mode="json"), 401, {"WWW-Authenticate": "Bearer"})

    return endpoint
