"""What a PDF's reader sees is what is read."""

import pytest

from tests.kb.readers.handmade_pdf import handmade_pdf, marked_up_pdf, shown
from tests.kb.readers.helpers import read, refusal, texts
from tests.samples import draw_pdf


def seen(pdf):
    reading = read("a.pdf", pdf)
    return " ".join(block.text for block in reading.blocks), *reading.warnings


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("It costs $80<super>2</super> a year.", "It costs $80² a year."),
        ("Below 10<super>-9</super>, in 2<super>n</super> steps.", "Below 10⁻⁹, in 2ⁿ steps."),
        ("Add H<sub>2</sub>SO<sub>4</sub> on the 3<super>rd</super>.", "Add H₂SO₄ on the 3rd."),
        ("<super>4</super>20 seats are kept.", "⁴20 seats are kept."),
        ("5<super>12</super>", "5¹²"),
        ("Room 1<font size=7>2</font> is <font size=16>B</font>IG.", "Room 12 is BIG."),
    ],
)
def test_raised_and_lowered_type_keeps_its_meaning(markup, text):
    assert seen(marked_up_pdf(markup)) == (text,)


def test_struck_words_go_and_underlined_ones_stay():
    pdf = marked_up_pdf(
        "Meet at <strike>half past nine</strike> ten in <u>room 4</u> for $<strike>8</strike>9."
    )
    assert seen(pdf) == ("Meet at ten in room 4 for $9.", "Left out: 2 struck-out passages.")


@pytest.mark.parametrize(
    ("subtype", "expected"),
    [
        ("StrikeOut", ("Due Friday.", "Left out: 1 struck-out passage.")),
        ("Underline", ("Due Monday Friday.",)),
        ("Highlight", ("Due Monday Friday.",)),
    ],
)
def test_a_reviewers_strike_counts(subtype, expected):
    mark = f"<</Subtype/{subtype}/C[1 1 0]/Rect[96 696 141 711]/QuadPoints[96 711 141 711 96 696 141 696]>>"
    assert seen(handmade_pdf(shown("Due Monday Friday."), annotations=mark)) == expected


@pytest.mark.parametrize("lines", ["20 704 m 500 704 l S", "70 660 50 44 re S"])
def test_a_charts_line_or_a_border_through_a_word_strikes_nothing(lines):
    assert seen(handmade_pdf(shown("Average") + lines)) == ("Average",)


SECRET = shown("secret", y=500)
BOX = "70 495 60 18 re f "


@pytest.mark.parametrize(
    "hidden",
    [
        "3 Tr " + SECRET,
        "1 g " + SECRET,
        SECRET + BOX,
        BOX + SECRET,
        SECRET + "1 g " + BOX,
        SECRET + "70 500.5 60 6 re f",
        SECRET + "16 w 70 504 m 130 504 l S",
        "0 0 1 rg " + BOX + SECRET,
        "0 0 10 10 re W n " + SECRET,
        shown("secret", x=700),
        f"/OC /Off BDC {SECRET} EMC",
        "/Note Do",
        "0.05 0 0 0.05 72 400 cm " + shown("secret and more"),
    ],
)
def test_text_that_does_not_show_is_left_out(hidden):
    assert seen(handmade_pdf(shown("Plain.") + hidden)) == ("Plain.", "Left out: 1 hidden passage.")


@pytest.mark.parametrize(
    "content",
    [
        BOX + "1 g " + SECRET,
        "1 1 0 rg " + BOX + "0 g " + SECRET,
        "0.85 g " + SECRET,
        "1 g " + SECRET + "0 g " + SECRET,
        f"/OC /On BDC {SECRET} EMC",
    ],
)
def test_text_that_only_might_be_hidden_is_read(content):
    assert seen(handmade_pdf(content)) == ("secret",)


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_box_takes_only_the_words_under_it(rotation):
    def draw(canvas):
        canvas.setPageRotation(rotation)
        canvas.drawString(72, 400, "Ann earns 91,000 a year.")
        canvas.rect(123, 397, 36, 13, fill=1, stroke=0)

    assert seen(draw_pdf(draw)) == ("Ann earns a year.", "Left out: 1 hidden passage.")


@pytest.mark.parametrize(
    "content",
    [
        f"{shown('Fee: 40')} 1 g 70 695 60 18 re f 0 g {shown('Fee: 55', x=72.5)}",
        f"/OC /Off BDC {shown('Fee: 40')} EMC /OC /On BDC {shown('Fee: 55')} EMC",
    ],
)
def test_of_two_texts_in_one_place_the_one_that_shows_is_read(content):
    assert seen(handmade_pdf(content))[0] == "Fee: 55"


def test_a_black_annotation_hides_too_and_a_file_with_nothing_else_says_so():
    box = "<</Subtype/Square/IC[0 0 0]/Rect[68 494 130 514]>>"
    assert "1 hidden passage" in refusal("a.pdf", handmade_pdf(SECRET, annotations=box))


def test_the_boxes_of_a_form_keep_their_state():
    def form(canvas):
        for y, label, is_ticked in ((700, "Parking", True), (680, "Lunch", False)):
            canvas.acroForm.checkbox(name=label, x=72, y=y - 2, size=12, checked=is_ticked)
            canvas.drawString(88, y, label)
        for x, label in ((72, "Yes"), (112, "No")):
            canvas.acroForm.radio(name="r", value=label, selected=label == "No", x=x, y=598, size=12)
            canvas.drawString(x + 15, 600, label)

    assert texts("a.pdf", draw_pdf(form)) == ["☑ Parking", "☐ Lunch", "☐ Yes ☑ No"]


def test_drawn_boxes_keep_their_state_and_a_charts_key_is_none():
    content = (
        "72 699 10 10 re S 74 704 m 77 701 l 81 708 l S 72 679 10 10 re S 1 0 0 rg 72 599 10 10 re f 0 g "
    )
    content += shown("Parking", 88) + shown("Lunch", 88, 680) + shown("Sales", 88, 600)
    assert texts("a.pdf", handmade_pdf(content)) == ["☑ Parking", "☐ Lunch", "Sales"]


@pytest.mark.parametrize("letters", [None, {"\xfe": "\uf0fe", "\xa8": "\uf0a8"}])
def test_boxes_in_a_symbol_font_keep_their_state(letters):
    content = (
        shown("\xfe") + shown("Parking", 88, font="H") + shown("\xa8", y=686) + shown("Lunch", 88, 686, "H")
    )
    pdf = handmade_pdf(content, letters=letters, font="Wingdings")
    assert texts("a.pdf", pdf) == ["☑ Parking", "☐ Lunch"]


@pytest.mark.parametrize(
    ("from_the_left", "text"),
    [
        ([*".(3 ", *"המוק", *") Main Hall ", *"רדחב", *" 10:30-", "ב"], "ב-10:30 בחדר Main Hall (קומה 3)."),
        ([*"Python ", "ب", "لا", "ط", "ل", "ل", *" 45.50 ", "ن", "لآ", "ا"], "الآن 45.50 للطلاب Python"),
        ([*"Say ", *"םלוע", " ", *"םולש", *" to all 12 guests."], "Say שלום עולם to all 12 guests."),
    ],
)
def test_right_to_left_text_is_read_in_its_own_order(from_the_left, text):
    spare = iter("bcdfkmpqvwxzABCDEF")
    codes = {shape: shape if shape.isascii() else next(spare) for shape in dict.fromkeys(from_the_left)}
    letters = {code: shape for shape, code in codes.items()}
    assert seen(handmade_pdf(shown("".join(map(codes.get, from_the_left))), letters=letters)) == (text,)


def test_a_sticky_note_is_reported():
    note = "<</Subtype/Text/Contents(Is it Friday?)/Rect[400 600 420 620]>>"
    assert seen(handmade_pdf(shown("Due Monday."), annotations=note)) == (
        "Due Monday.",
        "Left out: 1 comment.",
    )
