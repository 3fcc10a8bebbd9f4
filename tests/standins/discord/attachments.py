"""Attachments, served from signed links that expire."""

import hashlib
import hmac
import secrets
import time
from urllib.parse import quote

from aiohttp import web

from tests.standins.uploads import as_upload


class Attachments:
    def __init__(self, server, new_id):
        self._server, self._new_id = server, new_id
        self._uploads = {}
        self.expire_links()

    def expire_links(self):
        self._key = secrets.token_bytes()

    def add(self, file):
        self._uploads[attachment_id := self._new_id()] = as_upload(file)
        return attachment_id

    def payload(self, attachment_id):
        """Each time a message is fetched, its links are signed afresh."""
        name, content, content_type = self._uploads[attachment_id]
        now = int(time.time())
        expiry = f"{int(now + self._server.limits.attachment):x}"
        query = f"ex={expiry}&is={now:x}&hm={self._signature(attachment_id, expiry)}"
        # Discord replaces the spaces in a file's name.
        filename = name.replace(" ", "_")
        url = f"{self._server.url}/attachments/0/{attachment_id}/{quote(filename, safe='')}?{query}"
        described = {"filename": filename, "size": len(content), "content_type": content_type}
        return {"id": attachment_id, "url": url, "proxy_url": url, **described}

    def download(self, call):
        attachment_id, expiry = call.path.split("/")[3], call.query.get("ex", "0")
        if call.query.get("hm") != self._signature(attachment_id, expiry) or int(expiry, 16) <= time.time():
            return web.Response(status=404, text="This content is no longer available.")
        upload = self._uploads[attachment_id]
        return web.Response(body=upload.content, headers={"Content-Type": upload.content_type})

    def _signature(self, attachment_id, expiry):
        return hmac.new(self._key, f"{attachment_id} {expiry}".encode(), hashlib.sha256).hexdigest()
