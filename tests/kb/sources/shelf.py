"""The least that a service and its kind of source can be, for testing what all kinds share."""

import json
from contextlib import contextmanager
from functools import partial

from kb.sources.connector import Checked
from kb.sources.fetching import Fetcher
from kb.sources.listing import Listing, SourceEntry
from kb.sources.service_client import ServiceClient


class Shelf:
    """Each path of the site under /shelves/ is a source, and all hold the same items."""

    NAME = "The Shelf"

    def __init__(self, site):
        self.site = site
        self.address = f"{site.url}/shelves/one"
        self.versions = {}
        self.is_complete = True
        self.checked = None
        site.pages["/list"] = lambda request: request.answer(
            200, json.dumps({"items": self.versions, "complete": self.is_complete}).encode()
        )

    def put(self, *names, version="1"):
        for name in names:
            self.versions[name] = version
            self.site.pages[f"/items/{name}"] = f"# {name}\n\nRoom {name} opens at {version} o'clock."

    def downloads(self):
        """Since this was last asked."""
        names = [path.removeprefix("/items/") for path in self.site.paths if path.startswith("/items/")]
        self.site.requests.clear()
        return names

    def locate(self, text, settings, *, trusted):
        return text.partition("?")[0] if text.startswith(f"{self.site.url}/shelves/") else None

    def uses_credentials(self, location, settings):
        return not location.endswith("/public")

    def check(self, settings):
        return self.checked and Checked(*self.checked)

    @contextmanager
    def listed(self, reading):
        client = ServiceClient(self.NAME, Fetcher(self.site.url, None))
        found = client.json(f"{self.site.url}/list")

        def read(name):
            return f"{name}.md", client.get(f"{self.site.url}/items/{name}").body

        entries = [
            SourceEntry(f"{name}.md", None, partial(read, name), v) for name, v in found["items"].items()
        ]
        yield Listing(entries, is_complete=found["complete"])
