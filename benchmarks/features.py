"""Using each feature of a running bot once, since each loads code that then stays in memory."""

import io
import re

import httpx
from docx import Document
from reportlab.pdfgen.canvas import Canvas

from benchmarks.black_box import KEY, log_in
from tests.kb.sources.site import Site, html
from tests.running import settle

SETTINGS = {"FOOTNOTE_API_KEY": KEY, "FOOTNOTE_ALLOWED_HOSTS": "127.0.0.1"}
TERMS = {
    "Osmosis": "the movement of water through a membrane",
    "Mitosis": "the division of a cell into two equal cells",
    "Glycolysis": "the splitting of sugar into two smaller molecules",
    "Diffusion": "the spreading of particles from where they are dense",
}
CALENDAR = (
    b"BEGIN:VCALENDAR\nVERSION:2.0\nBEGIN:VEVENT\nUID:1\nDTSTART:20260105T100000Z\nRRULE:FREQ=DAILY\n"
    b"SUMMARY:Lab session\nEND:VEVENT\nEND:VCALENDAR\n"
)


def use_each(app, server, slack):
    _in_chat(app, slack)
    server.wait_for_log("dashboard is at")
    address = re.search(r"dashboard is at (http://[^/]+)", server.log)[1]
    with httpx.Client(base_url=address, headers={"Authorization": f"Bearer {KEY}"}, timeout=120) as client:
        _over_http(client, str(app.knowledge_base("default").id))


def _in_chat(app, slack):
    files = [("biology.docx", _word_file()), ("ferry.pdf", _pdf()), ("term.ics", CALENDAR)]
    slack.final_status(lambda: slack.ask("upload", user=slack.admin, files=files))
    with Site() as site:
        site.pages["/"] = html("The bus leaves at eight.", "/tram")
        site.pages["/tram"] = html("The tram leaves at nine.")
        assert "2 added" in slack.kb_text("add", address=f"{site.url}/ crawl", user=slack.admin)
    assert "ferry.pdf" in slack.answer("When does the ferry leave?")
    assert "membrane" in slack.answer("summarise biology.docx")
    assert "Lab session" in slack.answer("what's due in the next 3 days?")
    assert "membrane" in slack.answer("what is osmosis?", files=[("notes.txt", b"Osmosis is in the exam.")])
    before = slack.count_posts()
    slack.study("quiz", "biology.docx", 2)
    slack.until(lambda: len(slack.posts_after(before)) >= 3, "a quiz")
    settle(app, slack)


def _over_http(client, kb_id):
    question = {"question": "When does the bus leave?"}
    assert "eight" in client.post("/api/v1/query", json=question | {"knowledge_base_id": kb_id}).text
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "ask", "arguments": question},
    }
    headers = {"Accept": "application/json, text/event-stream"}
    assert "eight" in client.post("/mcp", json=call, headers=headers).text
    log_in(client, client.get("/dashboard/login").text)
    client.get("/dashboard", follow_redirects=True).raise_for_status()


def _word_file():
    document, content = Document(), io.BytesIO()
    document.add_heading("Cells")
    for term, meaning in TERMS.items():
        document.add_paragraph(f"{term} is {meaning}.")
    document.save(content)
    return content.getvalue()


def _pdf():
    canvas = Canvas(io.BytesIO())
    canvas.drawString(72, 720, "The ferry leaves at ten in the morning.")
    return canvas.getpdfdata()
