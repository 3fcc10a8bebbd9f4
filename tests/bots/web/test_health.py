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
