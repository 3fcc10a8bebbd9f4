"""The part of Confluence Cloud that Footnote reads: a site, and Atlassian's gateway under /ex/.

with ConfluenceStandIn() as wiki:
    wiki.add(title, storage, parent=None, type="page", space="ENG")    gives the id
    wiki.edit(id, storage=..., title=..., status=...)
    wiki.address(id)        as a browser shows it
    wiki.scopes             None for an ordinary token; a scoped one works only at the gateway
    wiki.aliases            the key that a space has in addresses, by its first key
    wiki.page_size          the most results in one answer
    wiki.next_origin        put before each `_links.next`
    wiki.downloads          the id of each page whose body was fetched

The site is open to visitors: it takes a bad token for one, and shows the pages that were added with
`public=True`. The routes are the names in ROUTES, "body" for a page with its body, and "web".
"""

import json
import re
from base64 import b64decode, b64encode
from itertools import count
from urllib.parse import quote_plus, urlencode

from aiohttp import web

from tests.standins.server import RejectionError, StandIn, json_response

EMAIL, TOKEN, CLOUD_ID = "reader@example.com", "confluence-test-token", "0a1b2c3d-cloud"
GATEWAY = f"/ex/confluence/{CLOUD_ID}"
TREE = "pages|folders|whiteboards|databases|embeds"
# The path, the scope that it needs, and its parameters.
ROUTES = {
    "me": ("/wiki/rest/api/user/current", "content-details", ""),
    "spaces": ("/wiki/api/v2/spaces", "space", "keys limit cursor"),
    "space pages": (r"/wiki/api/v2/spaces/(\d+)/pages", "page", "status sort title limit cursor"),
    "pages": ("/wiki/api/v2/pages", "page", "id status sort limit cursor"),
    "page": (r"/wiki/api/v2/(pages|blogposts)/(\d+)", "page", "body-format"),
    "descendants": (
        rf"/wiki/api/v2/({TREE})/(\d+)/descendants",
        "hierarchical-content",
        "depth limit cursor",
    ),
    "users": ("/wiki/api/v2/users-bulk", "user", ""),
}
SPACES = {"ENG": "98304", "~712020:ab-12": "98305"}
USERS = {"712020:ab-12": "Priya Raman"}


def _refusal(status, title, violation=None):
    body = {"errors": [{"status": status, "title": title, "detail": None}]}
    return RejectionError(title, json_response(body, status), violation)


def _require(is_sound, what):
    if not is_sound:
        raise _refusal(400, "Invalid request", what)


class ConfluenceStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.token = TOKEN
        self.scopes = None
        self.aliases = {}
        self.page_size = 250
        self.next_origin = ""
        self.downloads = []
        self.items = {}
        self._ids = count(5_000_000_001)

    @property
    def env(self):
        values = {"URL": self.url, "EMAIL": EMAIL, "TOKEN": TOKEN, "GATEWAY_URL": self.url}
        return {f"FOOTNOTE_CONFLUENCE_{name}": value for name, value in values.items()}

    def add(self, title, storage="", parent=None, type="page", space="ENG", public=False):
        with self.lock:
            item_id = str(next(self._ids))
            self.items[item_id] = {
                "id": item_id,
                "title": title,
                "storage": storage,
                "parent": parent,
                "type": type,
                "space": space,
                "public": public,
                "status": "current",
                "version": 1,
            }
            return item_id

    def edit(self, item_id, **changes):
        with self.lock:
            self.items[item_id] |= {**changes, "version": self.items[item_id]["version"] + 1}

    def address(self, item_id):
        return f"{self.url}/wiki{self._webui(self.items[item_id])}"

    def route_of(self, request):
        path = request.path.removeprefix(GATEWAY)
        route = next((name for name, (shape, *_) in ROUTES.items() if re.fullmatch(shape, path)), "web")
        return "body" if route == "page" and "body-format" in request.query else route

    def fault_response(self, fault):
        headers = {"Retry-After": str(round(fault.retry_after or 0))} if fault.status == 429 else None
        return json_response({"message": "Try again later."}, fault.status, headers)

    def respond(self, call):
        if call.route == "web":
            return self._web(call)
        shape, scope, parameters = ROUTES["page" if call.route == "body" else call.route]
        _require(call.method == ("POST" if call.route == "users" else "GET"), f"method {call.method}")
        _require(set(call.query) <= set(parameters.split()), f"parameters {list(call.query)}")
        is_known = self._is_known(call, scope)
        seen = {key: item for key, item in self.items.items() if is_known or item["public"]}
        arguments = re.fullmatch(shape, call.path.removeprefix(GATEWAY)).groups()
        if call.route == "me":
            return json_response({"type": "known" if is_known else "anonymous"})
        return json_response(getattr(self, "_" + call.route.replace(" ", "_"))(call, seen, *arguments))

    def _is_known(self, call, scope):
        is_right = (
            call.headers.get("Authorization")
            == f"Basic {b64encode(f'{EMAIL}:{self.token}'.encode()).decode()}"
        )
        if not call.path.startswith(GATEWAY):
            return is_right and self.scopes is None
        if not is_right or (self.scopes is not None and f"read:{scope}:confluence" not in self.scopes):
            message = "Unauthorized; scope does not match" if is_right else "Unauthorized"
            raise RejectionError(message, json_response({"code": 401, "message": message}, 401))
        return True

    def _web(self, call):
        _require("Authorization" not in call.headers, "a token outside the API")
        _require("/api/" not in call.path, f"path {call.path}")
        if call.path == "/_edge/tenant_info":
            return json_response({"cloudId": CLOUD_ID})
        if not (match := re.match(r"/wiki/spaces/[^/]+/pages/(\d+)", call.path)):
            raise _refusal(404, "Not Found")
        if not (item := self.items.get(match[1])) or not item["public"]:
            raise _refusal(401, "Unauthorized")
        return web.Response(text=f"<h1>{item['title']}</h1>{item['storage']}", content_type="text/html")

    def _spaces(self, call, _seen):
        keys = call.query["keys"].split(",") if "keys" in call.query else SPACES
        spaces = [
            {"id": space_id, "key": key, "currentActiveAlias": self.aliases.get(key, key)}
            for key, space_id in SPACES.items()
            if key in keys
        ]
        return self._paged(call, spaces)

    def _space_pages(self, call, seen, space_id):
        if space_id not in SPACES.values():
            raise _refusal(404, "Not Found")
        return self._pages(
            call, {key: item for key, item in seen.items() if SPACES[item["space"]] == space_id}
        )

    def _pages(self, call, seen):
        ids = call.query["id"].split(",") if "id" in call.query else None
        statuses = call.query.get("status", "current,archived").split(",")
        _require(ids is None or (len(ids) <= 250 and all(map(str.isdecimal, ids))), "ids")
        _require(set(statuses) <= {"current", "archived", "deleted", "trashed"}, "status")
        _require(call.query.get("sort", "id") == "id", "sort")
        pages = [
            self._summary(item)
            for item in seen.values()
            if item["type"] == "page" and item["status"] in statuses and (ids is None or item["id"] in ids)
            if call.query.get("title", item["title"]) == item["title"]
        ]
        return self._paged(call, pages)

    def _page(self, _call, seen, types, item_id):
        return self._summary(self._item(seen, types, item_id))

    def _body(self, call, seen, types, item_id):
        _require(call.query["body-format"] == "storage", "body-format")
        item = self._item(seen, types, item_id)
        self.downloads.append(item_id)
        return self._summary(item) | {
            "body": {"storage": {"representation": "storage", "value": item["storage"]}}
        }

    def _descendants(self, call, seen, types, item_id):
        _require(1 <= (deepest := int(call.query.get("depth", 2))) <= 10, "depth")
        found, level = [], {self._item(seen, types, item_id)["id"]}
        for depth in range(1, deepest + 1):
            children = [
                item for item in seen.values() if item["parent"] in level and item["status"] != "trashed"
            ]
            found += [
                {key: item[key] for key in ("id", "status", "title", "type")}
                | {"parentId": item["parent"], "depth": depth}
                for item in children
            ]
            level = {item["id"] for item in children}
        return self._paged(call, found)

    def _users(self, call, _seen):
        _require(call.content_type == "application/json", "content type")
        _require(1 <= len(ids := json.loads(call.raw)["accountIds"]) <= 250, "accountIds")
        return {"results": [{"accountId": each, "displayName": USERS[each]} for each in ids if each in USERS]}

    def _item(self, seen, types, item_id):
        if item_id not in seen or f"{seen[item_id]['type']}s" != types:
            raise _refusal(404, "Not Found")
        return seen[item_id]

    def _webui(self, item):
        kind = {"page": "pages", "blogpost": "blog/2026/03/04"}.get(item["type"], item["type"])
        space = self.aliases.get(item["space"], item["space"])
        return f"/spaces/{space}/{kind}/{item['id']}/{quote_plus(item['title'])}"

    def _summary(self, item):
        return {key: item[key] for key in ("id", "status", "title")} | {
            "spaceId": SPACES[item["space"]],
            "parentId": item["parent"],
            "authorId": next(iter(USERS)),
            "version": {"number": item["version"], "createdAt": "2026-03-04T09:00:00.000Z"},
            "body": {},
            "_links": {"webui": self._webui(item)},
        }

    def _paged(self, call, results):
        _require(1 <= (limit := int(call.query.get("limit", 25))) <= 250, "limit")
        start = int(b64decode(call.query["cursor"])) if "cursor" in call.query else 0
        end, links = start + min(limit, self.page_size), {"base": f"{self.url}/wiki"}
        if end < len(results):
            query = urlencode(call.query | {"cursor": b64encode(str(end).encode())})
            links["next"] = f"{self.next_origin}{call.path.removeprefix(GATEWAY)}?{query}"
        return {"results": results[start:end], "_links": links}
