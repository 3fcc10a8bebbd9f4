"""Every failure as a status and a sentence, in the QueryResponse envelope."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import ceil
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.routing import compile_path

from core.errors import OUR_FAULT, FootnoteError, GuidanceError, NoRoomError, TooManyError, UnavailableError
from core.language.text import clean, shorten
from core.schemas import QueryResponse

log = logging.getLogger(__name__)

OUTAGE = "A service that Footnote needs is down; try again later."
PROBLEMS_NAMED = 3
_RETRY_SECONDS = 5


class RefusedError(FootnoteError):
    """A request that won't be carried out. Any other FootnoteError counts as bad input."""

    def __init__(self, status: int, sentence: str) -> None:
        super().__init__(sentence)
        self.status = status


def not_found(thing: str) -> RefusedError:
    """The same for what does not exist and for what the key may not see."""
    return RefusedError(404, f"There is no {thing} with that id.")


@contextmanager
def already_checked() -> Iterator[None]:
    """For work on a request known to be valid: what fails is on this side, such as a missing model."""
    try:
        yield
    except (RefusedError, UnavailableError, GuidanceError):
        raise
    except FootnoteError as error:
        raise UnavailableError(str(error)) from error


def explained(request: Request, error: FootnoteError) -> tuple[int, str]:
    """An outage's cause names hosts, folders and variables, which are for the operator alone."""
    if isinstance(error, RefusedError):
        return error.status, str(error)
    if isinstance(error, TooManyError | NoRoomError):
        return 429 if isinstance(error, TooManyError) else 507, str(error)
    if isinstance(error, UnavailableError) or isinstance(error.__cause__, SQLAlchemyError):
        log.warning("A request failed: %s", error)
        access = getattr(request.state, "access", None)
        return 503, str(error) if access and access.is_operator else OUTAGE
    return 422, str(error)


def headers_for(status: int, error: FootnoteError) -> dict[str, str]:
    if status in (429, 503):
        wait = error.retry_after if isinstance(error, UnavailableError | TooManyError) else 0
        return {"Retry-After": str(ceil(wait) or _RETRY_SECONDS)}
    return {"WWW-Authenticate": "Bearer"} if status == 401 else {}


def handle_errors(app: FastAPI) -> None:
    app.exception_handler(FootnoteError)(_refused)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HTTPException)(_unrouted)
    app.exception_handler(ClientDisconnect)(_cut_off)
    app.exception_handler(Exception)(_unexpected)


def _envelope(status: int, sentence: str, headers: Mapping[str, str] | None = None) -> Response:
    body = QueryResponse(status="error", error=clean(sentence)).model_dump_json()
    return Response(body, status, headers, media_type="application/json")


async def _refused(request: Request, error: FootnoteError) -> Response:
    status, sentence = explained(request, error)
    return _envelope(status, sentence, headers_for(status, error))


async def _invalid(_request: Request, error: RequestValidationError) -> Response:
    problems = error.errors()
    if problems[0]["type"] == "json_invalid":
        cause, position = problems[0]["ctx"]["error"].removesuffix(" at"), problems[0]["loc"][-1]
        return _envelope(400, f"The body is not valid JSON ({cause} at character {position}).")
    if isinstance(error.body, bytes):
        return _envelope(415, "Send the body as JSON, with `Content-Type: application/json`.")
    return _envelope(422, "; ".join(map(_problem, problems[:PROBLEMS_NAMED])) + ".")


def _problem(problem: Mapping[str, Any]) -> str:
    if tuple(problem["loc"]) == ("body",):
        return "The body must be a JSON object"
    name = f"`{shorten(clean('.'.join(map(str, problem['loc'][1:]))), 60)}`"
    if problem["type"] == "missing":
        return f"{name} is required"
    if problem["type"] == "extra_forbidden":
        return f"{name} is not known here"
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    for subject in ("Input ", "String "):
        if message.startswith(subject):
            return f"{name} {message.removeprefix(subject)}"
    return f"{name}: {message}"


async def _unrouted(request: Request, error: HTTPException) -> Response:
    if error.status_code == 405:
        allowed = _methods_at(request) or (error.headers or {}).get("Allow", "")
        return _envelope(405, f"This address takes {allowed}, not {request.method}.", {"Allow": allowed})
    see_also = "; /openapi.json lists the routes" * request.app.state.has_api
    sentences = {
        400: f"The body can't be read ({error.detail.rstrip('.')}); check its encoding and its Content-Type.",
        404: f"There is nothing at this address{see_also}.",
    }
    return _envelope(error.status_code, sentences.get(error.status_code, error.detail), error.headers)


def _methods_at(request: Request) -> str:
    """The router names only the methods of the first route that it finds for a path."""
    for path, operations in request.app.openapi()["paths"].items():
        if compile_path(path)[0].match(request.scope["path"]):
            return ", ".join(sorted(map(str.upper, operations)))
    return ""


async def _cut_off(_request: Request, _error: ClientDisconnect) -> Response:
    return _envelope(400, "The connection closed too early.")


async def _unexpected(_request: Request, _error: Exception) -> Response:
    # Starlette raises it again, for the server to log, which then closes the connection.
    return _envelope(500, OUR_FAULT, {"Connection": "close"})
