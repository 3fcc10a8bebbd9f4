"""Getting payloads to the app, by Socket Mode or signed HTTP, and collecting its acknowledgements."""

import asyncio
import hashlib
import hmac
import json
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlencode

import aiohttp

from tests.standins.waiting import announce_change

MAX_CONNECTIONS = 10


@dataclass(eq=False)
class Delivery:
    type: str
    payload: dict
    on_ack: Callable | None = field(default=None, repr=False)
    attempt: int = 0
    envelope_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    sent_at: float | None = None
    acked: bool = False
    ack: dict | None = None
    ack_seconds: float | None = None


class Courier:
    def __init__(self, server):
        self.server = server
        self.http_url = None
        self.peers = []
        self.deliveries = {}
        self._tickets = set()

    def send(self, delivery):
        self.deliveries[delivery.envelope_id] = delivery
        self._transmit(delivery)
        return delivery

    def new_socket_url(self):
        self._tickets.add(ticket := uuid.uuid4().hex)
        return f"{self.server.url.replace('http', 'ws')}/link/?ticket={ticket}"

    def admits(self, ticket):
        return ticket in self._tickets and len(self.peers) < MAX_CONNECTIONS

    def on_open(self, peer):
        self.peers.append(peer)
        peer.send({"type": "hello", "num_connections": len(self.peers)})
        for delivery in self.deliveries.values():
            if delivery.sent_at is None:
                self._transmit(delivery)

    def on_frame(self, peer, frame):
        if delivery := self.deliveries.get(frame.get("envelope_id")):
            self._acknowledge(delivery, frame.get("payload") or {})
        else:
            self.server.record_violation("ack", "unknown_envelope", str(frame))

    def on_close(self, peer, code):
        if peer in self.peers:
            self.peers.remove(peer)

    def disconnect(self, abruptly):
        peers, self.peers = self.peers, []
        for peer in peers:
            if abruptly:
                peer.abort()
            else:
                peer.send({"type": "disconnect", "reason": "refresh_requested"})

    def _transmit(self, delivery):
        if self.http_url:
            delivery.sent_at = time.monotonic()
            asyncio.run_coroutine_threadsafe(self._post(delivery), self.server.loop)
        elif self.peers:
            delivery.sent_at = time.monotonic()
            # Slack may pick any connection; taking turns makes sure that each one is used.
            self.peers.append(self.peers.pop(0))
            self.peers[-1].send(_envelope(delivery))

    def _acknowledge(self, delivery, payload):
        if delivery.acked:
            return
        elapsed = time.monotonic() - delivery.sent_at
        if elapsed > self.server.limits.ack:
            detail = f"{delivery.type} was acknowledged after {elapsed:.1f} s"
            self.server.record_violation("ack", "operation_timeout", detail)
            return
        if delivery.on_ack:
            delivery.on_ack(payload)
        delivery.ack, delivery.ack_seconds, delivery.acked = payload, elapsed, True

    async def _post(self, delivery):
        body, headers = _signed_request(delivery, self.server.signing_secret)
        try:
            async with (
                aiohttp.ClientSession() as session,
                session.post(self.http_url, data=body, headers=headers, allow_redirects=False) as response,
            ):
                text = await response.text()
        except aiohttp.ClientError:
            return
        if response.status == 200:
            is_json = text and response.content_type == "application/json"
            with self.server.lock:
                self._acknowledge(delivery, json.loads(text) if is_json else {"text": text} if text else {})
            announce_change()


def _envelope(delivery):
    envelope = {
        "type": delivery.type,
        "envelope_id": delivery.envelope_id,
        "payload": delivery.payload,
        "accepts_response_payload": delivery.type != "events_api",
    }
    if delivery.type == "events_api":
        envelope |= {"retry_attempt": delivery.attempt, "retry_reason": "timeout" if delivery.attempt else ""}
    return envelope


def _signed_request(delivery, secret):
    if delivery.type == "events_api":
        body, content_type = json.dumps(delivery.payload), "application/json"
    else:
        is_command = delivery.type == "slash_commands"
        body = urlencode(delivery.payload if is_command else {"payload": json.dumps(delivery.payload)})
        content_type = "application/x-www-form-urlencoded"
    timestamp = str(int(time.time()))
    signature = hmac.new(secret.encode(), f"v0:{timestamp}:{body}".encode(), hashlib.sha256).hexdigest()
    headers = {
        "Content-Type": content_type,
        "X-Slack-Request-Timestamp": timestamp,
        "X-Slack-Signature": f"v0={signature}",
    }
    if delivery.attempt:
        headers |= {"X-Slack-Retry-Num": str(delivery.attempt), "X-Slack-Retry-Reason": "http_timeout"}
    return body.encode(), headers
