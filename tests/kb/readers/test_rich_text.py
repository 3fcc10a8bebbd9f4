import pytest

from tests.kb.readers.helpers import outline, read, refusal, texts

FONTS = (
    r"{\fonttbl{\f0\fcharset0{\*\panose 0202}Times;}{\f1\fcharset204 Times Cyr;}"
    r"{\f2\fcharset2 Wingdings;}{\f3\fcharset128 Mincho;}}"
)


def rtf(body):
    return r"{\rtf1\ansi\ansicpg1252\deff0" + FONTS + body + "}"


def test_text_is_decoded_by_its_font_and_only_the_body_is_read():
    body = (
        r"{\info{\title Draft}}{\header Page\par}{\*\generator X;}{\pict\bin3 }{\}"
        "\r\n"
        r"\'8040 \{net\} {\f1 \'e4\'e0} {\f3 \'93\'fa\'96\'7b} \u3585\'3f{\uc0\u3586}\u-10179?\u-8704?!\par"
    )
    assert texts("a.doc", rtf(body)) == ["€40 {net} да 日本 กข😀!"]


def test_struck_hidden_and_deleted_text_is_left_out_and_counted():
    body = (
        r"At \strike 7:30 \strike0 9:15{\striked1  sharp}.\par Air is {\v nitrogen }what?\par "
        r"{\deleted Free\par}It costs {\revised $8}{\*\annotation Too much?}\par"
    )
    reading = read("a.rtf", rtf(body))
    assert [block.text for block in reading.blocks] == ["At 9:15.", "Air is what?", "It costs $8"]
    assert reading.warnings == (
        "Left out: 2 struck-out passages, 1 hidden passage, 1 tracked deletion, 1 comment.",
    )


def test_scripts_notes_links_tick_boxes_and_equations():
    def box(state):
        return r"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1" + state + r"}}}{\fldrslt}}"

    body = (
        r"10{\super -6} H\sub 2\nosupersub O "
        r"$45{\super\chftn{\footnote\pard\plain{\super\chftn} With tax.}}\par "
        r'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt Map}}\par '
        + box(r"\ffres1\ffdefres0")
        + "Tea"
        + box(r"\ffres25\ffdefres0")
        + r"Jam {\f2 \'fe} Paid\par "
        r"{\mmath{\*\moMath{\mf{\mfPr{\mctrlPr}}{\mnum{\mr a+b}}{\mden{\msSup{\me{\mr c}}{\msup{\mr 2}}}}}}"
        r"{\mmathPict{\pict 00}}}\par"
    )
    assert texts("a.rtf", rtf(body)) == [
        *("10⁻⁶ H₂O $45[1]", "[1] With tax.", "Map (https://example.org)"),
        *("☑ Tea ☐ Jam ☑ Paid", "(a+b)/c²"),
    ]


def test_numbers_are_taken_as_saved_and_otherwise_counted():
    body = (
        r"{\stylesheet{\s1 heading 1;}}{\*\listtable{\list"
        r"{\listlevel\levelnfc1\levelstartat3{\leveltext\'02\'00.;}}"
        r"{\listlevel\levelnfc23{\leveltext\'01\u-3842 ?;}\f2}\listid5}}"
        r"{\*\listoverridetable{\listoverride\listid5\ls1}}"
        r"{\listtext Article 2\tab}\pard\s1 Dues\par\pard\ls1 Pay\par\ilvl1 Done\par\pard\ls1 Vote\par"
    )
    assert outline("a.rtf", rtf(body)) == [(2, "Article 2 Dues")]
    assert texts("a.rtf", rtf(body))[1:] == ["III. Pay", "☑ Done", "IV. Vote"]


def test_cells_are_matched_to_their_columns_by_their_edges():
    body = (
        r"\trowd\trhdr\clvmgf\cellx1000\cellx3000\pard\intbl Route\cell Fare\cell\row"
        r"\trowd\trhdr\clvmrg\cellx1000\cellx2000\cellx3010\cell Adult\cell Child\cell\row "
        r"Island\cell $12\cell $6\cell{\trowd\cellx1000\cellx2000\cellx3000\row}\pard Book ahead."
    )
    assert texts("a.rtf", rtf(body)) == ["Route: Island | Fare Adult: $12 | Fare Child: $6", "Book ahead."]


@pytest.mark.parametrize(
    ("content", "cause"), [(rtf("Cut {short")[:-1], "corrupt"), (rtf("{" * 5000 + "}" * 5000), "nested")]
)
def test_a_damaged_file_is_refused(content, cause):
    assert cause in refusal("a.rtf", content)
