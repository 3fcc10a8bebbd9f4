import io
from datetime import timedelta

import pytest
from PIL import Image

from footnote.background import start_workers
from tests.bots.web.dashboard.visitor import WIFI, Visitor, asked_in_chat
from tests.helpers import EXAMPLES, add_file
from tests.running import settle


def test_a_citation_opens_its_section_and_a_pdf_at_its_page(admin):
    answered = admin.ask("How many nested calls does Python allow?")
    assert admin.send("GET", answered.link("Open the PDF")).url.endswith("#page=2")
    page = answered.follow("[1]")
    assert "1,000 nested calls" in page.text("#cited mark")
    assert ["mark" in node.html for node in page.html.css(".passage")] == [True]

    pdf = admin.send("GET", page.link("Open the PDF at page 2"))
    assert (pdf.headers["Content-Type"], pdf.headers["Content-Disposition"][:6]) == (
        "application/pdf",
        "inline",
    )
    assert pdf.content == (EXAMPLES / "lecture-notes.pdf").read_bytes()
    source = page.html.css_first(".sheet img").attributes["src"]
    picture = Image.open(io.BytesIO(admin.send("GET", source).content))
    assert picture.height > 1000
    assert picture.convert("L").getextrema() == (0, 255)
    assert "can't be drawn" in admin.open(source.replace("page=2", "page=9")).text()


@pytest.mark.usefixtures("on_each_database")
def test_a_citation_says_when_its_document_was_replaced_changed_or_removed(app, serve):
    add_file(app, "rules.txt", "The library closes at nine.")
    admin = Visitor(serve(app, workers=False))
    admin.log_in()
    source = admin.ask("When does the library close?").link("[1]")
    add_file(app, "rules.txt", "Be quiet. The library closes at nine.")
    assert "replaced" in admin.open(source).text(".notice")
    assert admin.open(source).text("mark") == "The library closes at nine."
    add_file(app, "rules.txt", "The library closes at ten.")
    assert admin.open(source).text(".empty h2") == "This source has changed"
    assert "at nine" not in admin.open(source).text() + admin.page("/interactions").text()

    admin.page("/documents").follow("Remove").submit("Remove the document")
    assert admin.open(source).text(".empty h2") == "This source has been removed"
    assert "removed since" in admin.page("/interactions").text(".sources")
    assert "has been removed" in admin.page("/documents/original", name="rules.txt").text()


def test_uploads_show_their_status_their_errors_and_the_gaps_that_they_closed(admin, monkeypatch):
    asked_in_chat(admin.app, WIFI)
    files = {
        "wifi.txt": "The wifi password is tulip.",
        "syllabus.md": (EXAMPLES / "syllabus.md").read_bytes(),
    }
    page = admin.upload(files | {"lecture-notes.pdf": b"%PDF-1.4 broken"})
    assert page.text("#progress") == "2 files being indexed; 1 file already here, unchanged."
    assert page.html.css_first("#live[data-pending]")

    close, while_closing = admin.app.gaps.close, []
    address = page.url

    def look_then_close(kb_id):
        while_closing.append(admin.open(address).html.css_first("#live[data-pending]"))
        close(kb_id)

    monkeypatch.setattr(admin.app.gaps, "close", look_then_close)
    monkeypatch.setattr("core.store.browsing.ABANDONED_AFTER", timedelta(0))
    start_workers(admin.app, admin.app.repliers)
    settle(admin.app)
    assert while_closing and all(while_closing), "the page must poll until the gaps are checked"
    page = admin.open(address)
    assert page.text("#progress") == "1 file indexed; 1 file failed; 1 file already here, unchanged."
    assert not page.html.css_first("#live[data-pending]")
    assert "corrupt" in page.text(".problem")
    assert f"1 gap closed: {WIFI}" in page.text("#live .notice")
    assert page.text("#post") == "Post the answer in the 1 recent thread that asked"

    cleared = admin.page("/documents", status="error").follow("Remove").submit("Remove the document")
    assert cleared.texts(".file .name").count("lecture-notes.pdf") == 1
    assert not cleared.texts(".problem")
    assert admin.upload({}).text("#refused") == "Choose one or more files first."
    skipped = admin.upload({"img/logo.png": b"\x89PNG"}, in_folder="yes")
    assert skipped.text("#progress") == "1 file of an unsupported type skipped."


def test_an_upload_that_is_not_a_pdf_is_only_ever_downloaded_under_its_own_name(admin):
    page_text = "<html><body><p>Some words.</p><script>alert(1)</script></body></html>"
    for name, sent_as in {
        'บท/ที่ "1".html': "%E0%B8%97%E0%B8%B5%E0%B9%88%20%221%22.html",
        "fake.pdf": "fake.pdf",
    }.items():
        assert add_file(admin.app, name, page_text).status == "indexed"
        response = admin.send("GET", admin.page("/documents").link(name))
        assert (response.text, response.headers["Content-Type"]) == (page_text, "application/octet-stream")
        assert response.headers["Content-Disposition"].startswith("attachment;")
        assert response.headers["Content-Disposition"].endswith(f"filename*=UTF-8''{sent_as}")
        assert response.headers["Content-Security-Policy"].endswith("sandbox")
