"""The cookies, and the checks that a request comes from someone who is logged in and from our own page."""

import hmac
from datetime import timedelta

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import Response

from bots.web.access import Access, access_for_hash
from bots.web.errors import RefusedError
from bots.web.services import Services
from core.store import logins

SESSION_COOKIE = "footnote_session"
# Before there is a session, this is what the login form's token is tied to.
LOGIN_COOKIE = "footnote_login"


def logged_in(request: Request) -> Access | None:
    """The key is looked up each time, so revoking it ends its sessions."""
    services: Services = request.app.state.services
    if not (token := request.cookies.get(SESSION_COOKIE)):
        return None
    with services.database.read() as connection:
        key_hash = logins.key_hash_of(connection, token)
    return access_for_hash(services, key_hash) if key_hash else None


def csrf_token(cookie: str) -> str:
    """Pages show it, so it must not give the cookie away."""
    return hmac.new(cookie.encode(), b"csrf", "sha256").hexdigest()


def is_from_elsewhere(request: Request) -> bool:
    """Another port or subdomain can set our cookies, and so forge a token. It can't forge this header."""
    return request.headers.get("Sec-Fetch-Site", "same-origin") not in ("same-origin", "none")


def check_csrf(request: Request, form: FormData, cookie_name: str) -> None:
    cookie, given = request.cookies.get(cookie_name), str(form.get("csrf", ""))
    if is_from_elsewhere(request) or not (
        cookie and given.isascii() and hmac.compare_digest(given, csrf_token(cookie))
    ):
        raise RefusedError(403, "That form was out of date or came from another site; reload and try again.")


def set_cookie(request: Request, response: Response, name: str, value: str, lifetime: timedelta) -> None:
    # Whoever forges the header only makes their own cookie stricter.
    is_https = "https" in (request.url.scheme, request.headers.get("X-Forwarded-Proto", "").split(",")[0])
    response.set_cookie(
        name,
        value,
        int(lifetime.total_seconds()),
        path="/dashboard",
        secure=is_https,
        httponly=True,
        samesite="lax",
    )
