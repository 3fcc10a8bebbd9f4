"""The whole web application: the API, MCP, monitoring and the dashboard."""

from collections.abc import Sequence

from fastapi import FastAPI, Request
from starlette.routing import Route

from bots.web import dashboard, mcp_route, monitoring
from bots.web.api import documents, history, knowledge_bases, questions, studying, teaching, versions
from bots.web.errors import handle_errors
from bots.web.openapi_limits import with_limits
from bots.web.routing import keyed_router
from bots.web.services import Services

_API = (
    knowledge_bases.reading,
    knowledge_bases.changing,
    documents.router,
    questions.router,
    history.router,
    studying.router,
    teaching.router,
    versions.router,
)


def make_app(services: Services, other_routes: Sequence[Route] = ()) -> FastAPI:
    app = FastAPI(
        title="Footnote",
        summary="Answers from your own documents, with the page they came from.",
        version="1",
        routes=[*other_routes, *mcp_route.ROUTES],
        # FastAPI's own would need no key, and its pages for a browser load from a CDN.
        openapi_url=None,
        # Behind a proxy, the redirect would name the wrong scheme or host.
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.services = services
    handle_errors(app)
    for router in _API:
        app.include_router(router, prefix="/api/v1")
    described = keyed_router("monitoring")
    described.add_api_route("/openapi.json", _openapi, include_in_schema=False)
    for router in (monitoring.public, monitoring.router, described):
        app.include_router(router)
    dashboard.mount(app, services)
    return app


def _openapi(request: Request) -> dict[str, object]:
    return with_limits(request.app.openapi(), request.app.state.services.settings.limits)
