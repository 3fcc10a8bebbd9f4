"""Google Drive: its API, its token server, and the downloads of docs.google.com.

    with FakeDrive() as drive:
        drive.env                       the addresses; `drive.key` is the service account's JSON key
        folder = drive.put("Course", kind=FOLDER, shared=True)
        file = drive.put("a.md", b"...", folder)        change its fields; `drive.edit` raises its version

Routes: token, about.get, files.get, files.list, download (alt=media and files.export), link and signed.
A fault with status 403 is Drive's throttling. Requests and replies of the API are checked against its
discovery document, which is kept outside the repository.
"""

import functools
import json
import re
import time
from dataclasses import dataclass
from hashlib import md5
from urllib.parse import parse_qsl, quote
from uuid import uuid4

from aiohttp import web
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import jwt

from tests.needs import specification
from tests.standins.server import RejectionError, StandIn, json_response

SPEC_PATH = "specs/drive/drive.v3.json"
EMAIL = "footnote@course.iam.gserviceaccount.com"
SCOPE = "https://www.googleapis.com/auth/drive.readonly"
FOLDER, DOC, SHEET, SLIDES, FORM, SHORTCUT = (
    f"application/vnd.google-apps.{kind}"
    for kind in ("folder", "document", "spreadsheet", "presentation", "form", "shortcut")
)
_OFFICE = "application/vnd.openxmlformats-officedocument"
EXPORTS = {
    DOC: ("document", "docx", f"{_OFFICE}.wordprocessingml.document"),
    SHEET: ("spreadsheets", "xlsx", f"{_OFFICE}.spreadsheetml.sheet"),
    SLIDES: ("presentation", "pptx", f"{_OFFICE}.presentationml.presentation"),
}
_METHODS = {
    r"/drive/v3/about": "about.get",
    r"/drive/v3/files": "files.list",
    r"/drive/v3/files/([\w-]+)": "files.get",
    r"/drive/v3/files/([\w-]+)/export": "files.export",
}


@dataclass
class File:
    id: str
    name: str
    content: bytes
    parent: "File | None"
    kind: str = "application/octet-stream"
    shared: bool = False  # with the service account, as is all inside it
    public: bool = False
    in_shared_drive: bool = False
    limited: bool = False  # a folder that can be seen, but not opened
    incomplete: bool = False  # a folder whose search gives up
    trashed: bool = False
    refusal: str | None = None  # the reason with which its download is forbidden
    resource_key: str | None = None
    target: str | None = None
    version: int = 1

    def inherits(self, quality):
        return getattr(self, quality) or bool(self.parent and self.parent.inherits(quality))

    @property
    def link(self):
        """As Copy link gives it."""
        key = f"&resourcekey={self.resource_key}" if self.resource_key else ""
        if self.kind in EXPORTS:
            return f"https://docs.google.com/{EXPORTS[self.kind][0]}/d/{self.id}/edit?usp=sharing{key}"
        path = f"drive/folders/{self.id}" if self.kind == FOLDER else f"file/d/{self.id}/view"
        return f"https://drive.google.com/{path}?usp=drive_link{key}"


class FakeDrive(StandIn):
    def __init__(self):
        super().__init__()
        self.files = {}
        self.page_size = 1000
        self.export_limit = 10 * 2**20
        self.is_enabled = self.accepts_key = True
        self.sign_in = "redirect"  # or "page", or "401": Google has all three
        self._tokens, self._signed, self._pages = set(), {}, {}

    @property
    def env(self):
        urls = {"API": self.url, "TOKEN": f"{self.url}/token", "DOCS": f"{self.url}/docs"}
        return {f"FOOTNOTE_GOOGLE_{name}_URL": url for name, url in urls.items()}

    @property
    def key(self):
        return json.dumps(
            {
                "type": "service_account",
                "client_email": EMAIL,
                "private_key": _key_pair()[0],
                "token_uri": f"{self.url}/token",
            },
            indent=2,
        )

    def put(self, name, content=b"", parent=None, **fields):
        file = File(f"1{uuid4().hex}", name, content, parent, **fields)
        self.files[file.id] = file
        return file

    def edit(self, file, content):
        file.content, file.version = content, file.version + 1

    def route_of(self, request):
        if request.path.startswith("/docs/"):
            return "signed" if request.path.startswith("/docs/signed/") else "link"
        method, _ = _method(request.path)
        is_download = method == "files.export" or request.query.get("alt") == "media"
        return "download" if is_download else method or request.path.strip("/")

    def fault_response(self, fault):
        reason = "userRateLimitExceeded" if fault.status in (403, 429) else "backendError"
        response = _error(fault.status, reason).response
        if fault.retry_after is not None:
            response.headers["Retry-After"] = str(fault.retry_after)
        return response

    def respond(self, call):
        if call.route == "token":
            return self._token(call)
        if call.route == "link":
            return self._link(call)
        if call.route == "signed":
            return self._attachment(call)
        method, file_id = _method(call.path)
        if not method or call.method != "GET":
            raise _error(404, "notFound", "no such method")
        if problem := next(request_problems(method, call.query), None):
            raise _error(400, "invalidParameter", problem)
        if not self._is_signed_in(call):
            raise _error(401, "authError", "no valid token")
        if not self.is_enabled:
            raise _error(403, "accessNotConfigured")
        if call.route == "download":
            return self._download(call, self._open(call, file_id), is_export=method == "files.export")
        if method == "about.get":
            body = {"user": {"emailAddress": EMAIL}}
        else:
            body = self._list(call) if method == "files.list" else self._described(self._open(call, file_id))
        if problem := next(reply_problems(method, body), None):
            raise _error(500, "backendError", problem)
        return json_response(_picked(body, _fields(call.query["fields"])))

    def _token(self, call):
        form = dict(parse_qsl(call.raw.decode()))
        claims = jwt.decode(form["assertion"], _key_pair()[1], audience="https://oauth2.googleapis.com/token")
        sent = (call.content_type, form["grant_type"], claims["iss"], claims["scope"])
        grant = "urn:ietf:params:oauth:grant-type:jwt-bearer"
        if sent != ("application/x-www-form-urlencoded", grant, EMAIL, SCOPE):
            raise _error(400, "invalid_request", str(sent))
        if not self.accepts_key:
            return json_response(
                {"error": "invalid_grant", "error_description": "Invalid JWT Signature."}, 400
            )
        self._tokens.add(token := f"ya29.{time.time_ns()}")
        return json_response({"access_token": token, "expires_in": 3599, "token_type": "Bearer"})

    def _is_signed_in(self, call):
        return call.headers.get("Authorization", "").removeprefix("Bearer ") in self._tokens

    def _open(self, call, file_id):
        file = self.files.get(file_id)
        keys = call.headers.get("X-Goog-Drive-Resource-Keys", "").split(",")
        by_link = file and file.public and (not file.resource_key or f"{file.id}/{file.resource_key}" in keys)
        if not (by_link or (file and file.inherits("shared"))):
            raise _error(404, "notFound")
        is_supported = call.query.get("supportsAllDrives") == "true" or call.path.endswith("/export")
        if file.inherits("in_shared_drive") and not is_supported:
            raise _error(404, "notFound")
        return file

    def _list(self, call):
        query = call.query
        if not (asked := re.fullmatch(r"'([\w-]+)' in parents( and trashed ?= ?false)?", query["q"])):
            raise _error(400, "invalid", f"q is {query['q']}")
        folder = self._open(call, asked[1])
        is_left_out = folder.inherits("in_shared_drive") and query.get("includeItemsFromAllDrives") != "true"
        found = [
            file
            for file in self.files.values()
            if file.parent is folder and not (asked[2] and file.inherits("trashed"))
        ]
        found = [] if is_left_out or folder.limited or folder.incomplete else found
        start = self._pages[query["pageToken"], query["q"]] if "pageToken" in query else 0
        end = start + min(self.page_size, int(query.get("pageSize", 100)))
        body = {
            "files": [self._described(f) for f in found[start:end]],
            "incompleteSearch": folder.incomplete,
        }
        if found[end:]:
            body["nextPageToken"] = token = f"~!!~{uuid4().hex}+=="
            self._pages[token, query["q"]] = end
        return body

    def _described(self, file):
        body = {
            "id": file.id,
            "name": file.name,
            "mimeType": file.kind,
            "version": str(file.version),
            "trashed": file.inherits("trashed"),
            "capabilities": {"canListChildren": file.kind == FOLDER and not file.limited},
            "resourceKey": file.resource_key,
            "shortcutDetails": file.target and {"targetId": file.target},
            "size": str(len(file.content)) if file.content else None,
        }
        if file.kind in EXPORTS:
            shape, extension, mime_type = EXPORTS[file.kind]
            body["exportLinks"] = {
                mime_type: f"{self.url}/docs/{shape}/d/{file.id}/export?format={extension}"
            }
        elif not file.kind.startswith("application/vnd.google-apps."):
            body["md5Checksum"] = md5(file.content).hexdigest()
        return {name: value for name, value in body.items() if value is not None}

    def _download(self, call, file, is_export):
        if is_export and call.query["mimeType"] not in EXPORTS.get(file.kind, ()):
            raise _error(403, "fileNotExportable", f"{file.kind} as {call.query['mimeType']}")
        if not is_export and file.kind.startswith("application/vnd.google-apps."):
            raise _error(403, "fileNotDownloadable", file.kind)
        if file.refusal:
            raise _error(403, file.refusal)
        if is_export and len(file.content) > self.export_limit:
            raise _error(403, "exportSizeLimitExceeded")
        return web.Response(body=file.content)

    def _link(self, call):
        if call.path == "/docs/ServiceLogin":
            return _page(200)
        exported = re.fullmatch(r"/docs/(\w+)/d/([\w-]+)/export", call.path)
        file = self.files.get(exported[2] if exported else call.query["id"])
        wanted = (exported[1], call.query["format"]) if exported else ()
        if not file or EXPORTS.get(file.kind, ())[:2] != wanted or file.kind == FOLDER:
            return _page(404)
        if file.trashed:
            return _page(410)
        by_link = file.public and file.resource_key == call.query.get("resourcekey")
        if not (by_link or (self._is_signed_in(call) and file.inherits("shared"))):
            if self.sign_in == "redirect":
                return web.Response(status=302, headers={"Location": f"{self.url}/docs/ServiceLogin"})
            return _page(200 if self.sign_in == "page" else 401)
        self._signed[path := f"/docs/signed/{uuid4().hex}"] = file
        return web.Response(status=307, headers={"Location": self.url + path})

    def _attachment(self, call):
        if "Authorization" in call.headers:
            raise _error(400, "badRequest", "the token followed a redirect")
        file = self._signed.pop(call.path)
        name = file.name + (f".{EXPORTS[file.kind][1]}" if file.kind in EXPORTS else "")
        plain = re.sub(r"[^A-Za-z0-9.]", "", name)
        disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
        return web.Response(body=file.content, headers={"Content-Disposition": disposition})


def request_problems(method, query):
    """What the discovery document says is wrong with a request."""
    if not (spec := _spec()):
        return
    described = _described_method(method)
    declared = spec["parameters"] | described.get("parameters", {})
    if SCOPE not in described["scopes"]:
        yield f"{method} needs another scope"
    for name, parameter in declared.items():
        if parameter.get("required") and parameter["location"] == "query" and name not in query:
            yield f"{name} is missing"
    for name, text in query.items():
        if not (parameter := declared.get(name)) or parameter.get("deprecated"):
            yield f"{name} is not a parameter of {method}"
        elif text not in parameter.get(
            "enum", ["true", "false"] if parameter["type"] == "boolean" else [text]
        ):
            yield f"{name} can't be {text}"
        elif "maximum" in parameter and not int(parameter["minimum"]) <= int(text) <= int(
            parameter["maximum"]
        ):
            yield f"{name} is out of range"
    if "fields" in query:
        yield from _unknown_fields(_fields(query["fields"]), described["response"])


def reply_problems(method, body):
    if _spec():
        yield from _mismatches(body, _described_method(method)["response"], method)


def _mismatches(value, schema, name):
    schema = _spec()["schemas"].get(schema.get("$ref"), schema)
    if type(value) is not {"object": dict, "array": list, "string": str, "boolean": bool}[schema["type"]]:
        yield f"{name} is no {schema['type']}"
    elif isinstance(value, list):
        for item in value:
            yield from _mismatches(item, schema["items"], name)
    elif isinstance(value, dict):
        for key, item in value.items():
            inner = schema.get("properties", {}).get(key) or schema.get("additionalProperties")
            yield from _mismatches(item, inner, key) if inner else [f"{key} is not a field"]


def _unknown_fields(fields, schema):
    schema = schema.get("items", schema)
    properties = _spec()["schemas"].get(schema.get("$ref"), schema).get("properties", {})
    for name, inner in fields.items():
        yield from (
            _unknown_fields(inner, properties[name]) if name in properties else [f"{name} is not a field"]
        )


def _fields(text):
    """For "a,b(c)": {"a": {}, "b": {"c": {}}}."""
    levels, last = [{}], None
    for word in re.findall(r"[^,()]+|[()]", text):
        if word == "(":
            levels.append(last)
        elif word == ")":
            levels.pop()
        else:
            last = levels[-1][word] = {}
    return levels[0]


def _picked(value, fields):
    if isinstance(value, list):
        return [_picked(item, fields) for item in value]
    return {name: _picked(value[name], fields[name]) for name in fields if name in value} if fields else value


def _method(path):
    for pattern, method in _METHODS.items():
        if found := re.fullmatch(pattern, path):
            return method, found[1] if found.groups() else None
    return None, None


def _described_method(method):
    resource, name = method.split(".")
    return _spec()["resources"][resource]["methods"][name]


def _error(status, reason, violation=None):
    errors = [{"domain": "global", "reason": reason, "message": reason}]
    body = {"error": {"code": status, "message": reason, "errors": errors}}
    return RejectionError(reason, json_response(body, status), violation)


def _page(status):
    text = "<!DOCTYPE html><html><h1>Sign in</h1><p>Use your Google Account to continue to Docs.</p></html>"
    return web.Response(status=status, text=text, content_type="text/html")


def _spec():
    return specification(SPEC_PATH)


@functools.cache
def _key_pair():
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private.decode(), key.public_key().public_bytes(
        pem, serialization.PublicFormat.SubjectPublicKeyInfo
    )
