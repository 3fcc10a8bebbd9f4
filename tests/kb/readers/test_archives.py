from io import BytesIO
from zipfile import ZIP_BZIP2, ZipFile, ZipInfo

import pytest

from core.errors import UnreadableFileError
from kb.readers import archives, limits, unpacking
from kb.readers.archives import is_archive
from kb.readers.selection import BY_A_TOOL, HIDDEN, LINK, UNSUPPORTED
from kb.readers.unpacking import open_zip
from tests.kb.readers.helpers import refusal
from tests.samples import make_epub, make_zip


def files(data):
    return [(member.name, member.error or member.content) for member in open_zip(data).members]


def assert_refused_before_any_file(data, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        open_zip(data)


def with_first_file_locked(data):
    locked = bytearray(data)
    locked[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(locked)


def test_a_bundle_is_an_archive_and_a_document_is_not():
    assert is_archive("A.ZIP", make_zip({"a.md": "A"}))
    assert not is_archive("a.zip", make_epub(["A"]))
    assert not is_archive("a.zip", b"text")


def test_files_come_with_their_paths_and_what_is_skipped_is_named_unless_it_is_litter():
    inner = make_zip({"b.md": "B", "talk.mp4": "x"})
    litter = dict.fromkeys(["docs/", "__MACOSX/._a.md", "docs/.DS_Store", "Thumbs.db", "~$a.docx"], "")
    passed_over = dict.fromkeys([".git/HEAD", ".git/config", "docs/.draft.md", "node_modules/a/b.js"], "x")
    passed_over |= {"py/lib/a.py": "x", "py/pyvenv.cfg": "x"}
    data = BytesIO(make_zip({"docs/ก.md": "A", "more.zip": inner, **litter, **passed_over}))
    with ZipFile(data, "a") as archive:
        link = ZipInfo("latest.md")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, "docs/ก.md")
    assert files(data.getvalue()) == [("docs/ก.md", b"A"), ("more.zip/b.md", b"B")]
    assert open_zip(data.getvalue()).skipped == {
        "more.zip/talk.mp4": UNSUPPORTED,
        ".git": HIDDEN,
        "docs/.draft.md": HIDDEN,
        "node_modules": BY_A_TOOL,
        "py": BY_A_TOOL,
        "latest.md": LINK,
    }


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("เอกสาร/กำหนดการสอบ.txt", "cp874"),
        ("Søknad om støtte.txt", "cp850"),
        ("Rozkład zajęć.txt", "cp852"),
        ("Sınav çizelgesi başlığı.txt", "cp857"),
        ("Расписание экзаменов.txt", "cp866"),
        ("試験の予定表.txt", "cp932"),
        ("ตาราง é.txt", "utf-8"),
    ],
)
def test_a_name_is_read_in_the_encoding_of_the_computer_that_zipped_it(name, encoding):
    stored = name.encode(encoding)
    data = make_zip({"x" * len(stored): "A"}).replace(b"x" * len(stored), stored)
    assert files(data) == [(name, b"A")]


def test_names_lead_nowhere_and_never_collide():
    data = make_zip({"../../a.md": "1", "/a.md": "2", "dir\\b.md": "3"})
    assert [name for name, _ in files(data)] == ["a.md", "a (2).md", "dir/b.md"]


def test_a_locked_odd_damaged_or_huge_file_fails_alone(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2000)
    data = BytesIO(make_zip({"locked.md": "L", "huge.md": "H" * 3000, "a.md": "A"}))
    with ZipFile(data, "a") as archive:
        archive.writestr("odd.md", "O", ZIP_BZIP2)
        archive.writestr("damaged.md", "as it was")
    found = dict(files(with_first_file_locked(data.getvalue()).replace(b"as it was", b"as it is!")))
    assert found["a.md"] == b"A"
    assert "password-protected" in found["locked.md"]
    assert "larger than" in found["huge.md"]
    assert "compression" in found["odd.md"]
    assert "corrupt" in found["damaged.md"]


def test_a_broken_inner_zip_fails_alone():
    found = dict(files(make_zip({"bad.zip": b"PK\x03\x04", "a.md": "A"})))
    assert found["a.md"] == b"A"
    assert_refused_before_any_file(found["bad.zip"], "corrupt")


def test_limits_count_inner_zips_too(monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    monkeypatch.setattr(archives, "MAX_ARCHIVE_FILES", 5)
    monkeypatch.setattr(unpacking, "MAX_ARCHIVE_FILES", 5)
    assert_refused_before_any_file(
        make_zip({"a.md": "A", "b.zip": make_zip({"b": bytes(2000)})}), "unpacks to"
    )
    assert_refused_before_any_file(make_zip(dict.fromkeys("abcdef", "")), "more than 5 files")
    assert "unpacks to" in refusal("a.epub", make_epub(["word " * 1000]))


def test_zips_nested_too_deeply_are_refused():
    data = make_zip({"a.md": "A"})
    for _ in range(3):
        data = make_zip({"inner.zip": data})
    assert_refused_before_any_file(data, "more than 3 deep")


def test_a_zip_with_nothing_to_read_is_refused():
    data = make_zip({"a.md": "A"})
    assert_refused_before_any_file(make_zip({}), "empty")
    assert_refused_before_any_file(make_zip({"a.exe": "A"}), "no file of a supported type")
    assert_refused_before_any_file(data[:40], "corrupt")
    assert_refused_before_any_file(with_first_file_locked(data), "password-protected")
