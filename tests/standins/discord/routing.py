"""From an HTTP request to a handler: matching, parsing, authentication and the specification's check."""

import email
import email.policy
import json
import re

from aiohttp import web

from tests.standins.discord import spec
from tests.standins.discord.errors import refused, reject_problems, unauthorized
from tests.standins.server import json_response

API_PREFIX = "/api/v10"
# These carry their own token in the path, or need none.
OPEN_ROUTES = re.compile(r"/interactions/.*|/webhooks/.*|/gateway")

_routes = {}


def route(name):
    """Register `handler(world, call, **path_values)`, which returns JSON, a response, or None for 204."""
    pattern = re.sub(
        r"\{(\w+)}", lambda m: rf"(?P<{m[1]}>\d+)" if m[1].endswith("_id") else f"(?P<{m[1]}>[^/]+)", name
    )

    def register(handler):
        _routes[name] = (re.compile(pattern), handler)
        return handler

    return register


def route_of(method, path):
    if path.startswith("/attachments/"):
        return "download"
    line = f"{method} {path.removeprefix(API_PREFIX)}"
    return next((name for name, (pattern, _) in _routes.items() if pattern.fullmatch(line)), line)


def respond(world, call):
    if call.route == "download":
        return world.attachments.download(call)
    if call.route not in _routes or not call.path.startswith(API_PREFIX):
        raise refused(0, f"{call.method} {call.path} doesn't exist, or the stand-in doesn't model it")
    pattern, handler = _routes[call.route]
    template = call.route.partition(" ")[2]
    if (
        not OPEN_ROUTES.fullmatch(template)
        and call.headers.get("Authorization") != f"Bot {world.server.token}"
    ):
        raise unauthorized()
    path_values = pattern.fullmatch(f"{call.method} {call.path.removeprefix(API_PREFIX)}").groupdict()
    call.body, files = _parse(call)
    reject_problems(spec.problems(template, path_values, call))
    if files:
        call.body.get("data", call.body)["files"] = files
    result = handler(world, call, **path_values)
    if isinstance(result, web.Response):
        return result
    return web.Response(status=204) if result is None else json_response(result)


def _parse(call):
    text, files = call.raw, []
    if call.content_type == "multipart/form-data":
        header = f"Content-Type: {call.headers['Content-Type']}\r\n\r\n".encode()
        for part in email.message_from_bytes(header + call.raw, policy=email.policy.HTTP).iter_parts():
            if part.get_filename():
                files.append((part.get_filename(), part.get_payload(decode=True)))
            else:
                text = part.get_payload(decode=True)
    elif text and call.content_type != "application/json":
        raise refused(50035, f"the body's Content-Type is {call.content_type!r}")
    try:
        return json.loads(text or "{}"), files
    except ValueError:
        raise refused(50109, "the body is not JSON") from None
