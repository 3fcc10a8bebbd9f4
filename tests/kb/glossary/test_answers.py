"""From an upload to an answer, with the real models."""

from tests.helpers import add_file, ask
from tests.kb.glossary.helpers import ENERGY


def test_a_question_about_a_meaning_is_answered_from_the_entry(app):
    assert add_file(app, "glossary.yaml", ENERGY).chunks_count == 10
    response = ask(app, "What is MAPE?")
    assert "Average miss of a forecast" in response.answer
    assert "target: < 10%" in response.answer
    assert [citation.source_document for citation in response.citations] == ["glossary.yaml"]
    assert "capacity that is left" in ask(app, "สถานะการประจุคืออะไร").answer
    add_file(app, "glossary.yaml", ENERGY.replace("< 10%", "< 8%"))
    assert "target: < 8%" in ask(app, "What is MAPE?").answer


def test_one_form_of_a_name_finds_a_document_that_uses_only_the_other(app):
    add_file(app, "glossary.yaml", ENERGY)
    add_file(app, "report.md", "In March the mean absolute percentage error was 7.2%.")
    add_file(app, "other.md", "In March the depth of discharge was 61%.")
    response = ask(app, "What was the MAPE in March?")
    assert "7.2%" in response.answer
    assert response.citations[0].source_document == "report.md"


def test_a_malformed_upload_names_its_line_and_leaves_the_old_glossary(app):
    add_file(app, "glossary.yaml", ENERGY)
    broken = add_file(app, "glossary.yaml", ENERGY.replace('"> 20%"', "> 20%"))
    assert (broken.status, "line 7" in broken.error) == ("error", True)
    assert app.glossaries.define(app.knowledge_base("default"), "SOC").entries
