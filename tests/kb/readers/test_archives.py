import pytest

from core.errors import UnreadableFileError
from kb.readers import archives
from kb.readers.archives import is_archive, unpack
from tests.kb.readers.helpers import refusal
from tests.samples import make_epub, make_zip


def assert_refused_before_any_file(data, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        next(unpack("a.zip", data))


def test_a_bundle_is_an_archive_and_a_document_is_not():
    assert is_archive("A.ZIP", make_zip({"a.md": "A"}))
    assert not is_archive("a.zip", make_epub(["A"]))
    assert not is_archive("a.zip", b"text")


def test_files_come_with_their_paths_and_without_junk():
    inner = make_zip({"b.md": "B"})
    data = make_zip(
        {"docs/": "", "docs/ก.md": "A", "__MACOSX/._a.md": "", ".git/HEAD": "", "more.zip": inner}
    )
    assert list(unpack("a.zip", data)) == [("docs/ก.md", b"A"), ("more.zip/b.md", b"B")]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("เอกสาร/กำหนดการสอบ.txt", "cp874"),
        ("Søknad résumé.txt", "cp850"),
        ("Расписание экзаменов.txt", "cp866"),
        ("試験の予定表.txt", "cp932"),
        ("ตาราง é.txt", "utf-8"),
    ],
)
def test_a_name_is_read_in_the_encoding_of_the_computer_that_zipped_it(name, encoding):
    stored = name.encode(encoding)
    data = make_zip({"x" * len(stored): "A"}).replace(b"x" * len(stored), stored)
    assert list(unpack("a.zip", data)) == [(name, b"A")]


def test_names_lead_nowhere_and_never_collide():
    data = make_zip({"../../a.md": "1", "/a.md": "2", "dir\\b.md": "3"})
    assert [name for name, _ in unpack("a.zip", data)] == ["a.md", "a (2).md", "dir/b.md"]


def test_a_broken_inner_zip_fails_alone():
    files = dict(unpack("a.zip", make_zip({"bad.zip": b"PK\x03\x04", "a.md": "A"})))
    assert files["a.md"] == b"A"
    assert "corrupt" in refusal("bad.zip", files["bad.zip"])


def test_limits_count_inner_zips_too(monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    monkeypatch.setattr(archives, "MAX_ARCHIVE_FILES", 5)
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


def test_an_empty_cut_or_locked_zip_is_refused():
    data = make_zip({"a.md": "A"})
    locked = bytearray(data)
    locked[data.index(b"PK\x01\x02") + 8] |= 1
    assert_refused_before_any_file(make_zip({}), "empty")
    assert_refused_before_any_file(data[:40], "corrupt")
    assert_refused_before_any_file(bytes(locked), "password-protected")
