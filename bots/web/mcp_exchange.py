"""One MCP request over HTTP, from a key that has been checked."""

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message

from bots.mcp.callers import Scope
from bots.mcp.server import server_for
from bots.web import asking
from bots.web.access import Access
from bots.web.errors import already_checked, explained
from bots.web.routing import count_request
from bots.web.services import Services
from core.errors import FootnoteError, TooManyError
from core.outcomes import Reply
from core.schemas import Citation, QueryRequest
from core.store.knowledge_bases import StoredKb
from kb.finding import best_sections

# That check guards servers that take no key. A page that rebinds a name to this one has no key to send.
_ANY_HOST = TransportSecuritySettings(enable_dns_rebinding_protection=False)


class KeyCaller:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._services: Services = request.app.state.services
        self._access: Access = request.state.access
        self.scope = Scope(self._access.kb_id, ask_only=self._access.ask_only)
        self.database = self._services.database
        self.limits = self._services.settings.limits
        self.refusal: Exception | None = None  # one for HTTP to report, in place of the tool's result

    async def ask(self, request: QueryRequest) -> Reply:
        await self._count()
        return await asking.ask(self._services, self._access, request, self._request)

    async def search(self, kb: StoredKb, query: str) -> list[Citation]:
        await self._count()
        services = self._services

        def find() -> list[Citation]:
            with already_checked():
                return best_sections(services.retriever, kb, query)

        return await services.with_models(find, self._request)

    def explain(self, error: Exception) -> str | None:
        if isinstance(error, TooManyError | ClientDisconnect):
            self.refusal = error
            return "The request was not carried out."
        return explained(self._request, error)[1] if isinstance(error, FootnoteError) else None

    async def _count(self) -> None:
        if not self._access.ask_only:  # All its requests are counted as they arrive.
            await count_request(self._services, self._access)


async def respond(request: Request, body: bytes) -> Response:
    """Each request has a server of its own, so no state passes between keys, and any process can answer."""
    caller = KeyCaller(request)
    manager = StreamableHTTPSessionManager(
        server_for(caller), json_response=True, stateless=True, security_settings=_ANY_HOST
    )
    unread: list[Message] = [{"type": "http.request", "body": body}]
    sent: list[Message] = []

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    async def send(message: Message) -> None:
        sent.append(message)

    async with manager.run():
        await manager.handle_request(request.scope, receive, send)
    if caller.refusal:
        raise caller.refusal
    start, *parts = sent
    response = Response(b"".join(part.get("body", b"") for part in parts), start["status"])
    response.raw_headers = list(start["headers"])
    return response
