from datetime import UTC, datetime
from uuid import uuid4

import pytest

from core.calendar.schedules import dated_lines
from core.passages import Chunk
from kb.chunking import chunk_reading
from kb.readers import read_document

UPLOADED = datetime(2026, 12, 29, tzinfo=UTC)


def read(markdown, written_on=None):
    passages = chunk_reading(read_document("a.md", markdown.encode()), "a.md")
    told, untold = dated_lines(
        [Chunk(uuid4(), "a.md", None, each, written_on=written_on, uploaded_at=UPLOADED) for each in passages]
    )
    return [f"{line.first} {line.name}{'!' * line.is_deadline}" for line in told] + [
        f"? {line.name}" for line in untold
    ]


def table(*rows):
    return "\n".join(["", rows[0], "|".join(["---"] * (rows[0].count("|") + 1)), *rows[1:], ""])


@pytest.mark.parametrize(
    ("title", "written_on", "dates", "expected"),
    [
        ("Biology", None, ["14 October"], ["?"]),
        ("MATH 2030", None, ["14 October"], ["?"]),
        ("Biology, Fall 2026", None, ["Dec 14", "Jan 11"], ["2026-12-14", "2027-01-11"]),
        ("Biology 2026/27", None, ["14 Oct", "3 May"], ["2026-10-14", "2027-05-03"]),
        ("Biology (2020W1)", None, ["Tue Sep 15"], ["2020-09-15"]),
        ("Biology, Fall 2025", None, ["Tue Sep 15"], ["?"]),
        ("Biology", "2026-12-20", ["5 January"], ["2027-01-05"]),
        ("Biology", None, ["Fri 8 Jan", "15 Jan"], ["2027-01-08", "2027-01-15"]),
        ("Biology", None, ["Mon 8 Jan"], ["?"]),
        ("Biology", None, ["18 Dec 2026", "8 Jan"], ["2026-12-18", "2027-01-08"]),
        ("Biology", None, ["3/4/2027"], ["?"]),
        ("Biology", None, ["3/4/2027", "13/4/2027"], ["2027-04-03", "2027-04-13"]),
        ("Biology, Spring 2027", None, ["3/4", "3/18"], ["2027-03-04", "2027-03-18"]),
        ("Biologie", None, ["14. Oktober 2027", "21.10.2027"], ["2027-10-14", "2027-10-21"]),
    ],
)
def test_a_year_is_told_by_the_document_or_not_at_all(title, written_on, dates, expected):
    rows = table("Task | Due", *(f"Essay | {day}" for day in dates))
    assert [line.split()[0] for line in read(f"# {title}\n{rows}", written_on)] == expected


def test_rows_items_and_statements_are_named_and_deadlines_told_from_the_rest():
    text = (
        "# Biology, Spring 2027\n## Schedule\n"
        + table("Week | Date | Topic | Due", "1 | Jan 12 | Cells | -", "2 | Jan 19 | Midterm review | HW 1")
        + "## Work\n"
        + table("Homework | Topic | Released | Due", "3 | Recursion | 1 March | 14 March")
        + "\n- Feb 2: Quiz 1\n- Museum visit – 9 February\n- 1/2 cup of agar\n- Updated: 3 January\n\n"
        "The essay is due by 5 pm on Friday, Feb. 12. It is long.\n\nThe poster was due on 1 February.\n\n"
        "Darwin was born on 12 February 1809.\n\n"
        "- Exam 1 covers cells, membranes and enzymes (1/12-2/19) due before class 2/22\n"
        "- Mar 3: Submit your lab book\n"
    )
    assert read(text) == [
        "2027-01-12 Cells",
        "2027-01-19 Midterm review",
        "2027-01-19 HW 1 due!",
        "2027-03-01 Homework 3: Recursion (Released)",
        "2027-03-14 Homework 3: Recursion!",
        "2027-02-02 Quiz 1!",
        "2027-02-09 Museum visit",
        "2027-02-12 Essay!",
        "2027-02-22 Exam 1!",
        "2027-03-03 Submit your lab book!",
    ]


def test_a_sheets_row_is_named_by_its_title_and_not_by_its_points_or_its_date_in_words():
    rows = table("Assignment | Due | Points", "Essay | 2027-01-05 (5 January) | 10")
    assert read(f"# Work\n{rows}") == ["2027-01-05 Essay!"]


def test_an_old_announcements_weekday_does_not_make_it_this_years():
    assert read("# Announcements\n\n- The midterm will be on Thu Oct 22 in class") == ["? Midterm"]
