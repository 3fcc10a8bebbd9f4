"""The one way to a page: a session, the key's scope and, for a POST, the form's token."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import urlencode
from uuid import UUID

from anyio import to_thread
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from bots.web.access import Access
from bots.web.bodies import limited
from bots.web.dashboard import guards
from bots.web.dashboard.rendering import render
from bots.web.errors import RefusedError
from bots.web.services import Services
from bots.web.uploads import upload_form
from core.language.text import clean
from core.store.knowledge_bases import StoredKb

FORM_MEGABYTES = 1
FILES_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class Visit:
    request: Request
    services: Services
    access: Access
    kb: StoredKb
    form: FormData

    @property
    def home(self) -> str:
        return f"/dashboard/{self.kb.id}"

    def field(self, name: str) -> str:
        return text_in(self.form, name)

    def query(self, name: str) -> str:
        return text_in(self.request.query_params, name).strip()

    def count(self, name: str) -> int:
        """A number in the address; 0 for anything else."""
        text = self.query(name)
        return int(text) if text.isdecimal() and len(text) < 8 else 0

    def show(self, template: str, status: int = 200, **context: object) -> Response:
        with self.services.database.read() as connection:
            kbs = self.access.knowledge_bases(connection)
        csrf = guards.csrf_token(self.request.cookies[guards.SESSION_COOKIE])
        return render(template, status, visit=self, kb=self.kb, kbs=kbs, home=self.home, csrf=csrf, **context)

    def go_to(self, path: str, fragment: str = "", **query: object) -> Response:
        given = urlencode({name: value for name, value in query.items() if value})
        return RedirectResponse(f"{self.home}{path}{given and '?'}{given}{fragment}", 303)


def text_in(values: Mapping[str, object], name: str) -> str:
    value = values.get(name)
    return clean(value) if isinstance(value, str) else ""


def as_id(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None


@asynccontextmanager
async def posted(request: Request, *, with_files: bool = False) -> AsyncIterator[FormData]:
    reading = (
        upload_form(request, max_files=FILES_AT_ONCE)
        if with_files
        else limited(request, FORM_MEGABYTES).form(max_files=0)
    )
    async with reading as form:
        if not guards.is_from_elsewhere(request):
            # Should the request fail, the error page hands these back.
            request.state.typed = {n: text for n in ("question", "answer") if (text := text_in(form, n))}
        yield form


def to_login(request: Request) -> Response:
    wanted = request.url.path + (request.url.query and f"?{request.url.query}")
    query = "" if wanted == "/dashboard" else f"?{urlencode({'next': wanted})}"
    return RedirectResponse(f"/dashboard/login{query}", 303)


def page(method: str, path: str, handler: Callable[..., Response], *, with_files: bool = False) -> Route:
    """A route under a knowledge base. `handler` runs in a thread, with a Visit and the path's parameters."""

    def handle(request: Request, access: Access, form: FormData) -> Response:
        services = request.app.state.services
        parameters = {name: request.path_params[name] for name in route.param_convertors}
        with services.database.read() as connection:
            kb = access.knowledge_base(connection, parameters.pop("kb_id"))
        return handler(Visit(request, services, access, kb, form), **parameters)

    async def endpoint(request: Request) -> Response:
        access = request.state.access = await to_thread.run_sync(guards.logged_in, request)
        if method == "GET":
            return (
                await to_thread.run_sync(handle, request, access, FormData()) if access else to_login(request)
            )
        ended = RefusedError(401, "Your session has ended; log in and try again.")
        if with_files and not access:
            raise ended
        async with posted(request, with_files=with_files) as form:
            if not access:
                raise ended
            guards.check_csrf(request, form, guards.SESSION_COOKIE)
            return await to_thread.run_sync(handle, request, access, form)

    route = Route(f"/dashboard/{{kb_id:uuid}}{path}", endpoint, methods=[method])
    return route
