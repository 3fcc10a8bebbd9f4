"""Requests to a service's API, which wait when it asks for that and stop when it is down."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from typing import Any
from urllib.parse import urlencode

from core.errors import FootnoteError
from kb.readers.limits import MAX_FILE_BYTES
from kb.sources.backoff import wait_after
from kb.sources.fetching import Fetcher, Response, UnreachableError

MOST_FAILURES = 5  # with status 500 and in a row, before the service itself is doubted


class RefusedError(FootnoteError):
    """An answer that asking again would not change."""

    def __init__(self, service: str, response: Response) -> None:
        super().__init__(f"{service} refused the request (HTTP {response.status}).")
        self.response = response


class ServiceClient:
    def __init__(
        self,
        name: str,
        fetcher: Fetcher,
        headers: Callable[[], Mapping[str, str]] = dict,
        is_throttled: Callable[[Response], bool] = lambda _response: False,
    ) -> None:
        """`is_throttled` is for a service that says so with another status than 429."""
        self._name = name
        self._fetcher = fetcher
        self._headers = headers
        self._is_throttled = is_throttled
        self._failures = 0
        self._first_answered: tuple[str, object] | None = None
        self._outage: FootnoteError | None = None

    def json(self, url: str, query: Mapping[str, object] | None = None, body: object = None) -> Any:
        """A POST if there is a body."""
        content = self.get(url, query, body).body
        with suppress(ValueError):
            if isinstance(found := json.loads(content), dict):
                return found
        raise FootnoteError(f"{self._name} gave an answer that can't be read; try again later.")

    def get(self, url: str, query: Mapping[str, object] | None = None, body: object = None) -> Response:
        """With status 200. A redirect is not followed, so the credentials go nowhere else."""
        if self._outage:
            raise self._outage
        url += f"?{urlencode(query)}" if query else ""
        for tries in count(1):
            try:
                response = self._send(url, body)
            except UnreachableError as error:
                failure: FootnoteError = error
                is_about_it = must_wait = False
                wait = wait_after(tries)
            else:
                if response.status == 200:
                    self._failures = 0
                    self._first_answered = self._first_answered or (url, body)
                    return response
                is_throttled = response.status in (429, 529) or self._is_throttled(response)
                if not (is_throttled or response.status >= 500):
                    raise RefusedError(self._name, response)
                state = "limits our requests" if is_throttled else f"answered HTTP {response.status}"
                failure = FootnoteError(f"{self._name} {state}; try again later.")
                is_about_it = response.status == 500
                must_wait = is_throttled or response.retry_after is not None
                wait = wait_after(tries, response.retry_after)
            # After one request has used up its tries, the next ones get one each, until one is answered.
            if wait is None or (self._failures and not must_wait):
                break
            time.sleep(wait)
        self._failures += 1
        if must_wait or ((not is_about_it or self._failures >= MOST_FAILURES) and not self._is_up()):
            self._outage = failure
        raise failure

    def _is_up(self) -> bool:
        """Documents that always break the server, or time out, must not keep later ones from being read."""
        with suppress(FootnoteError):
            return self._first_answered is not None and self._send(*self._first_answered).status == 200
        return False

    def _send(self, url: str, body: object) -> Response:
        headers = {"Accept": "application/json, */*;q=0.8", **self._headers()}
        if body is None:
            return self._fetcher.get(url, MAX_FILE_BYTES, headers)
        headers["Content-Type"] = "application/json"
        return self._fetcher.get(url, MAX_FILE_BYTES, headers, json.dumps(body).encode())
