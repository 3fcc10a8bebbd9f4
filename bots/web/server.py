"""Serving HTTP until the process is told to stop."""

import asyncio
import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, Thread

import uvicorn
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core.errors import FootnoteError
from core.schemas import QueryResponse
from core.settings import Settings

log = logging.getLogger(__name__)

# For the requests in progress when the process is told to stop.
DRAIN_SECONDS = 15


@dataclass(frozen=True, slots=True)
class WebServer:
    app: ASGIApp
    settings: Settings
    announce: Callable[[str], None] | None = None  # is given the address to open, once it can be opened

    def run(self, stopping: Event) -> None:
        with self.listening() as address:
            if self.announce:
                self.announce(address)
            stopping.wait()

    @contextmanager
    def listening(self) -> Iterator[str]:
        host, port = self.settings.host, self.settings.port
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            listener = socket.create_server((host, port), family=family)
        except (OSError, OverflowError) as error:
            raise FootnoteError(
                f"Can't listen on {host}:{port} ({error}); check FOOTNOTE_HOST and PORT."
            ) from error
        # asyncio leaves it off on a socket made like this, and each response would wait for a delayed ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        config = uvicorn.Config(
            _refusing_when_cut_short(self.app),
            log_config=None,
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        server = uvicorn.Server(config)
        # Off the main thread, uvicorn leaves the signals to us.
        thread = Thread(target=server.run, args=([listener],), name="http")
        with listener:
            port = listener.getsockname()[1]
            thread.start()
            try:
                log.info("Listening on %s.", _address(host, port))
                yield _address({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)
            finally:
                server.should_exit = True
                thread.join()


def _refusing_when_cut_short(app: ASGIApp) -> ASGIApp:
    """uvicorn would answer with a bare 500, which tells no client to try again."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def noting(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        try:
            await app(scope, receive, noting)
        except asyncio.CancelledError:
            if has_begun:
                raise
            refusal = QueryResponse(status="error", error="Footnote is restarting; try again shortly.")
            await JSONResponse(refusal.model_dump(mode="json"), 503, {"Retry-After": "10"})(
                scope, receive, send
            )

    return serve


def _address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
