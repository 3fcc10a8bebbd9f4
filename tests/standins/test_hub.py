"""The library is imported late: on import it fixes its host, which conftest has yet to redirect."""

from pathlib import Path

import pytest

from tests.standins.hub import HubStandIn


@pytest.fixture
def hub(tmp_path):
    (tmp_path / "model/pooling").mkdir(parents=True)
    (tmp_path / "model/pooling/config.json").write_text("{}")
    (tmp_path / "model/weights.bin").write_bytes(b"unwanted")
    with HubStandIn({"org/model": tmp_path / "model"}) as hub, hub.redirect_library():
        yield hub


def download(name, cache):
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, cache_dir=cache, token=False, allow_patterns="*.json"))


def test_a_snapshot_fetches_the_wanted_files_once(hub, tmp_path):
    for _ in range(2):
        folder = download("org/model", tmp_path / "cache")
    assert (folder / "pooling/config.json").read_text() == "{}"
    assert hub.downloads == [("org/model", "pooling/config.json")]


def test_other_names_are_not_found(hub, tmp_path):
    from huggingface_hub import errors

    with pytest.raises(errors.RepositoryNotFoundError):
        download("org/other", tmp_path / "cache")
