"""The chaos run's short form: every kind of blow once."""

import pytest

from benchmarks.chaos import chaos


@pytest.mark.parametrize(("single_process", "questions"), [(False, 57), (True, 25)])
def test_nothing_is_lost_doubled_or_stuck(single_process, questions):
    counts, description = chaos(
        questions, 3, seed=1, single_process=single_process, per_second=5, blow_every=8, long_upload=100
    )
    assert description.count("×") == (3 if single_process else 7)
    assert counts == dict.fromkeys(counts, 0)
