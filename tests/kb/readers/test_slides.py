import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.util import Inches

from kb.chunking import chunk_reading
from tests.kb.readers.helpers import read, texts
from tests.kb.readers.office_files import NAMESPACES, OFFICE, math, one_slide, said, text_box
from tests.samples import saved

CARDS = {
    "Basic": "Five seats and help by e-mail.",
    "Team": "Twenty seats and help by phone.",
    "School": "Any number of seats and a visit.",
    "Trial": "One seat for thirty days only.",
}


def body(deck):
    return texts("a.pptx", saved(deck))[1:]


def with_paragraphs(*paragraphs):
    deck, slide = one_slide(layout=1)
    frame = slide.placeholders[1].text_frame._txBody
    frame.extend(parse_xml(f"<a:p {NAMESPACES}>{inside}</a:p>") for inside in paragraphs)
    return deck


def words(text, look=""):
    return f"<a:r><a:rPr {look}/><a:t>{text}</a:t></a:r>"


def test_a_slide_is_a_page_with_its_notes_tables_and_charts():
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Algorithms"
    second = deck.slides.add_slide(deck.slide_layouts[1])
    second.shapes.title.text = "Trees"
    second.placeholders[1].text = "Roots\nLeaves"
    second.notes_slide.notes_text_frame.text = "Mention the quiz."
    third = deck.slides.add_slide(deck.slide_layouts[6])
    third.shapes.add_group_shape().shapes.add_textbox(0, 900, 100, 100).text = "Lowest"
    cells = third.shapes.add_table(2, 3, 0, 0, 900, 200).table.iter_cells()
    for cell, text in zip(cells, ["Homework", "Topic", "Due", "3", "Recursion", "14 October"], strict=True):
        cell.text = text
    marks = CategoryChartData()
    marks.categories = ["Quiz"]
    marks.add_series("Mean", [7.5])
    third.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 400, 100, 100, marks)
    hidden = deck.slides.add_slide(deck.slide_layouts[1])
    hidden.shapes.title.text = "Answers"
    hidden.element.set("show", "0")

    reading = read("a.pptx", saved(deck))

    row = "Homework: 3 | Topic: Recursion | Due: 14 October"
    assert [(block.page, block.text) for block in reading.blocks] == [
        (1, "Algorithms"),
        *((2, text) for text in ("Trees", "- Roots", "- Leaves", "Mention the quiz.")),
        *((3, text) for text in ("Slide 3", row, "Quiz | Mean: 7.5", "Lowest")),
    ]
    assert reading.warnings == ("Hidden slides were left out (4); unhide them to include them.",)


def comparison():
    deck, slide = one_slide("Pool", layout=4)
    for index, text in enumerate(["Allowed", "Goggles\nFloats", "Banned", "Glass\nDogs"], start=1):
        slide.placeholders[index].text = text
    slide.notes_slide.notes_text_frame.text = "Ask the guard."
    return deck


def test_each_side_of_a_comparison_is_a_passage_and_the_notes_belong_to_neither():
    passages = chunk_reading(read("a.pptx", saved(comparison())), "a.pptx")
    assert [(passage.headings, passage.content) for passage in passages] == [
        (("Pool", "Allowed"), "- Goggles\n- Floats"),
        (("Pool", "Banned"), "- Glass\n- Dogs"),
        (("Pool",), "Ask the guard."),
    ]


def cards(made_of):
    deck, slide = one_slide()
    headings = slide.shapes.add_group_shape().shapes if made_of == "grouped headings" else None
    for index, (heading, text) in enumerate(CARDS.items()):
        across = 4 if made_of == "grouped headings" else 2
        left, top = 0.2 + index % across * 9.6 / across, 2 + index // across * 2 + index % 2 * 0.04
        shapes = slide.shapes.add_group_shape().shapes if made_of == "groups" else slide.shapes
        if made_of == "panels":
            shapes.add_shape(MSO_SHAPE.RECTANGLE, *map(Inches, (left - 0.1, top - 0.1, 2.5, 1.8)))
        if made_of == "single boxes":
            text_box(shapes, f"{heading}\n{text}", left, top, 2.3, 1.5, bold=True)
        else:
            text_box(shapes, text, left, top + 0.45, 2.3, 0.5 if made_of == "plain boxes" else 1)
            text_box(
                shapes if headings is None else headings,
                heading,
                left,
                top,
                2.3,
                bold=made_of != "plain boxes",
            )
    text_box(slide.shapes, "Prices include tax.", 0.2, 6.5, 9.6 if made_of == "groups" else 2)
    return deck


@pytest.mark.parametrize(
    "made_of", ["bold boxes", "plain boxes", "single boxes", "groups", "panels", "grouped headings"]
)
def test_each_card_keeps_its_heading(made_of):
    assert body(cards(made_of)) == [
        *(f"{name}: {text}" for name, text in CARDS.items()),
        "Prices include tax.",
    ]


@pytest.mark.parametrize("bold", [True, False])
def test_labels_down_the_side_are_read_across(bold):
    deck, slide = one_slide()
    for index, (name, text) in enumerate(CARDS.items()):
        text_box(slide.shapes, name, 1, 2 + index * 0.6, bold=bold)
        text_box(slide.shapes, text, 5, 2 + index * 0.6)
    assert body(deck) == [f"{name}: {text}" for name, text in CARDS.items()]


def test_numbered_cards_side_by_side_are_not_read_across():
    deck, slide = one_slide()
    for index, (name, text) in enumerate(CARDS.items()):
        left, top = index % 2 * 5, 2 + index // 2 * 2
        text_box(slide.shapes, str(index + 1), left, top, 0.5, size=30)
        text_box(slide.shapes, name, left + 0.7, top, 3.5, bold=True)
        text_box(slide.shapes, text, left + 0.7, top + 0.5, 3.5, 1)
    assert sorted(body(deck)) == [f"{n} {name}: {text}" for n, (name, text) in enumerate(CARDS.items(), 1)]


@pytest.mark.parametrize(("width", "top"), [(4.8, 2.5), (4, 1.9)], ids=["on each other", "on their text"])
def test_headings_that_overlap(width, top):
    deck, slide = one_slide()
    for left, name in ((0.5, "Basic"), (4.8, "Team")):
        text_box(slide.shapes, CARDS[name], left, top, width, 3)
        text_box(slide.shapes, name, left, 2, width, 0.9, bold=True)
    assert body(deck) == [f"{name}: {CARDS[name]}" for name in ("Basic", "Team")]


def test_short_headings_of_a_second_row_that_is_set_between_the_first():
    deck, slide = one_slide()
    for (name, text), place in zip(CARDS.items(), [(0, 2), (3.2, 2), (1.6, 4), (4.8, 4)], strict=True):
        text_box(slide.shapes, name, place[0] + 1, place[1], 0.8, bold=True)
        text_box(slide.shapes, text, place[0], place[1] + 0.5, 2.2 if place[1] == 2 else 3.1)
    assert body(deck) == [f"{name}: {text}" for name, text in CARDS.items()]


def test_the_outer_bullet_of_a_column_heads_the_inner_ones():
    deck, slide = one_slide(layout=3)
    for index, text in ((1, "Pros\nCheap"), (2, "Cons\nSmall")):
        slide.placeholders[index].text = text
        slide.placeholders[index].text_frame.paragraphs[1].level = 1
    assert body(deck) == ["Pros: Cheap", "Cons: Small"]


def test_a_square_bullet_with_no_ticked_one_near_it_is_only_a_bullet():
    square = '<a:pPr><a:buFont typeface="Wingdings"/><a:buChar char="q"/></a:pPr>'
    assert body(with_paragraphs(square + words("Pens are allowed"))) == ["- Pens are allowed"]


def test_text_boxes_laid_out_as_a_table_are_read_as_one():
    deck, slide = one_slide()
    for top, row in enumerate([("Plan", "Seats", "Price"), ("Basic", "5", "$9"), ("Team", "20", "$30")]):
        for left, text in enumerate(row):
            text_box(slide.shapes, text, 1 + 3 * left, 2 + top, bold=top == 0)
    assert body(deck) == ["Plan: Basic | Seats: 5 | Price: $9", "Plan: Team | Seats: 20 | Price: $30"]


def test_a_text_box_in_large_type_is_the_title_of_a_slide_that_has_none():
    deck, slide = one_slide("")
    text_box(slide.shapes, "It opens at nine.", 1, 3)
    text_box(slide.shapes, "Library", 1, 1, size=36)
    assert texts("a.pptx", saved(deck)) == ["Library", "It opens at nine."]


def test_smartart_is_read_as_its_tree():
    deck, slide = one_slide()
    parents = {"Oral": "Spring", "Spring": "top", "Autumn": "top", "Quiz": "Autumn", "Essay": "Autumn"}
    points = "".join(f'<pt modelId="{name}"><t><a:p>{words(name)}</a:p></t></pt>' for name in parents)
    links = "".join(
        f'<cxn srcId="{parent}" destId="{name}" srcOrd="{ord(name[0])}"/>' for name, parent in parents.items()
    )
    diagram = f"{OFFICE}/drawingml/2006/diagram"
    model = (
        f'<dataModel xmlns="{diagram}" {NAMESPACES}><ptLst><pt modelId="top" type="doc"/>{points}</ptLst>'
        f"<cxnLst>{links}</cxnLst></dataModel>"
    )
    part = Part(PackURI("/ppt/diagrams/data1.xml"), "application/xml", deck.part.package, model.encode())
    name = slide.part.relate_to(part, f"{OFFICE}/officeDocument/2006/relationships/diagramData")
    graphic = (
        f'<a:graphic><a:graphicData><relIds xmlns="{diagram}" r:dm="{name}"/></a:graphicData></a:graphic>'
    )
    slide.shapes._spTree.append(parse_xml(f"<p:graphicFrame {NAMESPACES}>{graphic}</p:graphicFrame>"))
    assert body(deck) == ["Autumn", "- Essay", "- Quiz", "Plans", "Spring: Oral"]


def unseen():
    deck = with_paragraphs(words("Room ") + words("4 ", 'strike="sngStrike"') + words("9"))
    shapes = deck.slides[0].shapes
    text_box(shapes, "The answer is B.", 1, 6).element.nvSpPr.cNvPr.set("hidden", "1")
    text_box(shapes, "Old price: $5", 10.5, 2)
    moved_out, moved_in = shapes.add_group_shape(), shapes.add_group_shape()
    text_box(moved_out.shapes, "A draft", 1, 1)
    text_box(moved_in.shapes, "Bring a pen.", 12, 12)
    moved_out.left, moved_in.left, moved_in.top = Inches(-4), Inches(1), Inches(7.2)
    return deck


def test_what_the_audience_does_not_see_is_left_out_and_counted():
    reading = read("a.pptx", saved(unseen()))
    assert [block.text for block in reading.blocks] == ["Plans", "- Room 9", "Bring a pen."]
    assert reading.warnings == ("Left out: 1 struck-out passage, 1 hidden shape, 2 off-slide shapes.",)


def marked():
    def numbered(text, scheme="arabicPeriod", depth=0, start=1):
        return f'<a:pPr lvl="{depth}"><a:buAutoNum type="{scheme}" startAt="{start}"/></a:pPr>{words(text)}'

    def boxed(text, glyph):
        return f'<a:pPr><a:buFont typeface="Wingdings"/><a:buChar char="{glyph}"/></a:pPr>{words(text)}'

    return with_paragraphs(
        *(numbered("Mix"), numbered("Dry", "alphaLcParenR", 1), numbered("Wet", "alphaLcParenR", 1)),
        *(numbered("Bake"), numbered("Hot", "alphaLcParenR", 1), boxed("Oven", "þ"), boxed("Tin", "q")),
        numbered("Cool", "romanUcPeriod", start=4),
        words("10") + words("-6", 'baseline="30000"') + words(" CO") + words("2", 'baseline="-25000"'),
    )


def test_numbers_tick_boxes_and_scripts_read_as_shown():
    assert body(marked()) == [
        *("1. Mix", "a) Dry", "b) Wet", "2. Bake", "a) Hot", "☑ Oven", "☐ Tin", "IV. Cool", "- 10⁻⁶ CO₂"),
    ]


def test_an_equation_is_read_in_its_place():
    equation = f"<a14:m><m:oMath>{said('𝐴=𝜋') + math('sSup', e='𝑟', sup='2')}</m:oMath></a14:m>"
    deck = with_paragraphs(words("Area: ") + equation)
    shape = deck.slides[0].placeholders[1].element
    choice = parse_xml(f"<mc:AlternateContent {NAMESPACES}><mc:Choice/></mc:AlternateContent>")
    shape.addnext(choice)
    choice[0].append(shape)
    assert body(deck) == ["- Area: A=πr²"]
