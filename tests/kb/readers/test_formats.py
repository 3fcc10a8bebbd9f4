import struct
import subprocess
import sys

import pytest

from kb.readers import formats, limits
from kb.readers.metadata import saved_on
from kb.readers.selection import is_supported
from tests.kb.readers.helpers import read, refusal, texts
from tests.samples import make_epub, make_pdf, make_zip

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100)


def test_support_is_judged_by_name():
    assert all(map(is_supported, ["a/b.PDF", "a.docx", "a.zip", "main.rs", "docs/README"]))
    assert not any(map(is_supported, ["a.png", "a.exe", "~$open.docx", "._a.pdf", ".env"]))


def ole(*streams):
    """An OLE container whose streams are empty."""
    none, end = 0xFFFFFFFF, 0xFFFFFFFE
    header = OLD_OFFICE[:24] + struct.pack("<5H6x9I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0)
    entries = b""
    for number, name in enumerate(["Root Entry", *streams]):
        following = number + 1 if number < len(streams) else none
        kind, right, child = (2, following, none) if number else (5, none, following)
        encoded = name.encode("utf-16-le")
        entries += struct.pack(
            "<64sHBB3I36xIQ", encoded, len(encoded) + 2, kind, 1, none, right, child, end, 0
        )
    table = struct.pack("<2I", 0xFFFFFFFD, end)
    return (header + bytes(4)).ljust(512, b"\xff") + table.ljust(512, b"\xff") + entries.ljust(512, b"\0")


def open_document(kind, **parts):
    return make_zip({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": "", **parts})


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (ole("1Table", "WordDocument"), formats.DOC),
        (ole("Workbook"), formats.XLS),
        (ole("Current User", "PowerPoint Document"), formats.PPT),
        (open_document("text-template"), formats.ODT),
        (open_document("presentation"), formats.ODP),
        (open_document("spreadsheet"), formats.ODS),
        (b"{\\rtf1 Hello}", formats.RTF),
        (b"RIFF\x10\0\0\0WEBPVP8 ", formats.IMAGE),
        (b"% Notes\n\\documentclass{article}", formats.LATEX),
        (b"BMW parking is in the yard.", formats.TEXT),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_format_is_known_by_its_content(content, expected):
    assert formats.identify("a.doc", content)[0] is expected


def test_an_open_document_file_tells_when_it_was_last_changed():
    meta = "<meta:creation-date>2025-01-02T10:00</meta:creation-date><dc:date>2026-03-04T10:00</dc:date>"
    assert saved_on(open_document("text", **{"meta.xml": meta})) == "2026-03-04"


def test_content_counts_for_more_than_the_extension():
    assert texts("a.docx", make_pdf(["Hello."])) == texts("a.bin", make_pdf(["Hello."])) == ["Hello."]
    assert (
        texts("a.doc", "<!DOCTYPE html><p>Hello.</p>") == texts("a.zip", make_epub(["Hello."])) == ["Hello."]
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("It’s “fine” – really, £5 in São Paulo.", "cp1252"),
        ("การบ้านต้องส่งภายในวันศุกร์", "cp874"),
        ("Привет, как дела у студентов", "cp1251"),
        ("Zajęcia odbywają się w środę.", "cp1250"),
        ("Toplantı salı günü başlıyor.", "cp1254"),
        ("ส่งงานวันศุกร์", "cp874"),
        ("The fee is €40.", "cp1252"),
        ("The café opens at nine.", "utf-16"),
        ('Write charset="iso-8859-1" in the café.', "utf-8"),
    ],
)
def test_encodings_are_recognised(text, encoding):
    assert texts("a.txt", text.encode(encoding)) == [text]


@pytest.mark.parametrize(
    ("head", "text", "encoding"),
    [
        ('<meta charset="windows-1257">', "5 ą", "cp1257"),
        ('<?xml version="1.0" encoding="iso-8859-2"?>', "5 ś", "iso-8859-2"),
        ('<meta charset="iso-8859-1">', "“€40” à la carte", "cp1252"),
        ('<meta charset="windows-1250">', "5 zł", "utf-8-sig"),
    ],
)
def test_a_page_is_read_in_the_charset_that_it_declares(head, text, encoding):
    assert texts("a.html", f"{head}<p>{text}</p>".encode(encoding)) == [text]


def test_an_accent_at_the_end_of_a_long_file_counts():
    assert texts("a.txt", "Plain words.\n\n" * 20_000 + "ลาก่อน")[-1] == "ลาก่อน"


def test_pasted_yaml_reads_as_if_clean():
    assert texts("a.yaml", "```yaml\noffice:\n\troom:\xa04\n```\n") == texts("a.yaml", "office:\n  room: 4\n")


def test_a_yaml_value_cut_at_a_hash_is_kept_and_reported():
    reading = read("a.yaml", "port: 80 # the default\nroom: Hall #2\ncolour: '#fff'\n")
    assert "room: Hall #2" in [block.text for block in reading.blocks]
    (warning,) = reading.warnings
    assert "line 2" in warning


def test_nothing_unstorable_gets_through():
    assert texts("a.json", r'{"a": "x\u0000y\ud800z"}') == ["a: xyz"]
    assert texts("a.log", "The build \x1b[32mpassed\x1b[0m.") == ["The build passed."]


@pytest.mark.parametrize(
    ("filename", "content", "cause"),
    [
        ("a.md", b"", "empty"),
        ("a.md", b" \n\n", "empty"),
        ("a.pdf", make_pdf([""]), "empty"),
        ("a.pdf", make_pdf(["Hello."])[:300], "corrupt"),
        ("a.html", b"<p><s>Noon</s></p>", "Left out: 1 struck"),
        ("a.pdf", b"Not found", "corrupt"),
        ("a.docx", b"PK\x03\x04 cut short", "corrupt"),
        ("a.docx", make_zip({"[Content_Types].xml": "", "word/document.xml": "<w"}), "corrupt"),
        ("a.ipynb", b"{}", "corrupt"),
        ("a.xlsx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password-protected"),
        ("a.odt", open_document("text", **{"META-INF/manifest.xml": "<m:encryption-data"}), "password"),
        ("a.msg", ole("__properties_version1.0"), "Outlook"),
        ("a.doc", OLD_OFFICE, "old Office format"),
        ("a.png", b"Not found", "corrupt"),
        ("a.exe", b"MZ", "not supported"),
        ("a.txt", bytes(range(256)) * 4, "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(filename, content, cause):
    assert cause in refusal(filename, content)


def test_a_file_past_a_limit_is_refused(monkeypatch):
    assert "100 MB" in refusal("a.txt", bytes(limits.MAX_FILE_BYTES + 1))
    monkeypatch.setattr(limits, "MAX_TABLE_CELLS", 10)
    assert "10 cells" in refusal("a.csv", "a,b,c\n" * 10)
    assert "10 cells" in refusal("a.html", "<table><tr><th colspan=50>a<tr><td>b</table>")


def test_importing_the_readers_loads_no_format_library():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import sys, kb.readers; print(*sys.modules)"], text=True
    )
    assert not {"pypdfium2", "openpyxl", "pptx", "lxml", "docutils", "selectolax"} & set(loaded.split())
