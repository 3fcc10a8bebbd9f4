"""Serving HTTP until the process is told to stop."""

import logging
import socket
from threading import Event, Thread

import uvicorn
from starlette.types import ASGIApp

from core.errors import FootnoteError
from core.settings import Settings

log = logging.getLogger(__name__)


def serve_until(stopping: Event, app: ASGIApp, settings: Settings) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except (OSError, OverflowError) as error:
        raise FootnoteError(
            f"Can't listen on {settings.host}:{settings.port} ({error}); check FOOTNOTE_HOST and PORT."
        ) from error
    config = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=5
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
