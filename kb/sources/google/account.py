"""The operator's service account, and its tokens."""

import json
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace

from core.errors import FootnoteError
from core.language.decoding import decode
from core.language.text import clean, one_line, shorten
from core.settings import Settings
from kb.readers.limits import MEGABYTE
from kb.sources.fetching import Fetcher, UnreachableError
from kb.sources.google.addresses import servers

KEY_VARIABLE = "FOOTNOTE_GOOGLE_KEY"
_SCOPE = "https://www.googleapis.com/auth/drive.readonly"
_NEW_KEY = "in the Google Cloud console, open the service account and choose Keys, Add key, JSON"


class NoAccessError(FootnoteError):
    """The account can't open it, which a public link still might."""


def has_key(settings: Settings) -> bool:
    return bool(settings.sources.variables.get(KEY_VARIABLE, "").strip())


class Account:
    def __init__(self, settings: Settings) -> None:
        from google.auth.exceptions import GoogleAuthError
        from google.oauth2.service_account import Credentials

        url = servers(settings).token
        self._fetcher = Fetcher(url, None)
        self._refusal: NoAccessError | None = None
        try:
            key = json.loads(_key_text(settings), strict=False)  # a .env file turns \n into line breaks
            self._credentials = Credentials.from_service_account_info(  # type: ignore[no-untyped-call]
                {**key, "token_uri": url}, scopes=[_SCOPE]
            )
        except (GoogleAuthError, TypeError, ValueError):  # their text may quote the key
            raise NoAccessError(f"{KEY_VARIABLE} is not a service account's key; {_NEW_KEY}.") from None
        self.email: str = self._credentials.service_account_email

    def headers(self) -> dict[str, str]:
        from google.auth.exceptions import RefreshError

        if not (self._credentials.valid or self._refusal):
            try:
                self._credentials.refresh(self._request)
            except RefreshError as error:
                cause = shorten(one_line(clean(str(error.args[0]))), 120).rstrip(".")
                self._refusal = NoAccessError(
                    f"Google refused the key in {KEY_VARIABLE} ({cause}). If this machine's clock is right,"
                    f" make a new key: {_NEW_KEY}."
                )
        if self._refusal:
            raise self._refusal
        return {"Authorization": f"Bearer {self._credentials.token}"}

    def _request(self, url: str, headers: Mapping[str, str], body: bytes, **_: object) -> SimpleNamespace:
        """What google-auth calls a transport."""
        response = self._fetcher.get(url, MEGABYTE, headers, body)
        if response.status not in (200, 400, 401, 403) or response.content_type != "application/json":
            # The request that wanted the token waits and tries again.
            raise UnreachableError(f"Google gave no token (HTTP {response.status}); try again later.")
        return SimpleNamespace(status=response.status, headers=response.headers, data=response.body)


def _key_text(settings: Settings) -> str:
    value = settings.sources.variables[KEY_VARIABLE].strip()
    if value.startswith("{"):
        return value
    try:
        return decode(Path(value).expanduser().read_bytes())
    except FootnoteError:
        return ""
    except (OSError, RuntimeError):
        # The value is not shown: it may be a key in some other form.
        raise NoAccessError(
            f"{KEY_VARIABLE} names no file that can be read; set it to the full path of the service"
            " account's JSON key, or to the JSON itself."
        ) from None
