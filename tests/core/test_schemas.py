from uuid import uuid4

import pytest
from pydantic import ValidationError

from core.schemas import UNKNOWN_ANSWER, Citation, QueryResponse

CITATION = {
    "source_document": "notes.pdf",
    "page": 3,
    "chunk_id": uuid4(),
    "relevance_score": 0.9,
    "chapter_id": "notes",
    "section_heading": None,
    "excerpt": "Words.",
}


@pytest.mark.parametrize(
    "fields",
    [
        {"status": "answered", "answer": "Yes."},
        {"status": "answered", "answer": "", "citations": [CITATION]},
        {"status": "unknown", "answer": "No idea."},
        {"status": "unknown", "answer": UNKNOWN_ANSWER, "citations": [CITATION]},
        {"status": "error"},
        {"status": "unknown", "answer": UNKNOWN_ANSWER, "error": "The database is down."},
    ],
)
def test_a_response_cannot_contradict_its_status(fields):
    with pytest.raises(ValidationError):
        QueryResponse(**fields)


@pytest.mark.parametrize("change", [{"page": 0}, {"relevance_score": 1.2}, {"excerpt": "x" * 501}])
def test_a_citation_keeps_its_bounds(change):
    assert Citation(**CITATION).page == 3
    with pytest.raises(ValidationError):
        Citation(**CITATION | change)
