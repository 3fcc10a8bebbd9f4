"""Notion's API, as far as a reader needs it.

    with NotionStandIn() as notion:
        root = notion.page("Handbook", "Text")            in the workspace; ids are 32 hexadecimal digits
        notion.page("Leave", "Text", root)                 also writes the <page> tag into its parent
        notion.block(root, cut="Text")                     a toggle; with `cut`, left out of its page's text
        database, rows = notion.database("Staff", root)    rows are pages whose parent is `rows`
        notion.edit(page, "Text"), notion.trash(page), notion.move(page, parent), notion.closed.add(page)
        notion.catch_up()                                  the search knows nothing newer than this call
        notion.downloads                                   ids whose Markdown was given

Times are rounded down to the minute, and are an hour ago or more unless one is given. Routes are named as in
the OpenAPI file, such as "GET /v1/pages/{page_id}/markdown"; `problems` checks a call against that file.
"""

import copy
import json
import re
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

from jsonschema import Draft202012Validator

from tests.standins.server import RejectionError, StandIn, json_response

SPEC_PATH = "specs/notion/openapi.json"
TOKEN = "ntn_standin"
MARKDOWN = "GET /v1/pages/{page_id}/markdown"
QUERY = "POST /v1/data_sources/{data_source_id}/query"
SEARCH = "POST /v1/search"
ROUTES = (
    MARKDOWN,
    QUERY,
    SEARCH,
    "GET /v1/users/me",
    "GET /v1/users/{user_id}",
    "GET /v1/pages/{page_id}",
    "GET /v1/blocks/{block_id}",
    "GET /v1/databases/{database_id}",
    "GET /v1/data_sources/{data_source_id}",
)
_BY_CREATION = [{"timestamp": "created_time", "direction": "ascending"}]


def rich(text, **annotations):
    return [{"type": "text", "text": {"content": text}, "annotations": annotations, "plain_text": text}]


def value(kind, held):
    return {"type": kind, kind: held}


def problems(spec, call):
    """Yield what the file says is wrong with a request, or with the answer to it."""
    method, _, path = call.route.partition(" ")
    if not (operation := spec["paths"].get(path, {}).get(method.lower())):
        yield f"{call.route} is not in the specification"
        return
    declared = {parameter.get("name") for parameter in operation["parameters"]}
    yield from (f"{name} is not a parameter" for name in call.query if name not in declared)
    pairs = []
    if body := operation.get("requestBody"):
        # The file has only sorts by a property. Notion's own client has this one too.
        sent = {name: part for name, part in call.body.items() if (name, part) != ("sorts", _BY_CREATION)}
        pairs.append((body["content"]["application/json"]["schema"], sent))
    if schema := operation["responses"]["200"]["content"]["application/json"].get("schema"):
        pairs += [(schema, call.answer)] if hasattr(call, "answer") else []
    for schema, instance in pairs:
        closed = {**schema, "additionalProperties": "properties" not in schema}
        yield from (e.message for e in Draft202012Validator(spec).evolve(schema=closed).iter_errors(instance))


def _error(status, code, headers=None):
    return json_response(
        {"object": "error", "status": status, "code": code, "message": code}, status, headers
    )


def _rejection(status, code, violation=None):
    return RejectionError(code, _error(status, code), violation)


class NotionStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.items, self.texts, self.users = {}, {}, {}
        self.closed = set()
        self.downloads = []
        self.query_limit = 10_000
        self.may_read = True
        self._children = {}
        self._cut = set()
        self._searchable = []
        self._cursors = {}
        self._time = datetime.now(UTC) - timedelta(days=30)

    @property
    def env(self):
        return {"FOOTNOTE_NOTION_API_URL": self.url, "FOOTNOTE_NOTION_TOKEN": TOKEN}

    def page(self, title, text="", parent=None, **properties):
        properties["Name"] = value("title", rich(title))
        return self._make("page", parent, text, properties=properties)

    def block(self, parent, cut=None):
        block = self._make("block", parent, cut or "", type="toggle")
        self._cut |= {block} if cut else set()
        return block

    def database(self, title, parent=None, description="", **columns):
        database = self._make("database", parent, title=rich(title), description=rich(description))
        rows = self._make("data_source", database, title=rich(title), properties=columns)
        self.items[database]["data_sources"] = [{"id": str(UUID(rows)), "name": title}]
        return database, rows

    def edit(self, item, text=None, at=None):
        self._time += timedelta(minutes=1)
        self.items[item]["last_edited_time"] = f"{at or self._time:%Y-%m-%dT%H:%M}:00.000Z"
        self.texts[item] = self.texts.get(item, "") if text is None else text

    def trash(self, item):
        self.items[item]["in_trash"] = True
        self._edit_page_of(self._parent(item))

    def move(self, item, parent):
        if before := self._parent(item):
            self._children[before].remove(item)
        kind = self.items[parent]["object"] if parent else "workspace"
        self.items[item]["parent"] = value(f"{kind}_id", str(UUID(parent))) if parent else value(kind, True)
        self._children.setdefault(parent, []).append(item)
        self._edit_page_of(before)
        self._edit_page_of(parent)

    def catch_up(self):
        found = [
            i for key, i in self.items.items() if i["object"] in ("page", "data_source") and self._sees(key)
        ]
        self._searchable = copy.deepcopy(
            sorted(found, key=lambda item: item["last_edited_time"], reverse=True)
        )

    def route_of(self, request):
        asked = f"{request.method} {request.path}"
        return next(
            (route for route in ROUTES if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", route), asked)), asked
        )

    def fault_response(self, fault):
        headers = {} if fault.retry_after is None else {"Retry-After": f"{fault.retry_after:g}"}
        return _error(fault.status, "rate_limited" if fault.status == 429 else "service_unavailable", headers)

    def respond(self, call):
        if call.route not in ROUTES:
            raise _rejection(400, "invalid_request_url", call.route)
        if call.headers.get("Notion-Version") != "2026-03-11":
            raise _rejection(400, "missing_version", "Notion-Version")
        if call.headers.get("Authorization") != f"Bearer {TOKEN}":
            raise _rejection(401, "unauthorized")
        if call.method == "POST":
            if call.content_type != "application/json":
                raise _rejection(400, "invalid_json", call.content_type)
            call.body = json.loads(call.raw)
        call.answer = self._result(call)
        return json_response(call.answer)

    def _result(self, call):
        if call.route == "GET /v1/users/me":
            return {"object": "user", "id": str(uuid4()), "name": "Footnote", "type": "bot", "bot": {}}
        if not self.may_read:
            raise _rejection(403, "restricted_resource")
        if call.route == SEARCH:
            return self._list(call, self._searchable)
        kind, key = call.path.split("/")[2].removesuffix("s"), UUID(call.path.split("/")[3]).hex
        if kind == "user" and key in self.users:
            return {"object": "user", "id": str(UUID(key)), "name": self.users[key]}
        if key not in self.items or not self._sees(key):
            raise _rejection(404, "object_not_found")
        item = self.items[key]
        if call.route == MARKDOWN:
            self.downloads.append(key)
            unknown = []
            text = "\n".join(self._lines(key, unknown))
            answer = {"object": "page_markdown", "id": item["id"], "markdown": text}
            return answer | {"truncated": bool(unknown), "unknown_block_ids": unknown}
        if kind == "block" and item["object"] in ("page", "database"):
            return {**item, "object": "block", "type": f"child_{item['object']}"}
        if kind != item["object"]:
            raise _rejection(400, "validation_error")
        return self._query(call, key) if call.route == QUERY else item

    def _query(self, call, key):
        if call.body.get("sorts", _BY_CREATION) != _BY_CREATION:
            raise _rejection(400, "validation_error", "a sort that the stand-in lacks")
        since = call.body["filter"]["created_time"]["on_or_after"] if "filter" in call.body else ""
        rows = [self.items[row] for row in self._children.get(key, ()) if self._sees(row)]
        rows = [row for row in rows if not row["in_trash"] and row["created_time"] >= since]
        rows.sort(key=lambda row: row["created_time"], reverse="sorts" not in call.body)
        answer = self._list(call, rows[: self.query_limit])
        if len(rows) > self.query_limit and not answer["has_more"]:
            answer["request_status"] = {
                "type": "incomplete",
                "incomplete_reason": "query_result_limit_reached",
            }
        return answer

    def _list(self, call, results):
        size, cursor = call.body.get("page_size", 100), call.body.get("start_cursor", "first")
        if not 0 < size <= 100 or (cursor != "first" and cursor not in self._cursors):
            raise _rejection(400, "validation_error", f"page_size {size}, start_cursor {cursor}")
        start = self._cursors.get(cursor, 0)
        following = str(uuid4()) if start + size < len(results) else None
        self._cursors |= {following: start + size} if following else {}
        answer = {"object": "list", "results": results[start : start + size]}
        return answer | {"next_cursor": following, "has_more": bool(following)}

    def _lines(self, key, unknown):
        yield from self.texts[key].splitlines()
        for child in self._children.get(key, ()):
            item, url = self.items[child], f"https://www.notion.so/{child}"
            if item["in_trash"]:
                continue
            if child in self._cut or child in self.closed:
                unknown.append(item["id"])
                yield f'<unknown url="https://www.notion.so/{key}#{child}"/>'
            elif item["object"] == "block":
                yield from ("<details>", "<summary>More</summary>")
                yield from (f"\t{line}" for line in self._lines(child, unknown))
                yield "</details>"
            else:
                [title] = item.get("title") or item["properties"]["Name"]["title"]
                yield f'<{item["object"]} url="{url}">{title["plain_text"]}</{item["object"]}>'

    def _make(self, kind, parent, text="", **fields):
        key = uuid4().hex
        with self.lock:
            self.items[key] = {"object": kind, "id": str(UUID(key)), "in_trash": False, **fields}
            self.edit(key, text)
            self.items[key]["created_time"] = self.items[key]["last_edited_time"]
            self.move(key, parent)
        return key

    def _parent(self, key):
        parent = self.items[key].get("parent", {"type": "workspace"})
        return None if parent["type"] == "workspace" else UUID(parent[parent["type"]]).hex

    def _edit_page_of(self, key):
        while key and self.items[key]["object"] == "block":
            key = self._parent(key)
        if key and self.items[key]["object"] == "page":
            self.edit(key)

    def _sees(self, key):
        return key is None or (key not in self.closed and self._sees(self._parent(key)))
