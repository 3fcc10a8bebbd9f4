"""An HTTP client that checks, on every response, what holds for all of them."""

import requests

from core.schemas import QueryResponse
from core.store import keys
from tests.standins.waiting import wait_until

KEY = "the-operators-key"


class Client:
    def __init__(self, address, app=None, key=KEY):
        self.address, self.app, self.key = address, app, key

    def with_key(self, kb=None, *, ask_only=False):
        kb_id = self.kb_id(kb) if kb else None
        with self.app.database.write() as connection:
            return Client(self.address, self.app, keys.create(connection, "test", kb_id, ask_only=ask_only))

    def kb_id(self, name="default"):
        return self.app.knowledge_base(name, create=True).id

    def kb(self, name="default"):
        return f"/api/v1/knowledge-bases/{self.kb_id(name)}"

    def send(self, method, path, headers=None, **options):
        headers = ({"Authorization": f"Bearer {self.key}".encode()} if self.key else {}) | (headers or {})
        response = requests.request(method, self.address + path, headers=headers, timeout=60, **options)
        if not response.ok and path != "/health":
            assert response.json().keys() == QueryResponse.model_fields.keys()
            assert QueryResponse.model_validate_json(response.content).status == "error"
        return response

    def call(self, method, path, body=None, **options):
        """The JSON of a request that must succeed."""
        response = self.send(method, path, json=body, **options)
        assert response.ok, response.text
        return response.json() if response.content else None

    def get(self, path, **params):
        return self.call("GET", path, params=params)

    def refusal(self, method, path, body=None, **options):
        response = self.send(method, path, json=body, **options)
        assert not response.ok, response.text
        return response.status_code, response.json()["error"]

    def question(self, text, kb="default", **fields):
        return {"knowledge_base_id": str(self.kb_id(kb)), "question": text, **fields}

    def ask(self, text, kb="default", **fields):
        return self.call("POST", "/api/v1/query", self.question(text, kb, **fields))

    def upload(self, name, content, kb="default"):
        """Upload, and poll until the status is final."""
        response = self.send("POST", f"{self.kb(kb)}/documents", files={"file": (name, content)})
        assert response.status_code == 202, response.text
        location = response.headers["Location"]
        wait_until(lambda: self.get(location)["status"] in ("indexed", "error"), 60, f"{name} to be indexed")
        return self.get(location)
