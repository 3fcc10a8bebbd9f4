"""/mcp: the API's keys and limits, in front of the MCP server."""

from importlib import import_module

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from bots.web.bodies import limited
from bots.web.errors import explained, headers_for
from bots.web.routing import JSON_MEGABYTES, admit
from core.errors import FootnoteError

# JSON-RPC leaves this code to servers.
_REFUSED = -32000


async def _mcp(request: Request) -> Response:
    try:
        await admit(request)
        body = await limited(request, JSON_MEGABYTES).body()
        # The SDK is slow to import: not at the start, and not on the event loop.
        await run_in_threadpool(import_module, "bots.web.mcp_exchange")
        from bots.web.mcp_exchange import respond

        return await respond(request, body)
    except FootnoteError as error:
        status, sentence = explained(request, error)
        return _refusal(status, sentence, headers_for(status, error))
    except HTTPException as error:
        return _refusal(error.status_code, error.detail, {})


def _refusal(status: int, sentence: str, headers: dict[str, str]) -> Response:
    """With the API's status and headers, in the form from which an MCP client shows the sentence."""
    error = {"code": _REFUSED, "message": sentence}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, status, headers)


# No route redirects, and people type it both ways.
ROUTES = [Route(path, _mcp, methods=["POST"]) for path in ("/mcp", "/mcp/")]
