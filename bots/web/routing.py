"""Routes that need a key, which is checked before any of the request is read or validated."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool

from bots.web.access import Access, access_for_key
from bots.web.bodies import limited
from bots.web.errors import RefusedError
from bots.web.rates import limit_guesses, too_many
from bots.web.services import Services
from core.schemas import QueryResponse
from core.store.knowledge_bases import StoredKb

JSON_MEGABYTES = 1

_FAILURES = {
    400: "The body can't be read",
    401: "The key is missing, unknown or revoked",
    403: "The key may not do this",
    404: "No such thing, or not within the key's reach",
    409: "That name is taken",
    413: "The body is too large",
    415: "The body has the wrong content type",
    422: "A value is not valid",
    429: "The key is past its limit, or too many wrong keys have come from this address",
    500: "A fault in Footnote",
    503: "A service is down",
}
_RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait", "schema": {"type": "integer"}}}
_BEARER = HTTPBearer(
    auto_error=False, scheme_name="key", description="FOOTNOTE_API_KEY, or one from `footnote key`"
)


def failures(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {
        status: {"model": QueryResponse, "description": _FAILURES[status]}
        | ({"headers": _RETRY_AFTER} if status in (429, 503) else {})
        for status in statuses
    }


BODY_FAILURES = failures(400, 413, 415)


def keyed_router(
    tag: str, check: Callable[[Access], None] | None = None, *, is_counted: bool = False
) -> APIRouter:
    """A dependency would come too late: FastAPI reads and parses the body first.

    Requests count towards their key's rate if `is_counted`, and always if the key may only ask.
    """

    class KeyedRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()
            takes_json = self.body_field is not None

            async def guarded(request: Request) -> Response:
                access = await admit(request, is_counted=is_counted)
                if check:
                    check(access)
                return await handle(limited(request, JSON_MEGABYTES) if takes_json else request)

            return guarded

    return APIRouter(
        tags=[tag],
        route_class=KeyedRoute,
        dependencies=[Depends(_BEARER)],
        responses=failures(401, 403, 404, 422, 429, 500, 503),
    )


async def admit(request: Request, *, is_counted: bool = False) -> Access:
    request.state.access = access = await _authenticated(request)
    if is_counted or access.ask_only:
        await count_request(request.app.state.services, access)
    return access


async def _authenticated(request: Request) -> Access:
    given = await _BEARER(request)
    if given is None:
        raise RefusedError(401, "Send a key as `Authorization: Bearer KEY`; `footnote key create` makes one.")
    # Starlette decodes headers as Latin-1, and FOOTNOTE_API_KEY need not be ASCII.
    key = given.credentials.encode("latin-1").decode(errors="replace")
    services: Services = request.app.state.services
    access = await run_in_threadpool(access_for_key, services, key)
    await limit_guesses(services.wrong_keys, request, key, is_right=bool(access))
    if access:
        return access
    raise RefusedError(401, "That key is unknown or has been revoked; `footnote key create` makes a new one.")


async def count_request(services: Services, access: Access) -> None:
    if wait := services.key_requests.take(access.key_id):
        raise await too_many(
            f"This key has made {services.key_requests.most} requests in a minute; slow down.", wait
        )


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _access(request: Request) -> Access:
    access: Access = request.state.access
    return access


Wired = Annotated[Services, Depends(_services)]
Caller = Annotated[Access, Depends(_access)]


def _knowledge_base(kb_id: UUID, services: Wired, access: Caller) -> StoredKb:
    with services.database.read() as connection:
        return access.knowledge_base(connection, kb_id)


Kb = Annotated[StoredKb, Depends(_knowledge_base)]
