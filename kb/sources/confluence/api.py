"""Requests to the one Confluence site that the operator has named."""

from base64 import b64encode
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

from core.errors import FootnoteError
from core.settings import Settings
from kb.sources.fetching import Fetcher
from kb.sources.locations import web_address
from kb.sources.service_client import RefusedError, ServiceClient

SITE, EMAIL, TOKEN, GATEWAY = (
    f"FOOTNOTE_CONFLUENCE_{name}" for name in ("URL", "EMAIL", "TOKEN", "GATEWAY_URL")
)
BATCH = 250  # the most that the API gives or takes at once
UNREADABLE = "Confluence gave an answer that can't be read; try again later."

_SCOPES = ("space", "page", "hierarchical-content", "user")
_NEW_TOKEN = f"make one at https://id.atlassian.com/manage-profile/security/api-tokens and set {TOKEN}"

Item = dict[str, Any]


class UnseenError(FootnoteError):
    """Confluence answers alike for what is not there and for what the account may not see."""


@dataclass(frozen=True, slots=True)
class Account:
    site: str  # such as "https://example.atlassian.net"
    email: str
    token: str = field(repr=False)
    gateway: str


def named_site(settings: Settings) -> str | None:
    """None too if the variable is no address: other kinds of source must not fail for that."""
    with suppress(FootnoteError):
        return _origin(settings.sources.variables.get(SITE, "").strip(), SITE)
    return None


def account_in(settings: Settings) -> Account:
    values = {name: settings.sources.variables.get(name, "").strip() for name in (SITE, EMAIL, TOKEN)}
    if unset := [name for name, value in values.items() if not value]:
        raise FootnoteError(f"To read Confluence, set {' and '.join(unset)}.")
    gateway = settings.sources.variables.get(GATEWAY) or "https://api.atlassian.com"
    return Account(_origin(values[SITE], SITE), values[EMAIL], values[TOKEN], _origin(gateway, GATEWAY))


def _origin(text: str, variable: str) -> str:
    with suppress(FootnoteError):
        parts = urlsplit(web_address(text if "://" in text else f"https://{text}"))
        # Over plain http, anyone on the way could read the token.
        is_private = parts.scheme == "https" or parts.hostname in ("localhost", "127.0.0.1", "::1")
        if is_private and "@" not in parts.netloc:
            return f"{parts.scheme}://{parts.netloc.removesuffix(':443')}"
    raise FootnoteError(f"{variable} must be an https address, such as https://example.atlassian.net.")


class Api:
    """Every address that it asks is made here, and none is taken from a user or from an answer."""

    def __init__(self, account: Account) -> None:
        """Signs in."""
        self.account = account
        # The operator has named these hosts, so the guard for addresses from chat has no say.
        self._fetcher = Fetcher(account.site, None)
        basic = b64encode(f"{account.email}:{account.token}".encode()).decode()
        self._client = ServiceClient("Confluence", self._fetcher, lambda: {"Authorization": f"Basic {basic}"})
        self._base = next(filter(self._accepts_token, self._bases()), "")
        self._names: dict[str, str] = {}
        if not self._base:
            raise self._not_accepted()

    def get(self, path: str, query: Mapping[str, object] | None = None, body: object = None) -> Item:
        try:
            found: Item = self._client.json(f"{self._base}/wiki/api/v2{path}", query, body)
        except RefusedError as error:
            if _lacks_scope(error):
                scopes = ", ".join(f"read:{scope}:confluence" for scope in _SCOPES)
                raise FootnoteError(
                    f"The Confluence token lacks a scope. It needs {scopes}; {_NEW_TOKEN}."
                ) from None
            if error.response.status == 401:
                raise self._not_accepted() from None
            if error.response.status in (403, 404):
                raise self.unseen("it") from None
            raise
        return found

    def each(self, path: str, query: Mapping[str, object]) -> Iterator[Item]:
        query, cursors = {**query, "limit": BATCH}, set()
        while True:
            answer = self.get(path, query)
            if not isinstance(answer.get("results"), list):
                raise FootnoteError(UNREADABLE)
            yield from answer["results"]
            if not (link := (answer.get("_links") or {}).get("next")):
                return
            # Only the cursor is taken from the link, so the token follows it nowhere.
            cursor = parse_qs(urlsplit(link).query.replace("+", "%2B")).get("cursor", [""])[0]
            if not cursor or cursor in cursors:
                raise FootnoteError(UNREADABLE)
            cursors.add(cursor)
            query["cursor"] = cursor

    def names_of(self, account_ids: Collection[str]) -> Mapping[str, str]:
        """A name is empty if the account may not see it."""
        new = sorted(set(account_ids) - self._names.keys())
        for start in range(0, len(new), BATCH):
            batch, users = new[start : start + BATCH], []
            with suppress(UnseenError):
                users = self.get("/users-bulk", body={"accountIds": batch})["results"]
            self._names |= dict.fromkeys(batch, "")
            self._names |= {user["accountId"]: user.get("displayName") or "" for user in users}
        return self._names

    def unseen(self, what: str) -> UnseenError:
        return UnseenError(
            f"Confluence doesn't show {what} to the account in {EMAIL}; check that it still exists at"
            " this address, and give that account permission to view it."
        )

    def _bases(self) -> Iterator[str]:
        """An ordinary token works at the site, a scoped one only at Atlassian's gateway. They look alike."""
        site = self.account.site
        yield site
        try:
            cloud_id = ServiceClient("Confluence", self._fetcher).json(f"{site}/_edge/tenant_info")["cloudId"]
        except (RefusedError, KeyError):
            raise FootnoteError(
                f"{site} is not a Confluence Cloud site; set {SITE} to one such as https://example.atlassian.net."
            ) from None
        yield f"{self.account.gateway}/ex/confluence/{quote(str(cloud_id), safe='')}"

    def _accepts_token(self, base: str) -> bool:
        """A site that is open to visitors may take a bad token for one, and list only its public pages."""
        try:
            return bool(self._client.json(f"{base}/wiki/rest/api/user/current").get("type") == "known")
        except RefusedError as error:
            return base != self.account.site and _lacks_scope(error)

    def _not_accepted(self) -> FootnoteError:
        return FootnoteError(
            f"Confluence doesn't accept the token. Check that {EMAIL} is its owner's address and that this"
            f" account may use {self.account.site}; if the token has expired, {_NEW_TOKEN}."
        )


def _lacks_scope(error: RefusedError) -> bool:
    return error.response.status in (401, 403) and b"scope does not match" in error.response.body
