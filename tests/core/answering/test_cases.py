import pytest

from tests.core.answering.cases import CASES


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_reply_is_the_right_one(app, case):
    case.add_to(app)
    response = case.reply(app)
    assert case.is_met_by(response), response.answer
    assert all(citation.excerpt for citation in response.citations)
