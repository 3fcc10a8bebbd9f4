"""Files that LibreOffice has written or has to convert."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from core.errors import UnreadableFileError
from kb.readers.isolation import IsolatedReader
from kb.readers.office.old_office import read_doc, read_ppt
from tests.kb.readers.helpers import read, refusal, texts
from tests.kb.readers.office_files import docx, para, saved_as
from tests.kb.readers.test_open_document import NAMESPACES
from tests.kb.readers.test_slides import comparison
from tests.kb.readers.test_word import withdrawn_text
from tests.samples import saved


@pytest.mark.parametrize(("reader", "advice"), [(read_doc, "save it as DOCX"), (read_ppt, "save it as PPTX")])
def test_without_libreoffice_the_refusal_says_what_to_do(reader, advice, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UnreadableFileError, match=advice):
        reader(b"\xd0\xcf\x11\xe0")


@pytest.mark.parametrize(
    ("name", "extension", "make"),
    [("a.docx", "doc", withdrawn_text), ("a.pptx", "ppt", lambda: saved(comparison()))],
)
def test_an_old_file_reads_like_the_new_one_within_the_childs_limits(name, extension, make, tmp_path):
    new = read(name, make())
    with IsolatedReader() as reader:
        old = reader.read(f"a.{extension}", saved_as(extension, name, make(), tmp_path))
    assert (old.blocks, old.warnings) == (new.blocks, new.warnings)


def test_a_password_is_named_as_the_cause(tmp_path):
    data = bytearray(saved_as("doc", "a.docx", docx(para("Hello.")), tmp_path))
    data[data.index(b"\xec\xa5") + 11] |= 1  # the flag in Word's header
    assert "password" in refusal("a.doc", bytes(data))


def test_a_linked_picture_is_not_fetched(tmp_path):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def send_error(self, *details):
            asked.append(self.path)
            super().send_error(*details)

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            image = (
                '<draw:image xmlns:xlink="http://www.w3.org/1999/xlink" '
                f'xlink:href="http://127.0.0.1:{server.server_port}/a.png"/>'
            )
            size = 'svg:width="2cm" svg:height="2cm"'
            frame = f'<draw:frame text:anchor-type="as-char" {size}>{image}</draw:frame>'
            source = (
                f'<?xml version="1.0"?><office:document {NAMESPACES} '
                'office:mimetype="application/vnd.oasis.opendocument.text"><office:body><office:text>'
                f"<text:p>Hello.{frame}</text:p></office:text></office:body></office:document>"
            )
            data = saved_as("doc", "a.fodt", source.encode(), tmp_path)
            assert asked  # left to itself, LibreOffice does fetch it
            asked.clear()
            assert texts("a.doc", data) == ["Hello."]
        finally:
            server.shutdown()
    assert asked == []
