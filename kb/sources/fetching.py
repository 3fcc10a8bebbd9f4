"""One HTTP request, within limits of time, size and reach."""

import socket
import ssl
import zlib
from base64 import b64encode
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from email.message import Message
from functools import cache, partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from string import punctuation
from threading import Timer
from typing import Any
from urllib.error import URLError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import AbstractHTTPHandler, OpenerDirector, ProxyHandler, Request, UnknownHandler

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from core.errors import FootnoteError
from kb.readers.limits import MEGABYTE
from kb.sources.guard import permitted_addresses

USER_AGENT = "Footnote"
SILENCE_SECONDS = 15
REQUEST_SECONDS = 120

_ERROR_BYTES = 65_536
_GZIP_SIGNATURE = b"\x1f\x8b"


class UnreachableError(FootnoteError):
    """No answer came, or not all of it."""


class TooLargeError(FootnoteError):
    pass


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    content_type: str
    charset: str | None
    redirect: str | None
    body: bytes  # of an error, only its start
    headers: Message

    @property
    def retry_after(self) -> float | None:
        """In seconds."""
        with suppress(InvalidHeader):
            return Retry().parse_retry_after(self.headers.get("Retry-After", "?"))
        return None


class Fetcher:
    def __init__(
        self, location: str, allowed_hosts: Collection[str] | None, seconds: float | None = None
    ) -> None:
        """Any address may be reached if `allowed_hosts` is None; otherwise those, and public ones.

        `seconds` is for requests that may take longer than most.
        """
        self._seconds = seconds
        self._home = urlsplit(location)
        self._allowed_hosts = allowed_hosts
        # Loading the system's certificates is slow, and plain http needs none.
        self._tls = cache(ssl.create_default_context)

    def get(
        self, url: str, max_bytes: int, headers: Mapping[str, str] | None = None, data: bytes | None = None
    ) -> Response:
        """A POST if there is `data`. It follows no redirect, so that the caller can check each step."""
        host = urlsplit(url).hostname
        seconds = self._seconds or REQUEST_SECONDS
        with _Exchange(self._allowed_hosts, self._tls, seconds) as exchange:
            opener = OpenerDirector()
            opener.add_handler(exchange)
            opener.add_handler(UnknownHandler())
            if self._allowed_hosts is None:  # behind a proxy, the guard could not see the address
                opener.add_handler(ProxyHandler())
            try:
                with opener.open(self._request(url, headers or {}, data), timeout=SILENCE_SECONDS) as reply:
                    body = _body(reply, max_bytes) if reply.status == 200 else _start_of(reply)
            except (OSError, HTTPException, ValueError) as error:
                if not exchange.timed_out:
                    raise UnreachableError(f"Can't reach {host} ({_cause(error)}).") from None
            if exchange.timed_out:
                raise UnreachableError(f"{host} took more than {seconds:g} seconds to answer.")
        redirect = reply.headers["Location"] if reply.status in (301, 302, 303, 307, 308) else None
        # Headers are read as Latin-1, but servers write addresses in UTF-8.
        redirect = redirect and quote(redirect, safe=punctuation, encoding="latin-1")
        got = reply.headers
        return Response(reply.status, got.get_content_type(), got.get_content_charset(), redirect, body, got)

    def _request(self, url: str, own: Mapping[str, str], data: bytes | None) -> Request:
        parts, home = urlsplit(url), self._home
        headers = {"User-Agent": USER_AGENT, "Accept": "text/html, */*;q=0.8", "Accept-Encoding": "gzip"}
        is_home = (parts.hostname, parts.port) == (home.hostname, home.port)
        if home.username and is_home and parts.scheme in (home.scheme, "https"):
            credentials = f"{unquote(home.username)}:{unquote(home.password or '')}"
            headers["Authorization"] = f"Basic {b64encode(credentials.encode()).decode()}"
        host = parts.netloc.rpartition("@")[2].encode("idna").decode()
        return Request(
            quote(parts._replace(netloc=host).geturl(), safe=punctuation), data, {**headers, **own}
        )


class _Exchange(AbstractHTTPHandler, ExitStack):
    """Opens a request's connection, and cuts it when the time is up, however slowly bytes drip in."""

    def __init__(
        self, allowed_hosts: Collection[str] | None, tls: Callable[[], ssl.SSLContext], seconds: float
    ) -> None:
        AbstractHTTPHandler.__init__(self)
        ExitStack.__init__(self)
        self._allowed_hosts = allowed_hosts
        self._tls = tls
        self._seconds = seconds
        self.timed_out = False

    def http_open(self, request: Request) -> HTTPResponse:
        return self.do_open(partial(self._connection, HTTPConnection), request)

    def https_open(self, request: Request) -> HTTPResponse:
        return self.do_open(partial(self._connection, HTTPSConnection, context=self._tls()), request)

    def _connection(self, kind: type[HTTPConnection], host: str, **options: Any) -> HTTPConnection:
        connection = kind(host, **options)
        connection._create_connection = self._connect  # type: ignore[attr-defined]
        return connection

    def _connect(self, target: tuple[str, int], timeout: float, _source: object) -> socket.socket:
        host, port = target
        allowed = self._allowed_hosts
        *others, last = [host] if allowed is None else permitted_addresses(host, port, allowed)[:4]
        for address in others:
            with suppress(OSError):
                return self._timed(socket.create_connection((address, port), timeout))
        return self._timed(socket.create_connection((last, port), timeout))

    def _timed(self, connected: socket.socket) -> socket.socket:
        # A duplicate, because TLS takes the original over.
        timer = Timer(self._seconds, self._cut, [self.enter_context(connected.dup())])
        timer.daemon = True
        timer.start()
        self.callback(timer.cancel)
        return connected

    def _cut(self, connected: socket.socket) -> None:
        self.timed_out = True
        with suppress(OSError):
            connected.shutdown(socket.SHUT_RDWR)


def _body(reply: HTTPResponse, max_bytes: int) -> bytes:
    _check_length(reply.length or 0, max_bytes)
    body = reply.read(max_bytes + 1)
    _check_length(len(body), max_bytes)
    if reply.length:
        raise ConnectionError(0, "the answer was cut short")
    return unzipped(body, max_bytes) if "gzip" in reply.headers.get("Content-Encoding", "").lower() else body


def _start_of(reply: HTTPResponse) -> bytes:
    """An API says in an error's body what is wrong."""
    with suppress(OSError, HTTPException, FootnoteError):
        return unzipped(reply.read(_ERROR_BYTES), _ERROR_BYTES) if reply.status >= 400 else b""
    return b""


def unzipped(body: bytes, max_bytes: int) -> bytes:
    if not body.startswith(_GZIP_SIGNATURE):
        return body
    stream = zlib.decompressobj(wbits=31)
    with suppress(zlib.error):
        body = stream.decompress(body, max_bytes + 1)
        _check_length(len(body), max_bytes)
    if not stream.eof:
        raise FootnoteError("It is compressed, and corrupt or cut short.")
    return body


def _check_length(length: int, max_bytes: int) -> None:
    if length > max_bytes:
        raise TooLargeError(f"It is larger than {max_bytes // MEGABYTE} MB; split it up.")


def _cause(error: object) -> str:
    """Never an error's own text, which may quote the address or the server."""
    if isinstance(error, URLError):
        return _cause(error.reason)
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not accepted: {error.verify_message}"
    if isinstance(error, TimeoutError):
        return f"it was silent for {SILENCE_SECONDS:g} seconds"
    return (isinstance(error, OSError) and error.strerror) or "it gave no valid HTTP answer"
