"""Every failure as a page."""

from collections.abc import Callable
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from bots.web.dashboard.rendering import render
from bots.web.errors import explained, headers_for
from core.errors import OUR_FAULT, FootnoteError

_HEADINGS = {401: "Logged out", 404: "Not found", 500: "Something broke", 503: "Not available just now"}
_SENTENCES = {
    404: "There is no page at this address.",
    405: "This address can't be opened that way; start from the dashboard.",
}


def _page(request: Request, status: int, message: str) -> Response:
    heading, typed = _HEADINGS.get(status, "That didn't work"), getattr(request.state, "typed", {})
    return render("error.html", status, heading=heading, message=message, typed=typed)


def _refused(request: Request, error: FootnoteError) -> Response:
    response = _page(request, *explained(request, error))
    if response.status_code != 401:  # A browser logs in by the form.
        response.headers.update(headers_for(response.status_code, error))
    return response


def _unrouted(request: Request, error: HTTPException) -> Response:
    return _page(request, error.status_code, _SENTENCES.get(error.status_code, error.detail))


HANDLERS: dict[Any, Callable[[Request, Any], Response]] = {
    FootnoteError: _refused,
    HTTPException: _unrouted,
    ClientDisconnect: lambda request, _error: _page(request, 400, "The connection closed too early."),
    # Starlette raises it again, for the server to log.
    Exception: lambda request, _error: _page(request, 500, OUR_FAULT),
}
