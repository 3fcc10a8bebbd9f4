from functools import partial
from types import SimpleNamespace

import pytest

from core.settings import read_settings
from footnote.wiring import App
from tests.kb.glossary.helpers import ENERGY, store


@pytest.fixture(scope="module")
def energy(tmp_path_factory):
    """One stored glossary, for the tests that only read it."""
    with App(read_settings({"FOOTNOTE_HOME": str(tmp_path_factory.mktemp("energy"))})) as app:
        kb = store(app, ENERGY)
        methods = ("consult", "define", "suggest")
        yield SimpleNamespace(**{name: partial(getattr(app.glossaries, name), kb) for name in methods})
