"""These run as processes, because the hub's library reads its address and folders once."""

import pytest

from tests.core.models.tiny import tiny_bert
from tests.running import Process
from tests.standins.hub import HubStandIn


@pytest.fixture
def tiny_model(tmp_path):
    return tiny_bert(tmp_path / "tiny")


@pytest.fixture
def run(env, tmp_path):
    (tmp_path / "notes.md").write_text("The bus leaves at eight.")
    env |= {"FOOTNOTE_MODEL_CACHE": str(tmp_path / "models"), "HF_HOME": str(tmp_path / "hub")}

    def run(model, *arguments, **variables):
        models = dict.fromkeys(["FOOTNOTE_EMBEDDING_MODEL", "FOOTNOTE_RERANKER_MODEL"], str(model))
        with Process(env | models | variables, *arguments) as process:
            return process.popen.wait(100), process.log

    return run


def test_after_the_first_download_nothing_touches_the_network(run, tiny_model, tmp_path):
    with HubStandIn({"org/tiny": tiny_model}) as hub:
        assert run("org/tiny", "models", **hub.env)[0] == 0
        requests = len(hub.requests)
        assert run("org/tiny", "add", tmp_path / "notes.md", **hub.env)[0] == 0
        code, log = run("org/tiny", "search", "bus", **hub.env)
        assert (code, "notes.md" in log, len(hub.requests)) == (0, True, requests)

        # Even where the model is missing, a question doesn't start a download.
        code, log = run("org/tiny", "ask", "When?", **hub.env, FOOTNOTE_MODEL_CACHE=str(tmp_path / "other"))
        assert (code, "run `footnote models`" in log, len(hub.requests)) == (1, True, requests)
        assert "no public model named org/typo" in run("org/typo", "models", **hub.env)[1]


def test_a_model_that_an_earlier_release_converted_needs_no_new_download(run, tiny_model, tmp_path):
    with HubStandIn({"org/tiny": tiny_model}) as hub:
        assert run("org/tiny", "add", tmp_path / "notes.md", **hub.env)[0] == 0
    [converted] = (tmp_path / "models").glob("*/")
    converted.rename(converted.with_name(f"{converted.name.rpartition('-')[0]}-v1"))
    code, log = run("org/tiny", "search", "bus")
    assert (code, "notes.md" in log) == (0, True)


def test_a_model_loads_from_a_folder(run, tiny_model, tmp_path):
    assert run(tiny_model, "add", tmp_path / "notes.md")[0] == 0


def test_without_a_network_the_first_download_gets_one_sentence(run, tmp_path, footnote):
    code, log = run("org/tiny", "add", tmp_path / "notes.md")
    announcement, sentence = log.splitlines()
    assert (code, "Downloading" in announcement) == (1, True)
    assert "connect to the network" in sentence
    assert footnote("list").stdout == ""
