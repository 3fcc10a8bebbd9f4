"""The pages for a browser: an application of its own, so that its failures are pages too."""

from fastapi import FastAPI
from starlette.applications import Starlette
from starlette.routing import Route

from bots.web.dashboard import (
    channels,
    citations,
    documents,
    failures,
    gaps,
    interactions,
    keys,
    login,
    originals,
    overview,
    playground,
    rendering,
    settings,
    sources,
    teaching,
    versions,
)
from bots.web.dashboard.headers import SafeHeaders
from bots.web.services import Services

_PARTS = (
    rendering,
    login,
    overview,
    gaps,
    teaching,
    interactions,
    citations,
    documents,
    versions,
    originals,
    playground,
    sources,
    settings,
    channels,
    keys,
)
ROUTES = [route for part in _PARTS for route in part.ROUTES]


def mount(app: FastAPI, services: Services) -> None:
    """Add `/` and everything under `/dashboard`. None of it shows in the OpenAPI document."""
    pages = Starlette(routes=ROUTES, exception_handlers=failures.HANDLERS)
    pages.state.services = services
    guarded = SafeHeaders(pages)
    app.router.routes += [Route(path, guarded) for path in ("/", "/dashboard", "/dashboard/{rest:path}")]
