"""A Qdrant server's HTTP API, as far as Footnote uses it, on top of qdrant-client's local mode.

with QdrantStandIn() as qdrant:
    qdrant.env                  QDRANT_URL and QDRANT_API_KEY
    qdrant.collections          {name: the CreateCollection that made it}
    qdrant.payload_indexes      {name: {field: schema}}
    qdrant.payloads()           of every point in every collection
    qdrant.version = "1.18.2"   before 1.19, a query's IDF corpus is ignored, as any unknown field is
    qdrant.strict_mode          the StrictModeConfig of every collection
    qdrant.lose_data()          as a server that restarts without its volume

The routes are the names in ROUTES. Bodies are checked against the client's models of the API. As in
Qdrant Cloud's strict mode, a filter or a facet on a field without a payload index is refused. A count
that is not exact is only an estimate.
"""

import json
import re
from importlib.metadata import version

from packaging.version import Version
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python
from qdrant_client import models
from qdrant_client.local.qdrant_local import QdrantLocal

from tests.standins.server import RejectionError, StandIn, json_response, snapshot

API_KEY = "qdrant-stand-in-key"
_COLLECTION = "/collections/(?P<name>[^/]+)"
ROUTES = {
    "version": ("GET /", None),
    "list": ("GET /collections", None),
    "exists": (f"GET {_COLLECTION}/exists", None),
    "describe": (f"GET {_COLLECTION}", None),
    "create": (f"PUT {_COLLECTION}", models.CreateCollection),
    "drop": (f"DELETE {_COLLECTION}", None),
    "index": (f"PUT {_COLLECTION}/index", models.CreateFieldIndex),
    "upsert": (f"PUT {_COLLECTION}/points", models.PointsList),
    "retrieve": (f"POST {_COLLECTION}/points", models.PointRequest),
    "delete": (f"POST {_COLLECTION}/points/delete", models.FilterSelector),
    "count": (f"POST {_COLLECTION}/points/count", models.CountRequest),
    "scroll": (f"POST {_COLLECTION}/points/scroll", models.ScrollRequest),
    "facet": (f"POST {_COLLECTION}/facet", models.FacetRequest),
    "query": (f"POST {_COLLECTION}/points/query", models.QueryRequest),
}
_DONE = models.UpdateResult(operation_id=0, status=models.UpdateStatus.COMPLETED)


def _error(status, message):
    return json_response({"status": {"error": message}, "time": 0}, status)


def _refused(status, message, violation=False):
    return RejectionError(message, _error(status, message), message if violation else None)


def _fields_in(body):
    """Those that conditions or a facet name, however deep."""
    if isinstance(body, dict):
        yield from [body["key"]] if "key" in body else []
        body = list(body.values())
    if isinstance(body, list):
        for item in body:
            yield from _fields_in(item)


class QdrantStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.version = version("qdrant-client")
        self.strict_mode = models.StrictModeConfig(enabled=True)
        self.lose_data()

    @property
    def env(self):
        return {"QDRANT_URL": self.url, "QDRANT_API_KEY": API_KEY}

    def lose_data(self):
        with self.lock:  # Local mode is not thread-safe. `respond` runs under this lock too.
            self._local = QdrantLocal(":memory:")
            self.collections, self.payload_indexes = {}, {}

    @snapshot
    def payloads(self):
        return [p.payload for name in self.collections for p in self._local.scroll(name, limit=10**9)[0]]

    def route_of(self, request):
        line = f"{request.method} {request.path}"
        return next((name for name, (pattern, _) in ROUTES.items() if re.fullmatch(pattern, line)), "other")

    def fault_response(self, fault):
        response = _error(fault.status, "Service internal error: injected")
        if fault.status == 429:
            response.headers["Retry-After"] = str(round(fault.retry_after or 0))
        return response

    def respond(self, call):
        if call.route == "other":
            raise _refused(404, f"{call.method} {call.path} is not served", violation=True)
        if call.route != "version" and call.headers.get("api-key") != API_KEY:
            raise _refused(401, "Invalid API key or JWT")
        pattern, model = ROUTES[call.route]
        name = re.fullmatch(pattern, f"{call.method} {call.path}").groupdict().get("name")
        if name and name not in self.collections and call.route not in ("exists", "create", "drop"):
            raise _refused(404, f"Not found: Collection `{name}` doesn't exist!")
        try:
            call.body = json.loads(call.raw) if model else None
            request = model and TypeAdapter(model).validate_python(call.body)
            if call.route in ("delete", "count", "scroll", "facet", "query"):
                self._require_indexes(name, call.body)
            if request and call.route != "create":
                self._enforce_strict_mode(call, request)
            result = getattr(self, f"_{call.route}")(name, request)
        except (ValidationError, ValueError) as error:
            raise _refused(400, f"Wrong input: {error}", violation=True) from error
        result = to_jsonable_python(result, exclude_none=True)
        return json_response(result if call.route == "version" else {"result": result, "status": "ok"})

    def _require_indexes(self, name, body):
        for field in set(_fields_in(body)) - set(self.payload_indexes[name]):
            raise _refused(400, f'Bad request: Index required but not found for "{field}"')

    def _enforce_strict_mode(self, call, request):
        mode = self.strict_mode
        if mode.search_allow_exact is False and getattr(request, "exact", False):
            raise _refused(400, "Bad request: Exact search disabled!. Help: Set exact=false.")
        parts = [request, *(getattr(request, "prefetch", None) or [])]
        for name, value, most in [
            *(("limit", getattr(part, "limit", 0), mode.max_query_limit) for part in parts),
            ("timeout", int(call.query.get("timeout", 0)), mode.max_timeout),
            ("upsert limit", len(getattr(request, "points", [])), mode.upsert_max_batchsize),
        ]:
            if most and value > most:
                raise _refused(400, f'Bad request: Limit exceeded {value} > {most} for "{name}".')

    def _version(self, name, request):
        return {"title": "qdrant - vector search engine", "version": self.version}

    def _list(self, name, request):
        return self._local.get_collections()

    def _exists(self, name, request):
        return {"exists": name in self.collections}

    def _describe(self, name, request):
        described = self._local.get_collection(name)
        described.config.strict_mode_config = self.strict_mode
        described.payload_schema = {
            field: models.PayloadIndexInfo(data_type=schema.type.value, params=schema, points=0)
            for field, schema in self.payload_indexes[name].items()
        }
        return described

    def _create(self, name, request):
        if name in self.collections:
            raise _refused(409, f"Wrong input: Collection `{name}` already exists!")
        self._local.create_collection(name, request.vectors, sparse_vectors_config=request.sparse_vectors)
        self.collections[name], self.payload_indexes[name] = request, {}
        return True

    def _drop(self, name, request):
        self.payload_indexes.pop(name, None)
        return bool(self.collections.pop(name, None)) and self._local.delete_collection(name)

    def _index(self, name, request):
        self.payload_indexes[name][request.field_name] = request.field_schema
        return _DONE

    def _upsert(self, name, request):
        return self._local.upsert(name, request.points)

    def _retrieve(self, name, request):
        return self._local.retrieve(name, request.ids, request.with_payload, request.with_vector)

    def _delete(self, name, request):
        return self._local.delete(name, request)

    def _count(self, name, request):
        found = self._local.count(name, request.filter).count
        return {"count": found if request.exact else found // 2}

    def _scroll(self, name, request):
        points, following = self._local.scroll(
            name, request.filter, request.limit, offset=request.offset, with_payload=request.with_payload
        )
        return {"points": points, "next_page_offset": following}

    def _facet(self, name, request):
        return self._local.facet(name, request.key, request.filter, request.limit)

    def _query(self, name, request):
        if Version(self.version) < Version("1.19"):
            for prefetch in request.prefetch:
                prefetch.params = None
        return self._local.query_points(
            name,
            request.query,
            using=request.using,
            prefetch=request.prefetch,
            query_filter=request.filter,
            search_params=request.params,
            limit=request.limit,
            with_payload=request.with_payload,
        )
