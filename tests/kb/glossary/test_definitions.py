import json

import pytest

from bots.replies.markdown import paragraphs
from kb.glossary.definitions import definition_markdown
from tests.kb.glossary.helpers import ENERGY, store


@pytest.mark.parametrize(
    "term", ["soc", " SOC ", "state of charge", "สถานะการประจุ", "soc_pct", "what is SOC?"]
)
def test_a_term_is_found_by_any_of_its_names(energy, term):
    assert [(found.entry.key, found.filename) for found in energy.define(term).entries] == [
        ("soc", "glossary.yaml")
    ]


def test_a_common_word_can_be_looked_up_by_name(energy):
    assert definition_markdown(energy.define("no")) == "**NO: Nitric Oxide**\n\nSource: glossary.yaml"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("mpae", "MAPE"),
        ("invertor", "inverter"),
        ("stat of charg", "State of Charge"),
        ("สถานะการปะจุ", "สถานะการประจุ"),
        ("percentage", "Mean Absolute Percentage Error"),
        ("battery", "State of Charge"),
    ],
)
def test_a_typo_or_a_part_gets_near_matches(energy, typed, meant):
    definition = energy.define(typed)
    assert (definition.entries, definition.near_matches[0]) == ((), meant)
    assert f"Did you mean: {meant}" in definition_markdown(definition)


def test_what_is_like_nothing_gets_no_guess(energy):
    assert definition_markdown(energy.define("zebra")) == "The glossary has no entry for “zebra”."


def test_suggestions_start_with_the_prefix_or_else_hold_it(energy):
    assert energy.suggest("sta", 5) == ["State of Charge", "Representational State Transfer"]
    assert energy.suggest("สถา", 5) == ["สถานะการประจุ"]
    assert len(energy.suggest("", 3)) == 3
    assert all(energy.define(name).entries for name in energy.suggest("", 25))


def test_the_glossarys_own_text_is_never_markup(app):
    values = ["```[a](https://b.test) *c*", "# <b>d</b> __e__ \\", "> 1. ~~f~~"]
    fields = {"en": "*G*", **{f"_{n}_": value for n, value in enumerate(values)}}
    kb = store(app, json.dumps({"terms": {"g": fields}}), "*h*.yaml")
    shown = paragraphs(definition_markdown(app.glossaries.define(kb, "g")))
    lines = [f"_{n}_: {value}" for n, value in enumerate(values)]
    assert [paragraph.text for paragraph in shown] == ["*G* (g)", *lines, "Source: *h*.yaml"]
    assert not any(span.italic or span.strike for paragraph in shown for span in paragraph.spans)


def test_the_command_prints_the_entry_or_says_why_not(app, footnote):
    store(app, ENERGY, kb="grid")
    found = footnote("define", "state", "of", "charge", "--kb", "grid")
    assert found.exit_code == 0
    assert found.stdout.endswith("target: > 20%\nrelated: Depth of Discharge\nSource: glossary.yaml\n")
    for arguments, cause in [
        (["mpae", "--kb", "grid"], "MAPE?"),
        (["soc"], "has no glossary"),
        ([], "is empty"),
    ]:
        result = footnote("define", *arguments)
        assert (result.exit_code, result.stdout) == (1, "")
        assert cause in result.stderr
