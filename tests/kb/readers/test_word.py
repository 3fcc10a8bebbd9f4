import pytest
from docx import Document

from kb.readers.office.numerals import numeral
from tests.kb.readers.helpers import outline, read, texts
from tests.kb.readers.office_files import (
    cell,
    definition,
    docx,
    field,
    in_list,
    instance,
    item,
    level,
    math,
    para,
    row,
    run,
    said,
    style,
    table,
    tags,
)
from tests.samples import saved

CHANGE = 'w:id="1" w:author="Ann" w:date="2026-01-05T10:00:00Z"'
CLAUSES = definition(
    1, level(0, "decimal", "%1."), level(1, "decimal", "%1.%2"), level(2, "lowerLetter", "(%3)")
) + instance(1, of=1)


def test_a_word_file_keeps_headings_lists_and_tables_whatever_its_name():
    document = Document()
    document.add_heading("Handbook", 0)
    document.add_heading("Work", 1)
    document.add_paragraph("Start early", "List Bullet")
    document.add_paragraph("Check twice", "List Number")
    cells = [cell for row in document.add_table(2, 3).rows for cell in row.cells]
    for place, text in zip(cells, ["Homework", "Topic", "Due", "3", "Recursion", "14 October"], strict=True):
        place.text = text
    assert outline("a.docx", saved(document)) == [(1, "Handbook"), (2, "Work")]
    assert texts("a.pdf", saved(document))[2:] == [
        "- Start early",
        "1. Check twice",
        "Homework: 3 | Topic: Recursion | Due: 14 October",
    ]


def test_bold_lines_are_the_headings_of_a_word_file_without_styles():
    assert outline("a.docx", docx(para(run("Late work", b=1)), para("It loses marks."))) == [(2, "Late work")]


def withdrawn_text():
    return docx(
        para(
            "We leave at", run(" 7:", strike=1), run("30 ", strike=1), "9:15", run(" sharp", dstrike=1), "."
        ),
        para("Air is mostly", run(" nitrogen", vanish=1), run(" (78%)", rStyle="Key"), " what?"),
        para("The old rule.", pStyle="Repealed"),
        para(run("The kept rule.", strike=0), pStyle="Repealed"),
        para(
            "It costs ",
            f"<w:del {CHANGE}><w:r><w:delText>$5</w:delText></w:r></w:del>",
            f"<w:ins {CHANGE}>{run('$8')}</w:ins>",
        ),
        styles=style("Key", "<w:rPr><w:vanish/></w:rPr>", "character")
        + style("Struck", "<w:rPr><w:strike/></w:rPr>")
        + style("Repealed", tags(basedOn="Struck")),
    )


def test_struck_hidden_and_deleted_text_is_left_out_and_counted():
    reading = read("a.docx", withdrawn_text())
    assert [block.text for block in reading.blocks] == [
        "We leave at 9:15.",
        "Air is mostly what?",
        "The kept rule.",
        "It costs $8",
    ]
    assert reading.warnings == ("Left out: 3 struck-out passages, 1 hidden passage, 1 tracked deletion.",)


def test_a_struck_item_keeps_its_number_and_a_moved_one_gives_it_up():
    moved = para(
        f"<w:moveFrom {CHANGE}>{run('Rinse')}</w:moveFrom>",
        settings=f"{in_list(1)}<w:rPr><w:moveFrom {CHANGE}/></w:rPr>",
    )
    body = (
        item("Wash"),
        moved,
        item(run("Wax", strike=1)),
        item(f"<w:moveTo {CHANGE}>{run('Rinse')}</w:moveTo>"),
    )
    assert texts("a.docx", docx(*body, numbering=CLAUSES)) == ["1. Wash", "3. Rinse"]


def test_a_text_box_is_read_once_and_not_at_all_when_hidden():
    def box(text, look=""):
        shape = (
            f'<w:pict><v:shape style="{look}"><w:txbxContent>{para(text)}</w:txbxContent></v:shape></w:pict>'
        )
        twice = f"<mc:Choice>{shape}</mc:Choice><mc:Fallback>{shape}</mc:Fallback>"
        return f"<w:r><mc:AlternateContent>{twice}</mc:AlternateContent></w:r>"

    reading = read("a.docx", docx(para("See", box("Room 4"), " aside.", box("Room 9", "visibility:hidden"))))
    assert [block.text for block in reading.blocks] == ["See aside.", "Room 4"]
    assert reading.warnings == ("Left out: 1 hidden shape.",)


def tick_boxes():
    def control(state, glyph):
        box = f'<w14:checkbox><w14:checked w14:val="{state}"/></w14:checkbox>'
        return f"<w:sdt><w:sdtPr>{box}</w:sdtPr><w:sdtContent>{run(glyph)}</w:sdtContent></w:sdt>"

    def form_box(**state):
        return field("FORMCHECKBOX", form=f"<w:checkBox><w:sizeAuto/>{tags(**state)}</w:checkBox>")

    wingdings = '<w:rPr><w:rFonts w:ascii="Wingdings" w:hAnsi="Wingdings"/></w:rPr>'
    return docx(
        para(control(1, "☒"), " Pens", " ", control(0, "☐"), " Phones"),
        para(
            form_box(default=0, checked=1),
            "Tea",
            form_box(default=1, checked=0),
            "Milk",
            form_box(default=1),
            "Jam",
        ),
        para(
            '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>',
            " Paid ",
            f"<w:r>{wingdings}<w:t>\uf0a8</w:t></w:r>",
            " Sent",
        ),
        item("Booked", 1),
        item("Packed", 2),
        numbering=definition(1, level(0, "bullet", "\uf0fe", wingdings))
        + definition(2, level(0, "bullet", "☐"))
        + instance(1, of=1)
        + instance(2, of=2),
    )


def test_tick_boxes_of_every_sort_keep_their_state():
    assert texts("a.docx", tick_boxes()) == [
        "☑ Pens ☐ Phones",
        "☑ Tea ☐ Milk ☑ Jam",
        "☑ Paid ☐ Sent",
        "☑ Booked",
        "☐ Packed",
    ]


@pytest.mark.parametrize(("typed", "shown"), [("☒ Tea ☐ Jam", "☑ Tea ☐ Jam"), ("☑ Tea ☒ Jam", "☑ Tea ☒ Jam")])
def test_a_cross_is_a_tick_unless_it_is_the_opposite_of_one(typed, shown):
    assert texts("a.docx", docx(para(typed))) == [shown]


def test_fields_read_as_what_they_show():
    rooms = f"<w:ddList>{tags(result=1)}{tags(listEntry='Hall')}{tags(listEntry='Lab')}</w:ddList>"
    body = para(field("FORMDROPDOWN", form=rooms), ": ", field('HYPERLINK "https://example.org/map"', "map"))
    assert texts("a.docx", docx(body)) == ["Lab: map (https://example.org/map)"]


def test_a_field_that_is_never_closed_costs_only_its_own_paragraph():
    opened = '<w:r><w:fldChar w:fldCharType="begin"/></w:r>'
    assert texts("a.docx", docx(para("Page", opened), para("The rest."))) == ["Page", "The rest."]


def scripts_and_notes():
    up = {"vertAlign": "superscript"}
    mark = f'<w:r><w:rPr>{tags(**up)}</w:rPr><w:footnoteReference w:id="7"/></w:r>'
    return docx(
        para(
            "10",
            run("-", **up),
            run("6", **up),
            " g of H",
            run("2", vertAlign="subscript"),
            "O, 2",
            run("n", rStyle="Up"),
        ),
        para("It costs $45", mark, " from the 1", run("st", **up), "."),
        para("Later."),
        styles=style("Up", f"<w:rPr>{tags(**up)}</w:rPr>", "character"),
        footnotes=f'<w:footnote w:id="7">{para("<w:r><w:footnoteRef/></w:r>", " With tax.")}</w:footnote>',
    )


def test_scripts_keep_their_meaning_and_a_note_follows_its_paragraph():
    assert texts("a.docx", scripts_and_notes()) == [
        "10⁻⁶ g of H₂O, 2ⁿ",
        "It costs $45[1] from the 1st.",
        "[1] With tax.",
        "Later.",
    ]


def resumed_lists():
    restart = f'<w:lvlOverride w:ilvl="0">{tags(startOverride=7)}</w:lvlOverride>'
    return docx(
        *(item("Rent"), item("Monthly", 1, 1), item("Cash", 1, 2), item("Card", 1, 2), para("A note.")),
        *(item("In advance", 1, 1), item("Pets"), item("Cats", 1, 1), item("Keys", 2)),
        *(item("Fines", 3), item("Appeals", 3)),
        numbering=CLAUSES + instance(2, of=1) + instance(3, of=1, overrides=restart),
    )


def test_lists_resume_and_restart_as_in_word():
    assert texts("a.docx", resumed_lists()) == [
        *("1. Rent", "1.1 Monthly", "(a) Cash", "(b) Card", "A note."),
        *("1.2 In advance", "2. Pets", "2.1 Cats", "3. Keys", "7. Fines", "8. Appeals"),
    ]


def articles():
    return docx(
        *(
            para("Name", pStyle="heading1"),
            para("Members", pStyle="heading1"),
            para("Dues", pStyle="heading2"),
        ),
        para("They are yearly."),
        para("Annex", pStyle="heading1", settings=in_list(0)),
        styles=style("heading 1", f"<w:pPr><w:numPr>{tags(numId=1)}</w:numPr>{tags(outlineLvl=0)}</w:pPr>")
        + style("heading 2", f"<w:pPr>{in_list(1, 1)}{tags(outlineLvl=1)}</w:pPr>"),
        numbering=definition(
            1,
            level(0, "upperRoman", "Article %1", tags(pStyle="heading1")),
            level(1, "decimalZero", "Section %1.%2", tags(pStyle="heading2", isLgl=1)),
        )
        + instance(1, of=1),
    )


def test_headings_are_numbered_through_their_styles():
    assert outline("a.docx", articles()) == [
        (2, "Article I Name"),
        (2, "Article II Members"),
        (3, "Section 2.01 Dues"),
        (2, "Annex"),
    ]


def test_a_list_style_an_overridden_level_and_a_level_that_never_restarts():
    roman = f'<w:lvlOverride w:ilvl="0">{level(0, "lowerRoman", "%1)")}</w:lvlOverride>'
    data = docx(
        *(item("Part", 2), item("Rule", 2, 1), item("Part", 3), item("Rule", 3, 1)),
        styles=style("Rules", f"<w:pPr>{in_list(1)}</w:pPr>", "numbering"),
        numbering=definition(
            1, level(0, "upperLetter", "%1."), level(1, "decimal", "R%2", tags(lvlRestart=0))
        )
        + definition(2, tags(numStyleLink="Rules"))
        + instance(1, of=1)
        + instance(2, of=2)
        + instance(3, of=1, overrides=roman),
    )
    assert texts("a.docx", data) == ["A. Part", "R1 Rule", "ii) Part", "R2 Rule"]


@pytest.mark.parametrize(
    ("number", "name", "written"),
    [
        (28, "lowerLetter", "bb"),
        (12, "ordinal", "12th"),
        (22, "ordinalText", "Twenty-second"),
        (3, "thaiLetters", "ค"),
        (12, "chineseCounting", "十二"),
    ],
)
def test_numerals(number, name, written):
    assert numeral(number, name) == written


def equations():
    square_root = math("rad", deg="", e=math("sSup", e="b", sup="2") + said("-4ac"))
    quadratic = said("x=") + math("f", num=said("-b±") + square_root, den="2a")
    total = math("nary", naryPr='<m:chr m:val="∑"/>', sub="i=1", sup="n", e=math("sSub", e="x", sub="i"))
    mixed = said("1") + math("f", num="1", den="2")
    return docx(*(para("So ", f"<m:oMath>{each}</m:oMath>", ".") for each in (quadratic, total, mixed)))


def test_equations_are_readable_text():
    reading = read("a.docx", equations())
    assert [block.text for block in reading.blocks] == [
        "So x= (-b±√(b²-4ac))/(2a).",
        "So ∑_(i=1)ⁿ x_i.",
        "So 1 1/2.",
    ]
    assert reading.warnings == ()


def fares():
    return docx(
        table(
            3,
            row(cell("Route", vMerge="restart"), cell("Fare", gridSpan=2), tblHeader=1),
            row(cell("", vMerge="continue"), "Adult", "Child", tblHeader=1),
            row(*(run(text, strike=1) for text in ("Reef", "$30", "$15"))),
            row("Island", "$12", "$6"),
            row("Harbour", run("$4", vanish=1), "$2"),
        ),
        para("Book ahead."),
    )


def test_each_value_in_a_table_is_under_its_own_labels():
    assert texts("a.docx", fares()) == [
        "Route: Island | Fare Adult: $12 | Fare Child: $6",
        "Route: Harbour | Fare Child: $2",
        "Book ahead.",
    ]


def test_bold_labels_down_the_side_are_not_a_header_row():
    rows = (row(run("Tutor", b=1), "Dr Lee"), row(run("Room", b=1), "B12"))
    assert texts("a.docx", docx(table(2, *rows))) == ["Tutor: Dr Lee", "Room: B12"]


@pytest.mark.parametrize(
    ("fills", "first"),
    [(("224488", "DDEEFF", "auto"), "Role: Chair | Name: Ann"), (("DDEEFF", "auto", "DDEEFF"), "Role: Name")],
)
def test_a_first_row_in_a_colour_of_its_own_is_a_header_but_a_stripe_is_not(fills, first):
    lines = zip(fills, [("Role", "Name"), ("Chair", "Ann"), ("Clerk", "Bo")], strict=True)
    rows = (row(*cells).replace("<w:tcPr>", f'<w:tcPr><w:shd w:fill="{fill}"/>') for fill, cells in lines)
    assert texts("a.docx", docx(table(2, *rows)))[0] == first


def test_a_row_that_starts_further_in_keeps_its_columns():
    rows = (
        row("Day", "Opens", "Closes", tblHeader=1),
        row("Monday", "9", "17"),
        row("18", "21", gridBefore=1),
    )
    assert texts("a.docx", docx(table(3, *rows)))[1] == "Opens: 18 | Closes: 21"
