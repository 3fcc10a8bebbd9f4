"""Files from public projects, which are kept beside the repository rather than in it."""

import json
import unicodedata
from pathlib import Path

import pytest

from core.language.text import one_line
from kb.chunking import chunk_reading
from tests.kb.readers.helpers import read, refusal

FILES = Path(__file__).parents[4] / "shared" / "files"
if not FILES.is_dir():
    pytest.skip("../shared/files is absent", allow_module_level=True)

ROWS = [json.loads(line) for line in (FILES / "expected.jsonl").read_text("utf-8").splitlines()]


def normalised(text):
    return one_line(unicodedata.normalize("NFKC", text))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_the_phrase_is_in_a_passage_on_its_page_or_the_error_is_clear(row, monkeypatch):
    monkeypatch.setenv("PATH", "")  # the expected results are those without OCR
    data = (FILES / row["file"]).read_bytes()
    if row["expect"] == "error":
        assert ("password" if "password" in row["file"] else "Tesseract") in refusal(row["file"], data)
        return
    passages = chunk_reading(read(row["file"], data), row["file"])
    assert row["page"] in [p.page for p in passages if normalised(row["phrase"]) in normalised(p.content)]
