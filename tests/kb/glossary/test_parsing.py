import json
import textwrap

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import UnreadableFileError
from kb.glossary import parsing
from kb.glossary.entries import entry_text
from tests.helpers import EXAMPLES
from tests.kb.glossary.helpers import ENERGY, parse, texts


def test_each_entry_is_a_passage_with_one_field_to_a_line():
    glossary = parse(ENERGY)
    assert glossary.passages[0].content.split("\n") == [
        "State of Charge (SOC)",
        "Thai: สถานะการประจุ",
        "definition: Share of a battery's capacity that is left",
        "data column: soc_pct",
        "target: > 20%",
        "related: Depth of Discharge",
    ]
    assert glossary.passages[5].content == "SOC: State of Charge"
    assert (len(glossary.passages), glossary.warnings) == (10, ())


def test_the_example_has_no_faults():
    assert parse((EXAMPLES / "glossary.yaml").read_bytes()).warnings == ()


def test_keys_and_values_stay_as_typed():
    text = "terms:\n  no: {definition: null, on: yes}\n  on: 010\n  1.10: 1.50\nacronyms:\n  NO: off\n"
    assert texts(text) == [
        "no\ndefinition: null\non: yes",
        "on\ndefinition: 010",
        "1.10\ndefinition: 1.50",
        "NO: off",
    ]


@pytest.mark.parametrize(
    ("filename", "saved"),
    [
        ("G.YML", ENERGY.replace("\n", "\r\n")),
        ("g.yaml", ENERGY.encode("utf-8-sig")),
        ("g.yaml", ENERGY.encode("utf-16")),
        ("g.yaml", ENERGY.replace("  ", "\t")),
        ("g.yaml", ENERGY.replace(" ", "\xa0")),
        ("g.yaml", ENERGY.replace('"State of Charge"', "“State of Charge”").replace('"dod"', "“dod”")),
        ("g.yaml", f"```yaml\n{ENERGY}```\n"),
        ("g.yaml", textwrap.indent(ENERGY, "    ")),
        ("g.yaml", ENERGY.replace("acronyms:", "---\nAcronyms:").replace("definition", "Definition")),
        ("g.yaml", json.dumps(yaml.load(ENERGY, yaml.BaseLoader))),
        ("g.yaml.txt", ENERGY),
    ],
    ids=["crlf", "bom", "utf-16", "tabs", "nbsp", "curly", "fence", "indented", "capitals", "json", "txt"],
)
def test_however_it_was_saved_it_reads_the_same(filename, saved):
    assert texts(saved, filename) == texts(ENERGY)
    data = saved.encode() if isinstance(saved, str) else saved
    assert [entry_text(entry) for entry in parsing.stored_entries(data)] == texts(ENERGY)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("terms:\n- term: Bug\n  definition: A fault", "Bug\ndefinition: A fault"),
        ("acronyms:\n- PR: Pull request", "PR: Pull request"),
        ("acronyms:\n  PR: [Pull request, Public relations]", "PR: Pull request\nEnglish: Public relations"),
        ("terms:\n  tools:\n    ide: {definition: An editor}", "ide\ndefinition: An editor\ncategory: tools"),
        (
            "terms:\n  a: {definition: x, range: {min: 1, max: [2, 3]}}",
            "a\ndefinition: x\nrange: min: 1; max: 2, 3",
        ),
        ("terms:\n  a:\n    definition: |\n      two\n      lines", "a\ndefinition: two lines"),
        ('terms:\n  a: "nul\\0 and\\e escape"', "a\ndefinition: nul and escape"),
        (
            "x: &x {unit: kW, definition: old}\nterms:\n  a: {<<: *x, definition: new}",
            "a\ndefinition: new\nunit: kW",
        ),
    ],
)
def test_other_ways_to_write_an_entry(text, expected):
    assert texts(text)[0] == expected


def test_what_stands_beside_the_entries_can_still_be_found():
    assert texts("owner: Facilities\nterms:\n  a: b\n") == ["a\ndefinition: b", "owner: Facilities"]


@pytest.mark.parametrize(
    ("filename", "text"),
    [
        ("notes.md", ENERGY),
        ("config.yaml", "site:\n  terms:\n    a: b\n"),
        ("invoice.yaml", "customer: Acme\nterms: net 30\n"),
        ("broken.yaml", "a: [\n"),
        ("letter.txt", "terms: pay in 30 days.\nThank you: see: below"),
        ("empty.yaml", ""),
    ],
)
def test_other_files_are_left_to_their_readers(filename, text):
    assert parse(text, filename) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("terms:\n  a:\n    target: > 20%\n", "line 3"),
        ('terms:\n  a: "open\n  b: c\n', "starts at line 2"),
        ("terms:\n  a:\n\ten: A\n", "line 3: it is indented with a tab"),
        ("terms:\n  a:\n  en: A\n", "line 2: “a” is empty"),
        ("# words\nterms: soon\n", "line 2"),
        ("terms:\n- a\n", "line 2"),
        ("terms:\n  [a]: b\n", "line 2"),
        ("terms:\n", "line 1: “terms” is empty"),
        ("terms:\n  a: " + "word " * 2000, "line 2: “a” is over 8,000"),
        ("terms:\n  a: " + "[" * 5000, "nested"),
        ("terms: &a\n  b: *a\n", "aliases"),
        (
            "terms:\n  a0: &a0 x\n" + "".join(f"  a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "aliases",
        ),
        ("terms:\n  a: [" + "b," * 700_000 + "]", "too large"),
        ("terms:\n  a: b\n#" + "x" * parsing.MAX_BYTES, "too large"),
    ],
    ids=lambda value: value[:24],
)
def test_a_malformed_or_excessive_glossary_is_refused_with_the_cause(text, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        parse(text)


def test_too_many_entries_are_refused(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_ENTRIES", 9)
    with pytest.raises(UnreadableFileError, match="9 entries"):
        parse(ENERGY)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("terms:\n  a: one\n  b: x\n  a: two\n", "“a” is on line 2 and again on line 4"),
        ("terms:\n  a:\n    unit: one\n    unit: two\n", "“unit” is on line 3 and again on line 4"),
        ("terms:\n  a: one\nterms:\n  b: two\n", "“terms” is on line 1 and again on line 3"),
        ("terms:\n  a: {en: one, related: [two]}\n", "“a” on line 2 is related to “two”"),
        ("terms:\n  a: one\nb:\n  definition: two\n", "“b” on line 3 is outside"),
        ("terms:\n  a:\n    en: one\n    b:\n      definition: two\n", "“b” on line 4 is read as a field"),
    ],
)
def test_a_lesser_fault_is_a_warning_and_nothing_is_lost(text, warning):
    [reported] = parse(text).warnings
    assert warning in reported
    assert all(word in "".join(texts(text)) for word in ("one", "two"))


KEYS = st.sampled_from(["en", "th", "definition", "related", "acronym", "key", "data_column", "<<", "a", ""])
VALUES = st.recursive(
    st.text("aก -_%", max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=2), st.sampled_from(["terms", "acronyms"]))
def test_any_shape_is_read_or_refused_by_line(entries, section):
    try:
        assert all(texts(yaml.safe_dump({section: entries})))
    except UnreadableFileError as error:
        assert "at line" in str(error)


def test_a_value_cut_at_a_hash_is_reported_with_its_line():
    glossary = """\
terms:  # ours
  ลม: ห้อง #2 upstairs
  desk:
    en: "Help desk"  # quoted, so whole
    definition: The C# team, who
      answer in # help
    channel: #help
    aliases:
      - #desk
"""
    lines = [warning.partition(" is cut at")[0] for warning in parse(glossary).warnings]
    assert lines == [f"The value on line {line}" for line in (2, 6, 7, 9)]
