"""Slack's kinds of HTTP address: Web API methods, response URLs, private files and uploads."""

import json
import time
from urllib.parse import parse_qsl, quote

from aiohttp import web
from markdown_it import MarkdownIt

from tests.standins.server import RejectionError, json_response
from tests.standins.slack.content import content_of, flag
from tests.standins.slack.errors import malformed, refused
from tests.standins.slack.web_api import METHODS

LOGIN_PAGE = (
    '<!DOCTYPE html><html><head><link href="https://a.slack-edge.com/style.css" rel="stylesheet">'
    "<title>Slack</title></head><body>Sign in to your workspace</body></html>"
)


def route_of(path):
    if path.startswith("/response/"):
        return "response_url"
    if path.startswith("/upload/"):
        return "upload"
    return "download" if path.startswith("/files-pri/") else path.removeprefix("/api/")


def respond(workspace, call):
    if call.route == "download":
        if host := workspace.server.file_host:
            return web.Response(status=302, headers={"Location": host.url + quote(call.path)})
        return download(workspace, call)
    if call.route == "upload":
        workspace.uploads[call.path.removeprefix("/upload/")].append(call.raw)
        return web.Response(text=f"OK - {len(call.raw)}")
    call.body = _arguments(call)
    if call.route == "response_url":
        return _use_response_url(workspace, call)
    if call.route not in METHODS:
        raise malformed("unknown_method", f"{call.route} doesn't exist, or the stand-in doesn't model it")
    _authenticate(workspace.server, call)
    if (refusal := workspace.server.over_limit(call)) is not None:
        raise RejectionError("ratelimited", refusal)
    result = METHODS[call.route](workspace, call.body)
    return json_response(
        {"ok": True, **result}, headers={"x-oauth-scopes": ",".join(sorted(workspace.server.scopes))}
    )


def show_response(workspace, user, channel, body):
    """Show the answer to a command or an interaction, which needs no membership of the channel."""
    if body.get("response_type") == "in_channel":
        return workspace.post_as_bot(channel, content_of(body), body.get("thread_ts"))
    return workspace.post_ephemeral(channel, user, content_of(body), body.get("thread_ts"))


def _arguments(call):
    if call.content_type != "application/json":
        return call.query | dict(parse_qsl(call.raw.decode(), keep_blank_values=True))
    try:
        return call.query | json.loads(call.raw or "{}")
    except (ValueError, TypeError):
        raise malformed("invalid_json", "the body is not a JSON object") from None


def _bearer(call):
    return call.headers.get("Authorization", "").removeprefix("Bearer ")


def _authenticate(server, call):
    token = _bearer(call) or call.body.get("token")
    if not token:
        raise refused("not_authed")
    if token not in (server.bot_token, server.app_token):
        raise refused("invalid_auth")
    needed = server.app_token if call.route == "apps.connections.open" else server.bot_token
    if token != needed:
        raise refused("not_allowed_token_type")


def download(workspace, call):
    server = workspace.server
    if _bearer(call) != server.bot_token or "files:read" not in server.scopes:
        return web.Response(text=LOGIN_PAGE, content_type="text/html")
    file_id = call.path.split("/")[2].rpartition("-")[2]
    if file_id not in workspace.files:
        return web.Response(status=404)
    if not workspace.shows_file(file_id):
        return web.Response(
            status=302, headers={"Location": f"https://workspace.slack.invalid/?redir={file_id}"}
        )
    info, content = workspace.files[file_id]
    if info["filetype"] == "quip":
        page = f'<div class="quip-canvas-content">{MarkdownIt().render(content.decode())}</div>'
        return web.Response(text=page, content_type="text/html")
    return web.Response(body=content, headers={"Content-Type": info["mimetype"]})


def _use_response_url(workspace, call):
    limits = workspace.server.limits
    if not (target := workspace.response_urls.get(call.path.removeprefix("/response/"))):
        raise malformed("invalid_url", "no such response_url", status=404)
    if time.monotonic() - target.issued_at > limits.response_url:
        raise malformed("expired_url", "the response_url has expired", status=404)
    if target.uses >= limits.response_uses:
        raise malformed("used_url", f"the response_url was already used {target.uses} times", status=404)
    try:
        _apply_response(workspace, target, call.body)
    except RejectionError as rejection:
        # Unlike the Web API, a response URL reports errors in its status.
        rejection.response.set_status(400)
        raise
    target.uses += 1
    return json_response({"ok": True})


def _apply_response(workspace, target, body):
    # Only a message that was interacted with can be changed; an earlier answer to a command can't.
    original = target.source
    if flag(body.get("delete_original")):
        if original:
            workspace.remove(original)
    # The answer to a button replaces its message unless it says otherwise.
    elif original and flag(body.get("replace_original", target.source is not None)):
        workspace.change(original, content_of(body))
    else:
        show_response(workspace, target.user, target.channel, body)
