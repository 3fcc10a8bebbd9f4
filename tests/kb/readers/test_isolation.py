import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.errors import ShortageError, UnavailableError, UnreadableFileError
from kb.glossary.parsing import read_glossary
from kb.readers import read_document
from kb.readers.isolation import IsolatedReader
from tests.samples import make_pdf, make_zip

FAULTY = "tests.kb.readers.faulty_reader:read"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="relies on Linux")


def child_id(reader):
    return int(reader.read("fine", b"x").blocks[0].text)


def test_readings_and_refusals_are_those_of_a_direct_read():
    files = {"a.pdf": make_pdf(["# Title\nText."]), "ก.md": "---\nid: x\n---\n# หัวข้อ".encode()}
    with IsolatedReader() as reader:
        with pytest.raises(UnreadableFileError, match="corrupt"):
            reader.read("a.pdf", b"%PDF-")
        assert all(reader.read(*file) == read_document(*file) for file in files.items())


def test_a_child_is_kept_while_it_is_in_use_and_no_longer():
    with IsolatedReader(reader=FAULTY) as reader:
        first = child_id(reader)
        reader.stop_if_unused()
        assert child_id(reader) == first
        reader.stop_if_unused()
        reader.stop_if_unused()
        assert child_id(reader) != first


def test_the_libraries_of_the_readers_stay_out_of_the_serving_process():
    modules = "bots.web.app, kb.ingest, workers.handlers.files, workers.handlers.uploads"
    script = f"import sys, {modules}; print(*{{'pypdfium2', 'PIL', 'openpyxl', 'lxml'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []


def test_no_reader_loads_the_store():
    script = (
        "import importlib, pkgutil, sys, kb.readers;"
        "found = pkgutil.walk_packages(kb.readers.__path__, 'kb.readers.');"
        "[importlib.import_module(module.name) for module in found];"
        "print(*{'sqlalchemy', 'pydantic_settings'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []


def test_a_glossary_is_parsed_in_the_child(lasting_reader, monkeypatch):
    content = "title: Ours\nterms:\n  ลม: Moving air #1\n".encode()
    expected = read_glossary("a.yaml", content)
    monkeypatch.delattr("kb.glossary.parsing.compose")
    assert lasting_reader.read_glossary("a.yaml", content) == expected
    assert lasting_reader.read_glossary("a.yaml", b"port: 80") is None
    with pytest.raises(UnreadableFileError, match="line 1"):
        lasting_reader.read_glossary("a.yaml", b"terms: {}")


def test_a_zip_is_unpacked_in_a_child_that_outlasts_a_crash_of_the_reader(monkeypatch):
    data = make_zip({"a.md": "A", "b.exe": "B", "c.md": "C"})
    monkeypatch.delattr("kb.readers.archives.ZipFile")
    with IsolatedReader(reader=FAULTY) as reader, reader.open_zip("a.zip", data) as archive:
        assert (archive.count, list(archive.skipped)) == (2, ["b.exe"])
        assert next(archive.members).content == b"A"
        with pytest.raises(UnreadableFileError, match="crashed"):
            reader.read("crash", b"x")
        assert [(member.name, member.content) for member in archive.members] == [("c.md", b"C")]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("hang", "more than 0.2 seconds"),
        ("crash", "crashed"),
        pytest.param("eat", "memory", marks=linux_only),
    ],
)
def test_a_faulty_reader_fails_one_document(fault, cause):
    with IsolatedReader(reader=FAULTY) as reader:
        first = child_id(reader)
        with pytest.raises(ShortageError, match=cause), pytest.MonkeyPatch.context() as patch:
            # Only now, so that a slow start of the child is not what runs out of time.
            patch.setattr(reader, "_time_limit", 0.2 if fault == "hang" else 60)
            reader.read(fault, b"x")
        assert child_id(reader) not in (first, os.getpid())


@linux_only
@pytest.mark.parametrize("ending", ["SIGTERM", "close"])
def test_a_read_that_is_ended_from_outside_may_work_later(tmp_path, ending):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool, IsolatedReader(time_limit=30, reader=FAULTY) as reader:
        child = child_id(reader)
        reading = pool.submit(reader.read, "announce and hang", bytes(pipe))
        with pipe.open() as from_child:
            from_child.readline()
            reader.close() if ending == "close" else os.kill(child, signal.SIGTERM)
        assert isinstance(reading.exception(), UnavailableError)


def test_threads_share_one_child_that_outlives_them_and_ends_on_close():
    with IsolatedReader(reader=FAULTY) as reader:
        with ThreadPoolExecutor(4) as pool:
            (child,) = set(pool.map(child_id, [reader] * 40))
        assert child_id(reader) == child
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


def test_the_child_gets_no_secrets_and_no_modules_from_the_current_directory(tmp_path, monkeypatch):
    (tmp_path / "json.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", str(tmp_path), *sys.path])
    monkeypatch.setenv("SLACK_BOT_TOKEN", "made-up")
    with IsolatedReader(reader=FAULTY) as reader:
        assert "SLACK_BOT_TOKEN" not in reader.read("fine", b"x").warnings


@linux_only
def test_a_hung_child_dies_with_its_parent(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    program = (
        "from kb.readers.isolation import IsolatedReader\n"
        f"IsolatedReader(reader={FAULTY!r}).read('announce and hang', {bytes(pipe)!r})"
    )
    with subprocess.Popen([sys.executable, "-c", program]) as parent, pipe.open() as from_child:
        assert from_child.readline() == "reading\n"
        parent.kill()
        assert from_child.read() == ""  # the pipe ends only when the child does
