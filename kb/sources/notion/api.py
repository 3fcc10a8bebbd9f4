"""Requests to Notion's API."""

from collections.abc import Iterator, Mapping
from typing import Any
from uuid import UUID

from core.errors import FootnoteError
from core.settings import Settings
from kb.sources.fetching import Fetcher
from kb.sources.service_client import RefusedError, ServiceClient

TOKEN = "FOOTNOTE_NOTION_TOKEN"
API_URL = "FOOTNOTE_NOTION_API_URL"
VERSION = "2026-03-11"
INTEGRATIONS = "https://www.notion.so/profile/integrations"
CONNECTING = "open the page in Notion, choose •••, then Connections, and add the integration"

Json = dict[str, Any]


def token_in(settings: Settings) -> str:
    return settings.sources.variables.get(TOKEN, "").strip()


class Api:
    def __init__(self, settings: Settings) -> None:
        token = token_in(settings)
        if not (token.isascii() and token.isprintable()):
            raise FootnoteError(
                f"{TOKEN} has characters that no token has; copy it again from {INTEGRATIONS}."
            )
        self._url = (settings.sources.variables.get(API_URL) or "https://api.notion.com").rstrip("/")
        headers = {"Authorization": f"Bearer {token}", "Notion-Version": VERSION}
        self._client = ServiceClient("Notion", Fetcher(self._url, None), lambda: headers)

    def get(self, kind: str, item_id: str, part: str = "") -> Json | None:
        """None if it is of another kind, deleted for good, or closed to the integration."""
        try:
            return self._request(f"{kind}s/{UUID(item_id)}{part}")
        except RefusedError as error:
            # Only an integration that was allowed to may see people.
            if error.response.status in (400, 404) or kind == "user":
                return None
            raise _explained(error) from None

    def own_user(self) -> Json:
        return self._answer("users/me")

    def recent(self, count: int) -> Iterator[Json]:
        """What was edited last, as far as the search knows yet."""
        body: Json = {"sort": {"timestamp": "last_edited_time", "direction": "descending"}}
        for number, answer in enumerate(self._answers("search", body), 1):
            yield from answer["results"]
            if number * 100 >= count:
                return

    def rows(self, data_source_id: str) -> Iterator[Json]:
        """A query ends at 10,000 rows. Then they are taken by age, each query going on from the last."""
        body: Json = {}
        seen: set[str] = set()
        latest = None
        while True:
            since, is_cut = latest, False
            for answer in self._answers(f"data_sources/{UUID(data_source_id)}/query", body):
                is_cut = is_cut or (answer.get("request_status") or {}).get("type") == "incomplete"
                for row in answer["results"]:
                    latest = row.get("created_time", latest) if body else None
                    if row["id"] not in seen:
                        seen.add(row["id"])
                        yield row
            if not is_cut:
                return
            if body and (latest or "") <= (since or ""):
                raise FootnoteError("Notion lists only some of its rows; sync again, or split the database.")
            body["sorts"] = [{"timestamp": "created_time", "direction": "ascending"}]
            if latest:
                body["filter"] = {"timestamp": "created_time", "created_time": {"on_or_after": latest}}

    def _answers(self, path: str, body: Json) -> Iterator[Json]:
        cursors: set[str] = set()
        place: Json = {}
        while True:
            answer = self._answer(path, {**body, "page_size": 100, **place})
            cursor = answer.get("next_cursor")
            if "results" not in answer or (answer.get("has_more") and (not cursor or cursor in cursors)):
                raise FootnoteError("Notion gave a list that breaks off; try again later.")
            yield answer
            if not (cursor and answer.get("has_more")):
                return
            cursors.add(cursor)
            place = {"start_cursor": cursor}

    def _answer(self, path: str, body: Mapping[str, object] | None = None) -> Json:
        try:
            return self._request(path, body)
        except RefusedError as error:
            raise _explained(error) from None

    def _request(self, path: str, body: Mapping[str, object] | None = None) -> Json:
        answer: Json = self._client.json(f"{self._url}/v1/{path}", body=body)
        return answer


def _explained(error: RefusedError) -> FootnoteError:
    sentences = {
        401: f"Notion doesn't accept {TOKEN}; copy the integration's secret again from {INTEGRATIONS}.",
        403: f"The Notion integration may not read content; give it Read content at {INTEGRATIONS}.",
        404: f"Notion doesn't show it to the integration; {CONNECTING}.",
    }
    return FootnoteError(sentences.get(error.response.status, str(error)))
