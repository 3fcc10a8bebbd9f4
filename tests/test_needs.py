import os
import subprocess
import sys

import pytest

from tests import needs
from tests.helpers import ROOT


@pytest.mark.parametrize("need", [needs.program, needs.shared])
@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)])
def test_what_is_missing_skips_except_in_ci(monkeypatch, need, ci, outcome):
    monkeypatch.setenv("CI", ci)
    # Both are caught, since a skip that got through would not fail this test.
    with pytest.raises(
        (pytest.skip.Exception, pytest.fail.Exception), match="no-such-thing is not"
    ) as raised:
        need("no-such-thing")
    assert raised.type is outcome


def test_ci_fails_when_a_stand_in_has_gone_without_its_specification(tmp_path):
    test = "tests/standins/test_discord_rest.py::test_missing_permissions_are_refused_without_a_violation"
    run = subprocess.run(
        [sys.executable, "-m", "pytest", test, "--basetemp", tmp_path / "run", "-p", "no:cacheprovider"],
        env=os.environ | {"CI": "true", "TEST_DATA": str(tmp_path)},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert "1 passed, 1 error" in run.stdout
    assert f"not checked against specs/discord/openapi.json, which {tmp_path.resolve()} lacks" in run.stdout
