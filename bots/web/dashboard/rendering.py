"""Templates, the few ways in which they write values, and the files that they link to."""

from datetime import date
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from bots.replies.excerpts import excerpt_line, in_a_line
from bots.replies.gaps import place_of
from bots.replies.paragraphs import web_address
from bots.replies.sources import whereabouts
from bots.web.dashboard import prose
from core.human_answers import TAUGHT_CHAPTER
from core.language.markdown import formatted
from core.language.text import counted, one_line, shorten
from core.store.knowledge_bases import OPERATOR
from kb.sources.locations import shown

_TYPES = {"dashboard.css": "text/css", "dashboard.js": "text/javascript", "icon.svg": "image/svg+xml"}
_STATIC = {name: (files(__package__) / "static" / name).read_bytes() for name in _TYPES}
# An address changes with its content, so a browser may keep the file for ever.
_ADDRESSES = {
    name: f"/dashboard/static/{name}?v={sha256(content).hexdigest()[:10]}"
    for name, content in _STATIC.items()
}


def render(template: str, status: int = 200, **context: object) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(template).render(context), status)


async def _static(request: Request) -> Response:
    if (name := request.path_params["name"]) not in _STATIC:
        raise HTTPException(404)
    return Response(_STATIC[name], 200, {"Cache-Control": "max-age=31536000, immutable"}, _TYPES[name])


def _duration(milliseconds: int | None) -> str:
    if milliseconds is None:
        return "–"
    return f"{milliseconds} ms" if milliseconds < 1000 else f"{round(milliseconds / 1000, 1):g} s"


def _day(day: date) -> str:
    return f"{day.day} {day:%b}"


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    static=_ADDRESSES.__getitem__,
    prose=prose,
    OPERATOR=OPERATOR,
    TAUGHT_CHAPTER=TAUGHT_CHAPTER,
    duration=_duration,
    number="{:,}".format,
)
_TEMPLATES.filters.update(
    counted=counted,
    day=_day,
    excerpt_line=excerpt_line,
    formatted=formatted,
    in_a_line=in_a_line,
    one_line=one_line,
    place_of=place_of,
    percent="{:.2f}%".format,
    shorten=shorten,
    shown_address=shown,
    web_address=web_address,
    whereabouts=whereabouts,
)

ROUTES = [Route("/dashboard/static/{name}", _static)]
