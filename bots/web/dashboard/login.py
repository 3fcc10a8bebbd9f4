"""Logging in with an API key, logging out, and the way to the first page."""

import re
import secrets
from datetime import timedelta

from anyio import to_thread
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from bots.web.access import Access, access_for_key
from bots.web.dashboard import guards
from bots.web.dashboard.guards import LOGIN_COOKIE, SESSION_COOKIE
from bots.web.dashboard.rendering import render
from bots.web.dashboard.visits import posted, text_in, to_login
from bots.web.errors import RefusedError, headers_for
from bots.web.rates import limit_guesses
from bots.web.services import Services
from core.errors import TooManyError
from core.store import knowledge_bases, logins
from core.store.knowledge_bases import DEFAULT_NAME, OPERATOR

# All that a login may lead on to. No dot or backslash in the path, so it can't climb out either.
_OUR_PAGE = re.compile(r"/dashboard(/[\w-]+)*(\?[!-~]*)?", re.ASCII)


def _first_page(request: Request) -> Response:
    services: Services = request.app.state.services
    if not (access := guards.logged_in(request)):
        return to_login(request)
    kb_id = access.kb_id
    if kb_id is None:
        with services.database.read() as connection:
            existing = access.knowledge_bases(connection)
        if not existing:
            with services.database.write() as connection:
                existing = [
                    knowledge_bases.find_or_create(connection, OPERATOR, DEFAULT_NAME, services.settings)
                ]
        kb_id = min(
            existing, key=lambda kb: (kb.revision == 0, kb.owner != OPERATOR, kb.name != DEFAULT_NAME)
        ).id
    return RedirectResponse(f"/dashboard/{kb_id}", 303)


def _form(request: Request, wanted: str, status: int = 200, error: str = "") -> Response:
    # Kept if there is one, so that a form in another tab stays good.
    cookie = request.cookies.get(LOGIN_COOKIE, "")
    cookie = cookie if re.fullmatch("[0-9a-f]{64}", cookie) else secrets.token_hex(32)
    response = render("login.html", status, csrf=guards.csrf_token(cookie), next=wanted, error=error)
    guards.set_cookie(request, response, LOGIN_COOKIE, cookie, logins.LIFETIME)
    return response


def _ask_for_key(request: Request) -> Response:
    return _form(request, text_in(request.query_params, "next"))


async def _log_in(request: Request) -> Response:
    async with posted(request) as form:
        wanted = text_in(form, "next")
        try:
            guards.check_csrf(request, form, LOGIN_COOKIE)
            access = await _manager(request, text_in(form, "key"))
            token = await to_thread.run_sync(_begin_session, request, access)
        except TooManyError as error:
            refusal = _form(request, wanted, 429, str(error))
            refusal.headers.update(headers_for(429, error))
            return refusal
        except RefusedError as error:
            return _form(request, wanted, error.status, str(error))
    response = RedirectResponse(wanted if _OUR_PAGE.fullmatch(wanted) else "/dashboard", 303)
    guards.set_cookie(request, response, SESSION_COOKIE, token, logins.LIFETIME)
    return response


async def _manager(request: Request, key: str) -> Access:
    services: Services = request.app.state.services
    access = await to_thread.run_sync(access_for_key, services, key)
    await limit_guesses(services.wrong_logins, request, key, is_right=bool(access))
    if not access:
        raise RefusedError(401, "That key is unknown or has been revoked; check that all of it was copied.")
    access.check_manager()
    return access


def _begin_session(request: Request, access: Access) -> str:
    services: Services = request.app.state.services
    with services.database.write() as connection:
        logins.end(connection, request.cookies.get(SESSION_COOKIE, ""))
        return logins.begin(connection, access.key_hash)


async def _log_out(request: Request) -> Response:
    if SESSION_COOKIE in request.cookies:
        async with posted(request) as form:
            guards.check_csrf(request, form, SESSION_COOKIE)
        return await to_thread.run_sync(_end_session, request)
    return RedirectResponse("/dashboard/login", 303)


def _end_session(request: Request) -> Response:
    with request.app.state.services.database.write() as connection:
        logins.end(connection, request.cookies[SESSION_COOKIE])
    response = RedirectResponse("/dashboard/login", 303)
    guards.set_cookie(request, response, SESSION_COOKIE, "", timedelta(0))
    return response


ROUTES = [
    Route("/", lambda _request: RedirectResponse("/dashboard", 303)),
    Route("/dashboard", _first_page),
    Route("/dashboard/login", _ask_for_key),
    Route("/dashboard/login", _log_in, methods=["POST"]),
    Route("/dashboard/logout", _log_out, methods=["POST"]),
]
