import math

import pytest

from tests.kb.glossary.helpers import headings, store

SOC = "State of Charge (SOC)"
DOD = "Depth of Discharge (DOD)"
MAPE = "Mean Absolute Percentage Error (MAPE)"


def points(hits):
    return {hit.chunk.passage.section_heading: round(5 * math.exp(hit.score)) for hit in hits}


def test_each_field_has_its_points_and_they_add_up(app):
    kb = store(
        app,
        """
        terms:
          five: {definition: solar}
          four: {data_column: solar_kw}
          three: {es: solar}
          two: {en: Solar}
          solar: {en: Sun, definition: solar}
          six: {unit: solar}
        """,
    )
    found = points(app.glossaries.consult(kb, "How much solar is there?").entries)
    assert found == {"Sun (solar)": 12, "Solar (two)": 5, "three": 5, "four": 3, "five": 2}
    assert list(found.values()) == [12, 5, 5, 3, 2]


def test_only_the_best_five_are_taken(app):
    kb = store(app, "terms:\n" + "".join(f"  t{n}: heat\n" for n in range(9)) + "  heat: warmth\n")
    assert headings(app.glossaries.consult(kb, "any heat today?").entries) == ["heat", "t0", "t1", "t2", "t3"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which batteries are low?", [SOC, DOD]),
        ("สถานะการประจุของแบตเตอรี่เมื่อวานเป็นเท่าไร", [SOC, DOD]),
        ("ค่า MAPE ของเดือนนี้", [MAPE]),
        ("ค่าMAPEของเดือนนี้", [MAPE]),
        ("ตรวจอินเวอร์เตอร์ทุกกี่วัน", ["inverter"]),
        ("วันนี้ลมแรงไหม", ["wind"]),
        ("โต๊ะกลมอยู่ที่ไหน", []),
        ("Who runs IT and R&D?", ["IT", "R&D"]),
        ("Is it no good for the rest of us?", []),
        ("IS IT OPEN?", []),
        ("what is the of คือ อะไร", []),
    ],
)
def test_a_question_finds_its_entries_and_their_related_terms(energy, question, expected):
    assert headings(energy.consult(question).entries) == expected


def test_entries_are_markdown_in_the_askers_language(energy):
    soc, dod = (hit.chunk.passage.content for hit in energy.consult("SOC ต้องเป็นเท่าไร").entries)
    assert soc.startswith("**สถานะการประจุ (SOC)**\n- **ภาษาอังกฤษ:** State of Charge\n")
    assert "- **target:** > 20%" in soc
    assert "**ความหมาย:** ส่วนที่ใช้ไปแล้ว" in dod
    assert "How much" not in dod
    english = energy.consult("Is the DoD high?").entries[0].chunk.passage.content
    assert english == f"**{DOD}**\n- **de:** Entladetiefe\n- **definition:** How much has been used"
    german = energy.consult("Wie hoch ist die Entladetiefe?").entries[0].chunk.passage.content
    assert german.startswith("**Entladetiefe (DOD)**")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is MAPE?", [MAPE]),
        ("define mape", [MAPE]),
        ("MAPE?", [MAPE]),
        ("Hi, can you tell me what “MAPE” means, please?", [MAPE]),
        ("what's the meaning of the term MAPE", [MAPE]),
        ("what does SOC stand for", [SOC]),
        ("What is the state-of-charge?", [SOC]),
        ("What is soc_pct?", [SOC]),
        ("What are inverters?", ["inverter"]),
        ("What are SOC and DoD?", [SOC, DOD]),
        ("สถานะการประจุคืออะไร", [SOC]),
        ("SOC ย่อมาจากอะไรครับ", [SOC]),
        ("คำว่าอินเวอร์เตอร์หมายถึงอะไรคะ", ["inverter"]),
        ("What is IT?", ["IT"]),
        ("What is research and development?", ["R&D"]),
        ("What was the MAPE in March?", []),
        ("What is the MAPE target?", []),
        ("What are SOC and lunch?", []),
        ("สถานะการประจุเมื่อวานคืออะไร", []),
        ("What is it?", []),
        ("WHAT IS IT?", []),
        ("What does it mean?", []),
        ("No.", []),
        ("?", []),
    ],
)
def test_a_term_is_defined_only_when_its_meaning_is_all_that_is_asked(energy, question, expected):
    assert headings(energy.consult(question).defined) == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is the SOC low?", ("Is the State of Charge low?", "Is the สถานะการประจุ low?")),
        ("Is the state of charge low?", ("Is the SOC low?", "Is the สถานะการประจุ low?")),
        ("วัดสถานะการประจุอย่างไร", ("วัด State of Charge อย่างไร", "วัด SOC อย่างไร")),
        ("was the mape ok", ("was the Mean Absolute Percentage Error ok",)),
        ("Does IT do R&D?", ("Does Information Technology do Research and Development?",)),
        ("Is Mean Absolute Percentage Error (MAPE) fair?", ()),
        ("No, is it the rest of it's work?", ()),
        ("Is the socket safe?", ()),
    ],
)
def test_a_question_is_reworded_with_the_other_form(energy, question, expected):
    assert energy.consult(question).rewordings == expected


def test_names_that_differ_in_a_sign_are_different_terms(app):
    kb = store(app, "terms: {C: one, C++: two, 'C#': three, 1.10: four, 1.1: five, café: six}")
    for name in ("C", "C++", "C#", "1.10", "1.1"):
        assert headings(app.glossaries.consult(kb, f"What is {name}?").defined) == [name]
    assert headings(app.glossaries.consult(kb, "What is a cafe?").defined) == ["café"]


def test_words_that_only_happen_to_spell_a_name_are_not_it(app):
    kb = store(app, "acronyms: {API: Interface, HTTP: Protocol}\nterms: {onset: {data_column: date}}")
    for question in ("What is a PI?", "What is https?", "What is the date?"):
        matches = app.glossaries.consult(kb, question)
        assert (matches.defined, matches.rewordings) == ((), ())
    assert headings(app.glossaries.consult(kb, "What are APIs?").defined) == ["API"]


def test_a_word_scores_once_in_a_field_however_it_is_written(app):
    kb = store(app, "terms: {one: Batteries and a battery, two: (battery's), three: lithium-batteries.}")
    assert points(app.glossaries.consult(kb, "which battery?").entries) == {"one": 2, "two": 2, "three": 2}
