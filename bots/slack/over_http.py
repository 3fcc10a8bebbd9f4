"""Slack's requests over HTTP, in place of Socket Mode. Bolt checks their signatures."""

from collections.abc import Callable

from slack_bolt import App, BoltRequest
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

PATH = "/slack/events"
# Far above any payload of Slack's. The body is read before its signature can be checked.
BODY_BYTES = 2 * 1024 * 1024


def route(current_app: Callable[[], App | None]) -> Route:
    async def receive(request: Request) -> Response:
        if (app := current_app()) is None:
            return Response(status_code=503)
        body = b""
        async for piece in request.stream():
            body += piece
            if len(body) > BODY_BYTES:
                return Response(status_code=413)
        try:
            parsed = BoltRequest(body=body.decode(), headers=dict(request.headers))
        except (ValueError, AttributeError, KeyError, TypeError):
            return Response(status_code=400)
        response = await run_in_threadpool(app.dispatch, parsed)
        return Response(response.body, response.status, response.first_headers_without_set_cookie())

    return Route(PATH, receive, methods=["POST"])
