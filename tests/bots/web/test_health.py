"""A damaged index and a full disk, as a user and the operator see them."""

from tests.kb.index.test_damage import harm

HOMEWORK = "When is homework 3 due?"


def test_health_and_doctor_report_a_damaged_index_until_it_is_mended(api, footnote):
    api.ask("Who invented merge sort?")
    harm(api.app.settings.home / "index")
    health = api.get("/health")
    assert (health["status"], "index of default is damaged" in health["problems"][0]) == ("degraded", True)
    assert "That of default is damaged" in footnote("doctor").stdout
    assert api.ask(HOMEWORK)["status"] == "answered"
    assert api.get("/health")["status"] == "healthy"
    api.app.index.close()
    harm(api.app.settings.home / "index")
    assert "was damaged, and has been rebuilt" in footnote("doctor").stdout
    assert "no damaged files" in footnote("doctor").stdout


def test_on_a_full_disk_uploads_are_refused_and_questions_answered(api, footnote, monkeypatch, tmp_path):
    monkeypatch.setattr("core.disk.free_bytes", lambda _path: 700_000)
    status, sentence = api.refusal("POST", f"{api.kb()}/documents", files={"file": ("a.md", b"Hello.")})
    assert (status, "disk is too full" in sentence) == (507, True)
    (file := tmp_path / "a.md").write_text("Hello.")
    assert "disk is too full" in footnote("add", file).stdout
    assert api.ask(HOMEWORK)["status"] == "answered"
    assert api.get("/health")["problems"][0] == "The disk is nearly full, so uploads are refused."
    assert "FAIL Disk: Only 0.7 MB free" in footnote("doctor").stdout
