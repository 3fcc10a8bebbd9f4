"""The whole web application: the API, MCP, monitoring and the dashboard."""

from collections.abc import Sequence

from fastapi import FastAPI, Request
from starlette.routing import Route

from bots.web import monitoring
from bots.web.errors import handle_errors
from bots.web.openapi_limits import with_limits
from bots.web.routing import keyed_router
from bots.web.services import Services


def make_app(services: Services, other_routes: Sequence[Route] = (), *, with_api: bool = True) -> FastAPI:
    """Without the API, MCP and the dashboard it has monitoring alone, and none of their code is loaded."""
    app = FastAPI(
        title="Footnote",
        summary="Answers from your own documents, with the page they came from.",
        version="1",
        routes=[*other_routes],
        # FastAPI's own would need no key, and its pages for a browser load from a CDN.
        openapi_url=None,
        # Behind a proxy, the redirect would name the wrong scheme or host.
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.services = services
    app.state.has_api = with_api
    handle_errors(app)
    app.include_router(monitoring.public)
    app.include_router(monitoring.router)
    if with_api:
        _add_api(app, services)
    return app


def _add_api(app: FastAPI, services: Services) -> None:
    from bots.web import dashboard, mcp_route
    from bots.web.api import documents, history, knowledge_bases, questions, studying, teaching, versions

    app.router.routes += mcp_route.ROUTES
    for router in (
        knowledge_bases.reading,
        knowledge_bases.changing,
        documents.router,
        questions.router,
        history.router,
        studying.router,
        teaching.router,
        versions.router,
    ):
        app.include_router(router, prefix="/api/v1")
    described = keyed_router("monitoring")
    described.add_api_route("/openapi.json", _openapi, include_in_schema=False)
    app.include_router(described)
    dashboard.mount(app, services)


def _openapi(request: Request) -> dict[str, object]:
    return with_limits(request.app.openapi(), request.app.state.services.settings.limits)
