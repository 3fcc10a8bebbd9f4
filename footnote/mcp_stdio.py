"""Serving MCP to the program that started this process, with the terminal's rights."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from threading import Lock
from typing import TypeVar

from anyio import CapacityLimiter, from_thread, to_thread
from mcp.server.stdio import stdio_server

from bots.mcp.callers import Scope
from bots.mcp.server import server_for
from core.errors import FootnoteError
from core.outcomes import Reply
from core.schemas import Citation, QueryRequest
from core.store.conversations import Asker
from core.store.knowledge_bases import DEFAULT_NAME, OPERATOR, StoredKb
from footnote.wiring import App
from kb.finding import best_sections

T = TypeVar("T")


class LocalCaller:
    def __init__(self, app: App, kb_name: str | None) -> None:
        # Not `if kb_name`: an unset variable in a client's settings must not open every knowledge base.
        kb = app.knowledge_base(DEFAULT_NAME if kb_name is None else kb_name)
        self.scope = Scope(None if kb_name is None else kb.id, OPERATOR)
        self.database = app.database
        self.limits = app.settings.limits
        self._app = app
        self._threads = CapacityLimiter(app.settings.worker_threads)
        # Two first calls must not build two of a part.
        self._building = Lock()

    async def ask(self, request: QueryRequest) -> Reply:
        def answer() -> Reply:
            with self._building:
                pipeline = self._app.pipeline
            draft = pipeline.draft(request, Asker())
            # A reply that nobody saw would count twice once it is asked again.
            from_thread.check_cancelled()
            with self.database.write() as connection:
                return pipeline.store(connection, draft)

        return await self._with_models(answer)

    async def search(self, kb: StoredKb, query: str) -> list[Citation]:
        def find() -> list[Citation]:
            with self._building:
                retriever = self._app.retriever
            return best_sections(retriever, kb, query)

        return await self._with_models(find)

    def explain(self, error: Exception) -> str | None:
        return str(error) if isinstance(error, FootnoteError) else None

    async def _with_models(self, work: Callable[[], T]) -> T:
        return await to_thread.run_sync(work, limiter=self._threads)


async def serve(app: App, kb_name: str | None) -> None:
    """Until the client closes stdin."""
    server = server_for(LocalCaller(app, kb_name))
    async with stdio_server() as (incoming, outgoing):
        # The SDK has diverted the descriptor, but what Python buffered would come out once it is restored.
        with redirect_stdout(sys.stderr):
            await server.run(incoming, outgoing, server.create_initialization_options())
