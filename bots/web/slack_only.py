"""What `footnote slack` serves over HTTP: its route and monitoring, without FastAPI or any model."""

from collections.abc import Awaitable, Callable, Sequence
from hmac import compare_digest
from math import ceil

from anyio import to_thread
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from bots.web.health import health_of
from bots.web.metrics import Metrics
from bots.web.rates import WRONG_KEYS, Rate, limit_guesses
from core.errors import TooManyError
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

    wrong = Rate(WRONG_KEYS)
    keyed = [
        Route("/health", _with_key(api_key, wrong, health)),
        Route("/metrics", _with_key(api_key, wrong, metrics)),
    ]
    return Starlette(routes=[*routes, Route("/live", live), *keyed])


def _with_key(
    api_key: str | None, wrong: Rate, respond: Callable[[], Response]
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            is_right = bool(api_key and compare_digest(given.strip().encode("latin-1"), api_key.encode()))
            try:
                await limit_guesses(wrong, request, given, is_right=is_right)
            except TooManyError as error:
                return _refusal(429, str(error), {"Retry-After": str(ceil(error.retry_after))})
            if is_right:
                return await to_thread.run_sync(respond)
        sentence = "Send FOOTNOTE_API_KEY as `Authorization: Bearer KEY`."
        return _refusal(401, sentence, {"WWW-Authenticate": "Bearer"})

    return endpoint


def _refusal(status: int, sentence: str, headers: dict[str, str]) -> Response:
    return JSONResponse(
        QueryResponse(status="error", error=sentence).model_dump(mode="json"), status, headers
    )
