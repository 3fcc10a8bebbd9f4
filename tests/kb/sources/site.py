"""A web site on loopback whose pages a test sets."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from zlib import crc32


def html(text, *links):
    menu = "".join(f'<a href="{link}">More</a>' for link in links) or "Menu"
    return (
        f'<!doctype html><nav>{menu}</nav><main><h1>Guide</h1><h2 id="rules">Rules</h2><p>{text}</p></main>'
    )


def sitemap(*addresses, index=False):
    root, item = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    items = "".join(f"<{item}><loc>{address}</loc></{item}>" for address in addresses)
    return (
        f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'
    )


def redirect(address):
    return lambda request: request.answer(302, Location=address)


def forwarding(address):
    return f'<!doctype html><meta http-equiv="Refresh" content="0; url={address}">Redirecting...'


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        page = self.server.pages.get(self.path, 404)
        if callable(page):
            page(self)
        elif isinstance(page, int):
            self.answer(page)
        else:
            body = page.encode() if isinstance(page, str) else page
            tag = f'"{crc32(body)}"'
            if self.headers["If-None-Match"] == tag:
                self.answer(304)
                return
            self.server.downloads.append(self.path)
            kind = "text/html" if body.startswith(b"<!doctype") else "application/octet-stream"
            self.answer(200, body, kind, ETag=tag)

    def do_POST(self):
        self.do_GET()

    def answer(self, status, body=b"", content_type="text/plain", **headers):
        self.send_response(status)
        for name, value in {"Content_Type": content_type, "Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`pages` maps a path to its content, to a status, or to a function that answers the request."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages = {}
        self.requests = []
        self.downloads = []  # the paths whose content was sent
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    def limit(self, path, seconds="7", status=429):
        """Refuses the next request for this path."""
        page = self.pages[path]

        def refuse(request):
            self.pages[path] = page
            request.answer(status, Retry_After=seconds)

        self.pages[path] = refuse

    def publish(self, **texts):
        """These pages, and a sitemap of just them."""
        self.pages |= {f"/{name}": html(text) for name, text in texts.items()}
        self.pages["/sitemap.xml"] = sitemap(*(f"{self.url}/{name}" for name in texts))
        return f"{self.url}/sitemap.xml"
