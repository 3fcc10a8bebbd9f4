"""What every stand-in shares: an aiohttp server on a background thread behind a synchronous API.

with SomeStandIn() as service:
    service.url, service.env        its origin, and the product's variables that point at it
    service.requests                every Call so far; `calls(route)` filters by name or glob
    service.wait_for_calls(route, count=1)
    service.wait_until(predicate, timeout, what)    a failure lists the latest requests
    service.violations              requests that were malformed, oversized, late or reused a token
    service.faults                  see tests.standins.faults

Refusals that a correct client can meet (a wrong token, a missing permission, a deleted message) are
answered as the real service would and logged in `Call.error`, but they are not violations.
"""

import asyncio
import functools
import json
import pickle
import socket
import threading
import time
import traceback
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import NamedTuple

from aiohttp import web

from tests.standins.faults import Faults
from tests.standins.waiting import DEFAULT_TIMEOUT, announce_change, wait_until

MAX_REQUEST_BYTES = 64 * 2**20


@dataclass
class Call:
    route: str
    method: str
    path: str
    query: dict
    headers: dict = field(repr=False)
    raw: bytes = field(repr=False)
    body: object = None
    status: int | None = None  # Stays None while the call is held, and when it is dropped.
    error: str | None = None
    received_at: float = field(default_factory=time.monotonic)

    @property
    def content_type(self):
        return self.headers.get("Content-Type", "").split(";")[0].strip()


class Violation(NamedTuple):
    route: str
    error: str
    detail: str


class RejectionError(Exception):
    """Ends a request with the service's own error. With a `violation`, the client is at fault."""

    def __init__(self, error, response, violation=None):
        super().__init__(error)
        self.error, self.response, self.violation = error, response, violation


def json_response(body, status=200, headers=None):
    # web.json_response adds a charset, and discord.py then doesn't parse the body.
    return web.Response(
        body=json.dumps(body).encode(), status=status, headers=headers, content_type="application/json"
    )


def snapshot(method):
    """Run a test-facing method under the lock, and return data that later requests can't change."""

    @functools.wraps(method)
    def locked(self, *args, **kwargs):
        with self.lock:
            if self._is_in_snapshot:
                return method(self, *args, **kwargs)
            self._is_in_snapshot = True
            try:
                # Several times as quick as deepcopy, and waiting tests copy many times a second.
                return pickle.loads(pickle.dumps(method(self, *args, **kwargs)))
            finally:
                self._is_in_snapshot = False

    return locked


class Peer:
    """A WebSocket that any thread can write to, in order."""

    def __init__(self, websocket, transport, ping_interval):
        self._websocket, self._transport, self._ping_interval = websocket, transport, ping_interval
        self._loop = asyncio.get_running_loop()
        self._outbox = asyncio.Queue()

    def send(self, frame):
        self._loop.call_soon_threadsafe(self._outbox.put_nowait, json.dumps(frame))

    def close(self, code=1000):
        self._loop.call_soon_threadsafe(self._outbox.put_nowait, code)

    def abort(self):
        self._loop.call_soon_threadsafe(self._transport.abort)

    async def write_until_closed(self):
        try:
            while isinstance(item := await self._next_item(), str):
                await self._websocket.send_str(item)
            # WebSocketResponse.close() would hang up without the client's reply, and lose the code.
            await self._websocket.send_frame(item.to_bytes(2, "big"), web.WSMsgType.CLOSE)
        except ConnectionError:
            return

    async def _next_item(self):
        while True:
            try:
                async with asyncio.timeout(self._ping_interval):
                    return await self._outbox.get()
            except TimeoutError:
                await self._websocket.ping(b"ping")


class StandIn:
    """Subclasses give `env`, `respond` and `fault_response`; `respond` runs under `lock`."""

    def __init__(self):
        self.lock = threading.RLock()
        self._is_in_snapshot = False
        self.requests = []
        self.violations = []
        self.faults = Faults()
        self.url = None

    def __enter__(self):
        listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._stopping = asyncio.Event()
        started = threading.Event()
        self._thread = threading.Thread(
            target=asyncio.run, args=(self._serve(listener, started),), name=type(self).__name__, daemon=True
        )
        self._thread.start()
        assert started.wait(DEFAULT_TIMEOUT), f"{type(self).__name__} did not start"
        return self

    def __exit__(self, *exception):
        self.loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join(DEFAULT_TIMEOUT)
        self.faults.clear()

    @snapshot
    def look(self, find):
        """Call `find` while nothing changes, and copy only what it returns. It must not wait."""
        return find()

    def calls(self, route="*"):
        return [call for call in list(self.requests) if fnmatchcase(call.route, route)]

    def wait_for_calls(self, route, count=1, timeout=DEFAULT_TIMEOUT):
        """Return the answered calls of a route, once there are `count` of them."""
        return self.wait_for_count(
            lambda: [call for call in self.calls(route) if call.status], count, timeout, f"calls of {route}"
        )

    def wait_for_count(self, find, count, timeout, what):
        __tracebackhide__ = True
        return self.wait_until(
            lambda: len(found := find()) >= count and found, timeout, f"{count} or more {what}"
        )

    def wait_until(self, predicate, timeout=DEFAULT_TIMEOUT, what="the condition"):
        __tracebackhide__ = True
        return wait_until(predicate, timeout, what, details=self._recent_activity)

    def record_violation(self, route, error, detail):
        self.violations.append(Violation(route, str(error), detail))

    def route_of(self, request):
        return request.path

    async def websocket(self, request):
        raise web.HTTPNotFound

    async def converse(self, request, on_open, on_frame, on_close, ping_interval=None):
        """Serve a WebSocket with callbacks that run under the lock."""
        websocket = web.WebSocketResponse(compress=False)
        await websocket.prepare(request)
        peer = Peer(websocket, request.transport, ping_interval)
        writer = asyncio.create_task(peer.write_until_closed())
        try:
            self._notify(on_open, peer)
            while (frame := await websocket.receive()).type is web.WSMsgType.TEXT:
                self._notify(on_frame, peer, json.loads(frame.data))
        finally:
            writer.cancel()
            self._notify(on_close, peer, websocket.close_code)
        return websocket

    def _notify(self, callback, *args):
        with self.lock:
            callback(*args)
        announce_change()

    def _recent_activity(self):
        calls = [f"  {call.route} -> {call.status} {call.error or ''}" for call in self.requests[-12:]]
        violations = [f"  {violation}" for violation in self.violations]
        return "\n".join(
            ["Latest requests:", *(calls or ["  none"]), "Violations:", *(violations or ["  none"])]
        )

    async def _serve(self, listener, started):
        self.loop = asyncio.get_running_loop()
        application = web.Application(client_max_size=MAX_REQUEST_BYTES)
        application.router.add_route("*", "/{path:.*}", self._handle)
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.01)
        await runner.setup()
        site = web.SockSite(runner, listener)
        await site.start()
        started.set()
        await self._stopping.wait()
        # A connection accepted just now takes a few turns of the loop to appear in `connections`.
        self.loop.remove_reader(listener)
        for _ in range(4):
            await asyncio.sleep(0)
        for connection in runner.server.connections:
            if connection.transport:
                connection.transport.abort()
        await runner.cleanup()

    async def _handle(self, request):
        if request.headers.get("Upgrade", "").lower() == "websocket":
            return await self.websocket(request)
        try:
            raw = await request.read()
        except ConnectionError:
            return web.Response(status=400)
        call = Call(
            self.route_of(request), request.method, request.path, dict(request.query), request.headers, raw
        )
        self.requests.append(call)
        fault = self.faults.next_for(call.route)
        response = self._answer(call) if not fault or fault.after else None
        if fault and fault.hold:
            fault.hold.call = call
            announce_change()
            await asyncio.wrap_future(fault.hold.released)
            response = self._answer(call) if response is None else response
        elif fault and fault.status:
            call.error, response = "injected", self.fault_response(fault)
        elif fault:
            call.error = "dropped"
            if request.transport:
                request.transport.close()
            return web.Response()
        call.status = response.status
        announce_change()
        return response

    def _answer(self, call):
        try:
            with self.lock:
                return self.respond(call)
        except RejectionError as rejection:
            call.error = str(rejection.error)
            if rejection.violation:
                self.record_violation(call.route, rejection.error, rejection.violation)
            return rejection.response
        except Exception:  # A client would retry a bare 500, and the test would never show the cause.
            self.record_violation(call.route, "stand-in crashed", traceback.format_exc())
            return web.Response(status=500)
