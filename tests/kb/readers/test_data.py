import pytest

from tests.kb.readers.helpers import read, refusal, texts

CSV = 'Homework,Topic,Due\n3,"Lists, trees",14 October\n4,Café,21 October\n'
ROWS = ["Homework: 3 | Topic: Lists, trees | Due: 14 October", "Homework: 4 | Topic: Café | Due: 21 October"]
TSV = "Homework\tTopic\tDue\n3\tLists, trees\t14 October\n4\tCafé\t21 October\n"


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        ("a.csv", CSV),
        ("A.CSV", CSV.replace("\n", "\r")),
        ("a.csv", CSV.replace("\n", "\r\n").encode("cp1252")),
        ("a.csv", CSV.encode("utf-8-sig")),
        ("a.csv", TSV.replace("\t", ";")),
        ("a.csv", "sep=;\n" + TSV.replace("\t", ";")),
        ("a.csv", "\n,,\n" + CSV.replace("\n4", "\n\n4") + ",,\n"),
        ("a.csv", CSV.replace("\n4", "\nHomework,Topic,Due\n4")),
        ("a.csv", f"```csv\n{CSV}```\n"),
        ("a.tsv", CSV),
        ("a.txt", TSV.encode("utf-16")),
        ("a.xls", TSV),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(filename, content):
    assert texts(filename, content) == ROWS


def test_title_rows_are_kept_apart_from_the_header():
    assert texts("a.csv", "Autumn plan\nExported:,Monday\n\n" + CSV) == [
        "Autumn plan",
        "Exported: Monday",
        *ROWS,
    ]


def test_a_second_table_has_its_own_header():
    assert texts("a.csv", CSV + "\nExam,Room\nFinal,12\n") == [*ROWS, "Exam: Final | Room: 12"]


def test_a_table_without_a_header_borrows_none():
    assert texts("a.csv", "3,Lists,20\n4,Trees,30\n") == ["3 | Lists | 20", "4 | Trees | 30"]


def test_a_stray_quotation_mark_spoils_only_its_own_row():
    assert texts("a.csv", 'Item,Size\nNail,"2 inch\nBolt,3 cm\n') == [
        "Item: Nail | Size: 2 inch",
        "Item: Bolt | Size: 3 cm",
    ]


def test_json_records_say_whose_they_are_and_keep_numbers_as_typed():
    source = '{"courses": [{"name": "CS1", "version": 1.10, "open": true, "staff": [{"role": "TA"}]}]}'
    assert texts("a.json", source) == [
        "courses | name: CS1 | version: 1.10 | open: true",
        "courses > CS1 > staff | role: TA",
    ]


def test_json_lines_are_a_row_each():
    assert texts("a.jsonl", '{"q": "Why?"}\n{"q": "How?"}\n') == ["q: Why?", "q: How?"]


def test_yaml_keeps_scalars_as_typed_and_its_comments():
    source = (
        "base: &base {no: on}\nsite:\n  <<: *base\n  # Never lower this.\n  version: 1.10\n  tags: [a, b]\n"
    )
    assert texts("a.yaml", source) == [
        "base | no: on",
        "site | no: on | version: 1.10 | tags: a, b",
        "Never lower this. version: 1.10",
    ]


def test_malformed_data_names_the_line():
    assert "line 2" in refusal("a.json", '{"a": 1,\n "b" 2}')
    assert "line 2" in refusal("a.yaml", "a: 1\nb: c: d\n")


@pytest.mark.parametrize("filename", ["a.json", "a.yaml"])
@pytest.mark.parametrize("depth", [150, 100_000])
def test_deep_nesting_is_refused(filename, depth):
    assert "nested" in refusal(filename, "[" * depth + "1" + "]" * depth)


def test_aliases_that_multiply_or_loop_are_refused():
    levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(9)]
    assert "aliases" in refusal("a.yaml", "\n".join(["a0: &a0 x", *levels]))
    assert "aliases" in refusal("a.yaml", "a: &a [*a]")


def test_source_code_is_divided_between_definitions():
    first = "def first():\n" + "    step()\n\n" * 30 + "    return 1"
    blocks = read("a.py", f"{first}\n\n\ndef second():\n    pass\n").blocks
    assert [(block.kind, block.text) for block in blocks] == [
        ("code", first),
        ("code", "def second():\n    pass"),
    ]


def test_a_sheet_of_labels_and_values_has_no_header():
    assert texts("a.csv", "Wifi,tulip-garden\nDoor,open sesame") == [
        "Wifi: tulip-garden",
        "Door: open sesame",
    ]
    assert texts("a.csv", "Tutor,Ann@example.com\nRoom,Hall") == ["Tutor: Ann@example.com", "Room: Hall"]
    assert texts("a.csv", "ID,name\n7,Ann") == ["ID: 7 | name: Ann"]
