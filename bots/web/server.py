"""Serving HTTP until the process is told to stop."""

import logging
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event, Thread

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Route

from core.errors import FootnoteError
from core.settings import Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class WebServer:
    routes: Sequence[Route]
    settings: Settings

    def run(self, stopping: Event) -> None:
        settings = self.settings
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        try:
            listener = socket.create_server((settings.host, settings.port), family=family)
        except (OSError, OverflowError) as error:
            raise FootnoteError(
                f"Can't listen on {settings.host}:{settings.port} ({error}); check FOOTNOTE_HOST and PORT."
            ) from error
        config = uvicorn.Config(
            Starlette(routes=self.routes),
            log_config=None,
            access_log=False,
            lifespan="off",
            timeout_graceful_shutdown=5,
        )
        server = uvicorn.Server(config)
        # Off the main thread, uvicorn leaves the signals to us.
        thread = Thread(target=server.run, args=([listener],), name="http")
        with listener:
            thread.start()
            log.info("Listening on http://%s:%d.", settings.host, settings.port)
            stopping.wait()
            server.should_exit = True
            thread.join()
