import re

from tests.helpers import add_file, ask, unknown_with

FERRY = "When does the ferry leave?"


def test_the_operator_teaches_edits_and_removes_an_answer(footnote, app):
    assert "each in quotes" in footnote("kb", "teach", "when", "is", "it").stderr
    assert "Answer by the operator (1)" in footnote("kb", "teach", FERRY, "At noon.").stdout
    footnote("kb", "answers", "edit", "1", "At one.")
    assert "At one." in ask(app, FERRY).answer
    assert f"[1] {FERRY}" in footnote("kb", "answers").stdout
    assert "--yes" in footnote("kb", "answers", "remove", "1").stderr
    footnote("kb", "answers", "remove", "1", "--yes")
    assert ask(app, FERRY).status == "unknown"


def test_the_operator_teaches_or_dismisses_a_gap_by_its_id(footnote, app):
    add_file(app, "bus.md", "Tickets cost two euros.")
    for question in (FERRY, FERRY, "Who waters the plants?"):
        ask(app, question)
    ferry, plants = re.findall(r"\[(\w{8})\]", footnote("kb", "gaps").stdout)
    assert "closes 1 gap" in footnote("kb", "gaps", "teach", ferry, "At noon.").stdout
    assert footnote("kb", "gaps", "dismiss", plants).exit_code == 0
    assert "not the id of one open gap" in footnote("kb", "gaps", "dismiss", plants).stderr
    assert "no gaps" in footnote("kb", "gaps").stdout


def test_the_operator_names_a_channels_helpers(footnote):
    assert "--channel" in footnote("kb", "helpers").stderr
    assert "U7" in footnote("kb", "helpers", "add", "<@U7>", "--channel", "slack:T1:C1").stdout
    assert "no helpers" in footnote("kb", "helpers", "--channel", "slack:T2:C1").stdout


def test_the_operator_links_a_gap_to_a_section_and_undoes_it(course, footnote):
    unknown_with(course, "How long is the term?", "Lectures are on", "twelve weeks")
    [gap] = re.findall(r"\[(\w{8})\]", footnote("kb", "gaps").stdout)
    assert "twelve weeks" in footnote("kb", "gaps", "sections", gap).stdout
    assert "no section 3" in footnote("kb", "gaps", "link", gap, "3").stderr
    link = footnote("kb", "gaps", "link", gap, "2").stdout.split()[-1]
    assert f"[{link}] How long is the term?" in footnote("kb", "links").stdout
    assert "no gaps" in footnote("kb", "gaps").stdout
    assert footnote("kb", "links", "undo", link).exit_code == 0
    assert "probably say this" in footnote("kb", "gaps").stdout
