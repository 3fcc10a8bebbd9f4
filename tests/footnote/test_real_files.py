import json

import pytest

from footnote.wiring import App
from tests.needs import shared

NOT_IN_LATIN_SCRIPT = {"thai-royal-gazette.pdf", "japanese-cp932.csv", "pythainlp-get-started.ipynb"}


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.no_shortcuts
def test_each_sample_file_is_found_by_its_phrase_or_refused_with_a_cause(
    footnote, app, tmp_path, monkeypatch
):
    expected = [json.loads(line) for line in shared("files/expected.jsonl").read_text("utf-8").splitlines()]
    # To save time, the commands share their models, and English files stay on the faster English pair.
    monkeypatch.setattr(App, "models", app.models)
    kbs = {row["file"]: "mixed" if row["file"] in NOT_IN_LATIN_SCRIPT else "english" for row in expected}
    documents = {}
    for kb in ("english", "mixed"):
        files = [shared(f"files/{name}") for name in kbs if kbs[name] == kb]
        # With nothing on PATH there is no OCR, which is what the scanned file's row supposes.
        added = footnote("add", *files, "--kb", kb, "--json", PATH=str(tmp_path))
        documents |= {document["filename"]: document for document in json_lines(added)}
    assert app.knowledge_base("english").embedding_model == app.settings.embedding_model

    for row in expected:
        document = documents[row["file"]]
        assert document["status"] == row["expect"], document
        if row["expect"] == "error":
            assert ("password" if row["file"].startswith("password") else "OCR") in document["error"]
        else:
            best = json_lines(footnote("search", row["phrase"], "--kb", kbs[row["file"]], "--json"))[0]
            assert (best["source_document"], best["page"]) == (row["file"], row["page"])
