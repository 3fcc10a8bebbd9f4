"""A Hugging Face hub that serves local folders, enough for `huggingface_hub.snapshot_download`.

with HubStandIn({"org/model": folder}) as hub:
    hub.env             HF_ENDPOINT, for another process: the library reads it on import
    hub.redirect_library()      a context in which the library, in this process, talks to the stand-in
    hub.models          the mapping, which can be changed; any other name is a 404
    hub.requests        every request; the routes are "info", "tree", "file" and "other"
    hub.downloads       [(model, file name)] for each file whose content was fetched
"""

import hashlib
import re
from pathlib import Path
from unittest import mock

from aiohttp import web

from tests.standins.server import RejectionError, StandIn, json_response

ROUTES = {
    "tree": re.compile(r"/api/models/(?P<model>.+?)/tree/(?P<revision>[^/]+)/?"),
    "info": re.compile(r"/api/models/(?P<model>.+?)(?:/revision/(?P<revision>[^/]+))?"),
    "file": re.compile(r"/(?P<model>.+?)/resolve/(?P<revision>[^/]+)/(?P<name>.+)"),
}


def _not_found(code):
    return RejectionError(code, json_response({"error": code}, 404, {"X-Error-Code": code}))


def _digest(text):
    return hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()


def _version_of(path):
    """Stands for the content's hash, which would be slow to compute for a real model."""
    status = path.stat()
    return _digest(f"{path} {status.st_size} {status.st_mtime_ns}")


class HubStandIn(StandIn):
    def __init__(self, models=None):
        super().__init__()
        self.models = dict(models or {})
        self.downloads = []

    @property
    def env(self):
        return {"HF_ENDPOINT": self.url, "HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}

    def redirect_library(self):
        return mock.patch.multiple(
            "huggingface_hub.constants",
            ENDPOINT=self.url,
            # Built from ENDPOINT on import; left alone, it would send file requests to the earlier host.
            HUGGINGFACE_CO_URL_TEMPLATE=self.url + "/{repo_id}/resolve/{revision}/{filename}",
            HF_HUB_DISABLE_TELEMETRY=True,
            HF_HUB_DISABLE_XET=True,
            HF_HUB_OFFLINE=False,
        )

    def route_of(self, request):
        return next((name for name, pattern in ROUTES.items() if pattern.fullmatch(request.path)), "other")

    def fault_response(self, fault):
        headers = {"Retry-After": str(round(fault.retry_after or 0))} if fault.status == 429 else None
        return json_response({"error": "Try again later."}, fault.status, headers)

    def respond(self, call):
        match = call.route in ROUTES and ROUTES[call.route].fullmatch(call.path)
        if not match or match["model"] not in self.models:
            raise _not_found("RepoNotFound")
        folder = Path(self.models[match["model"]])
        files = {p.relative_to(folder).as_posix(): p for p in sorted(folder.rglob("*")) if p.is_file()}
        commit = _digest("".join(map(_version_of, files.values())))
        if match["revision"] not in (None, "main", commit):
            raise _not_found("RevisionNotFound")
        if call.route == "info":
            siblings = [{"rfilename": name} for name in files]
            return json_response({"id": match["model"], "sha": commit, "siblings": siblings})
        if call.route == "tree":
            return json_response(
                [
                    {"type": "file", "path": name, "size": path.stat().st_size, "oid": _version_of(path)}
                    for name, path in files.items()
                ]
            )
        if not (path := files.get(match["name"])):
            raise _not_found("EntryNotFound")
        headers = {"X-Repo-Commit": commit, "ETag": f'"{_version_of(path)}"'}
        if call.method == "HEAD":
            return web.Response(headers={**headers, "Content-Length": str(path.stat().st_size)})
        self.downloads.append((match["model"], match["name"]))
        return web.Response(body=path.read_bytes(), headers=headers)
