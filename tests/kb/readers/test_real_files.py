"""Files from public projects, which are kept beside the repository rather than in it."""

import json
import unicodedata

import pytest

from core.language.text import one_line
from kb.chunking import chunk_reading
from tests.kb.readers.helpers import read, refusal
from tests.needs import SHARED, shared

EXPECTED = SHARED / "files/expected.jsonl"
# Without the file one case is left, to say so.
ROWS = (
    map(json.loads, EXPECTED.read_text("utf-8").splitlines())
    if EXPECTED.exists()
    else [{"file": EXPECTED.name}]
)


def normalised(text):
    return one_line(unicodedata.normalize("NFKC", text))


@pytest.mark.parametrize("row", list(ROWS), ids=lambda row: row["file"])
def test_the_phrase_is_in_a_passage_on_its_page_or_the_error_is_clear(row, monkeypatch):
    monkeypatch.setenv("PATH", "")  # the expected results are those without OCR
    data = shared(f"files/{row['file']}").read_bytes()
    if row["expect"] == "error":
        assert ("password" if "password" in row["file"] else "Tesseract") in refusal(row["file"], data)
        return
    passages = chunk_reading(read(row["file"], data), row["file"])
    assert row["page"] in [p.page for p in passages if normalised(row["phrase"]) in normalised(p.content)]
