"""Someone who uses the dashboard's links and forms without a script."""

from urllib.parse import urljoin
from uuid import uuid4

import requests
from selectolax.lexbor import LexborHTMLParser

from core import clock
from core.language.text import one_line
from core.schemas import UNKNOWN_ANSWER, QueryRequest, QueryResponse
from core.store import admins, conversations
from core.store.conversations import Asker

WIFI = "What is the wifi password?"


def _value(field):
    if field.tag == "select":
        field = field.css_first("option[selected]") or field.css_first("option")
    return field.text() if field.tag == "textarea" else field.attributes.get("value") or ""


def logged(app):
    """What `footnote kb log` shows that keys did, oldest first."""
    with app.database.read() as connection:
        changes = admins.recent_changes(connection, "terminal:operator", 50)
    return [change.action.rpartition(" (key ")[0] for change in reversed(changes)]


class Page:
    def __init__(self, visitor, response):
        self.visitor, self.response, self.status, self.url = (
            visitor,
            response,
            response.status_code,
            response.url,
        )
        assert response.headers["Content-Type"] == "text/html; charset=utf-8"
        self.html = LexborHTMLParser(response.text)

    def texts(self, selector):
        return [one_line(node.text()) for node in self.html.css(selector)]

    def text(self, selector="main"):
        return " ".join(self.texts(selector))

    def link(self, words):
        found = next(node for node in self.html.css("a") if words in node.text())
        return urljoin(self.url, found.attributes["href"])

    def follow(self, words):
        return self.visitor.open(self.link(words))

    def submit(self, button, files=None, headers=None, **typed):
        """Send the form that has this button, as a browser would."""
        form, pressed = next(
            (form, node)
            for form in self.html.css("form")
            for node in form.css("button")
            if button in node.text()
        )
        fields = {
            node.attributes["name"]: _value(node)
            for node in [*form.css("input[name]:not([type=file]), textarea, select"), pressed]
            if "name" in node.attributes
            and (node.attributes.get("type") != "checkbox" or "checked" in node.attributes)
        }
        address = urljoin(self.url, form.attributes.get("action") or "")
        return Page(
            self.visitor,
            self.visitor.send("POST", address, data=fields | typed, files=files, headers=headers),
        )


class Visitor:
    def __init__(self, api):
        self.api, self.app = api, api.app
        self.cookies = {}
        self.home = f"/dashboard/{api.kb_id()}"

    def send(self, method, address, **options):
        with requests.Session() as session:
            session.cookies.update(self.cookies)
            response = session.request(method, urljoin(self.api.address, address), timeout=60, **options)
        self.cookies = session.cookies
        return response

    def open(self, address, **params):
        return Page(self, self.send("GET", address, params=params))

    def page(self, path="", **params):
        return self.open(self.home + path, **params)

    def log_in(self):
        return self.open("/dashboard/login").submit("Log in", key=self.api.key)

    def token(self):
        return self.open("/dashboard").html.css_first("[name=csrf]").attributes["value"]

    def ask(self, question):
        return self.page("/try").submit("Ask", question=question)

    def teach(self, question, answer, **more):
        return self.page("/taught/new").submit("Save", question=question, answer=answer, **more)

    def upload(self, files, **fields):
        return self.page("/documents").submit("Upload", [("files", file) for file in files.items()], **fields)


def asked_in_chat(app, question, user="U1", *, private=False, thread="1.1"):
    request = QueryRequest(
        knowledge_base_id=app.knowledge_base("default").id,
        question=question,
        session_id=f"slack:C1:private:{user}" if private else f"slack:C1:{thread}",
    )
    draft = app.pipeline.draft(request, Asker(f"slack:{user}", "slack:T1", private, "C1", thread))
    with app.database.write() as connection:
        return app.pipeline.store(connection, draft).response


def record(app, question="Why?", status="unknown", at=None, took=0):
    """An interaction, without the time that answering takes."""
    kb_id = app.knowledge_base("default").id
    with app.database.write() as connection:
        response = QueryResponse(
            status=status,
            interaction_id=uuid4(),
            conversation_id=conversations.advance(connection, kb_id, str(uuid4()), app.settings.limits),
            response_time_ms=took,
            **({"error": "Down."} if status == "error" else {"answer": UNKNOWN_ANSWER}),
        )
        asked = conversations.Asked(kb_id, question, None, Asker(), at or clock.now())
        conversations.record(connection, asked, response)
