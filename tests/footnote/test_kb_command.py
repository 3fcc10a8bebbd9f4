import re

from core.places import Place
from core.scope import knowledge_base_for
from tests.helpers import EXAMPLES, add_file


def test_the_operator_makes_a_knowledge_base_and_gives_it_to_a_channel(footnote, app):
    assert footnote("kb", "create", "CS", "101").exit_code == 0
    assert footnote("kb", "upload", EXAMPLES / "syllabus.md", "--kb", "cs 101").exit_code == 0
    assert "--channel" in footnote("kb", "use", "cs 101").stderr
    assert footnote("kb", "use", "cs 101", "--channel", "slack:T1:C1").exit_code == 0
    place = Place(
        platform="slack", workspace_id="T1", channel_id="C1", user_id="U1", message_id="1", home=True
    )
    assert knowledge_base_for(app.database, place, app.settings).name == "cs 101"
    assert "syllabus.md" in footnote("kb", "list", "--channel", "slack:T1:C1").stdout
    assert "syllabus.md" not in footnote("kb", "list", "--channel", "slack:T1:C2").stdout
    assert "the operator bound the channel C1" in footnote("kb", "log", "--channel", "slack:T1:C1").stdout


def test_the_log_has_what_the_terminal_changed_and_not_what_failed(footnote, tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "tram.md").write_text("The tram leaves at nine.")
    footnote("add", EXAMPLES / "syllabus.md", folder, tmp_path / "missing.md")
    footnote("add", EXAMPLES / "syllabus.md")
    footnote("kb", "upload", tmp_path / "missing.md")
    footnote("sync")
    footnote("remove", folder)
    entries = re.findall(r"the operator (\w+ (?:/|[\w.]+))", footnote("kb", "log").stdout)
    assert entries[::-1] == ["uploaded syllabus.md", "added /", "synced default", "stopped following"]


def test_removing_and_deleting_need_a_yes(footnote, app):
    add_file(app, "plants.md", "Water them.", kb="office")
    for command in (["remove", "plants.md", "--kb", "office"], ["delete", "office"]):
        refused = footnote("kb", *command)
        assert (refused.exit_code, "--yes" in refused.stderr) == (1, True)
        assert footnote("kb", *command, "--yes").exit_code == 0
    assert "no knowledge base named" in footnote("kb", "stats", "--kb", "office").stderr


def test_the_list_shows_every_page(footnote, app):
    for number in range(12):
        add_file(app, f"note-{number}.md", "Some text.")
    assert footnote("kb", "list").stdout.count("note-") == 12


def test_refusal_is_set_and_shown(footnote):
    assert "footnote kb refusal loose|normal|strict" in footnote("kb", "refusal", "harsh").stderr
    footnote("kb", "refusal", "STRICT")
    assert "Refusal: strict" in footnote("kb", "status").stdout
