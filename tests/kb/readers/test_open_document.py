from tests.kb.readers.helpers import outline, read, texts
from tests.samples import make_zip

NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        **{name: name for name in ("office", "text", "style", "table", "form", "presentation")},
        "draw": "drawing",
        "svg": "svg-compatible",
        "fo": "xsl-fo-compatible",
    }.items()
)


def package(kind, body, styles="", shared="", **parts):
    content = (
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    )
    return make_zip(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {NAMESPACES}>{content}</office:document-content>",
            "styles.xml": f"<office:document-styles {NAMESPACES}>{shared}</office:document-styles>",
            **{f"{name}/content.xml": part for name, part in parts.items()},
        }
    )


def style(name, settings, family="text"):
    properties = f"<style:text-properties {settings}/>"
    return f'<style:style style:name="{name}" style:family="{family}">{properties}</style:style>'


def span(name, text):
    return f'<text:span text:style-name="{name}">{text}</text:span>'


def p(text):
    return f"<text:p>{text}</text:p>"


def listed(*items, settings=""):
    return (
        f"<text:list {settings}>{''.join(f'<text:list-item>{i}</text:list-item>' for i in items)}</text:list>"
    )


def test_struck_hidden_and_deleted_text_is_left_out_and_counted():
    changes = (
        f'<text:changed-region text:id="c1"><text:deletion>{p("$5")}</text:deletion></text:changed-region>'
    )
    body = (
        f"<text:tracked-changes>{changes}</text:tracked-changes>"
        + p(
            f"At {span('Old', '7:30 ')}9:15{span('Key', ' or so')}"
            f"<office:annotation>{p('Sure?')}</office:annotation>"
        )
        + p('It costs <text:change text:change-id="c1"/>$8')
        + f'<text:section text:display="none">{p("Salaries")}</text:section>'
    )
    styles = style("Struck", 'style:text-line-through-style="solid"') + style("Key", 'text:display="none"')
    styles += '<style:style style:name="Old" style:family="text" style:parent-style-name="Struck"/>'
    reading = read("a.odt", package("text", body, styles))
    assert [block.text for block in reading.blocks] == ["At 9:15", "It costs $8"]
    assert reading.warnings == (
        "Left out: 1 struck-out passage, 1 hidden passage, 1 comment, 1 tracked deletion, 1 hidden section.",
    )


def test_headings_and_lists_are_numbered_as_shown():
    styles = (
        '<text:outline-style><text:outline-level-style text:level="1" style:num-format="I" '
        'style:num-prefix="Article "/></text:outline-style><text:list-style style:name="L">'
        '<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>'
        '<text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/>'
        "</text:list-style>"
    )
    body = (
        '<text:h text:outline-level="1">Name</text:h><text:h text:outline-level="1">Dues</text:h>'
        + listed(p("Pay") + listed(p("Cash"), p("Card")), settings='text:style-name="L" xml:id="first"')
        + listed(p("Anew"), settings='text:style-name="L"')
        + listed(listed(p("Cheque")), p("Vote"), settings='text:style-name="L" text:continue-list="first"')
    )
    data = package("text", body, styles)
    assert outline("a.odt", data) == [(2, "Article I Name"), (2, "Article II Dues")]
    assert texts("a.odt", data)[2:] == ["1. Pay", "1.a Cash", "1.b Card", "1. Anew", "1.c Cheque", "2. Vote"]


def test_scripts_notes_tick_boxes_equations_and_tables():
    def cells(*row):
        inside = "".join(f"<table:table-cell>{p(text)}</table:table-cell>" for text in row)
        return f"<table:table-row>{inside}</table:table-row>"

    note = f"<text:note-citation>1</text:note-citation><text:note-body>{p('With tax.')}</text:note-body>"
    body = (
        '<office:forms><form:form><form:checkbox form:id="a" form:label="Tea" form:current-state="checked"/>'
        '<form:checkbox form:id="b" form:label="Jam"/></form:form></office:forms>'
        + p(f"10{span('Up', '-6')}<text:s/>for $45<text:note>{note}</text:note>")
        + p('<draw:control draw:control="a"/><draw:control draw:control="b"/>')
        + p(
            'So <draw:frame><draw:object href="./Formula"/><draw:image/>'
            "<svg:desc>formula</svg:desc></draw:frame>"
        )
        + f"<table:table><table:table-header-rows>{cells('Room', 'Host')}</table:table-header-rows>"
        + f"{cells('Hall', 'Ann')}</table:table>"
    )
    formula = (
        '<math xmlns="http://www.w3.org/1998/Math/MathML"><semantics><mfrac><mn>1</mn>'
        "<msup><mi>r</mi><mn>2</mn></msup></mfrac><annotation>1 over r^2</annotation></semantics></math>"
    )
    data = package("text", body, style("Up", 'style:text-position="super 58%"'), Formula=formula)
    assert texts("a.odt", data) == [
        *("10⁻⁶ for $45[1]", "[1] With tax.", "☑ Tea ☐ Jam", "So 1/r²", "Room: Hall | Host: Ann"),
    ]


def test_slides_are_read_in_columns_without_what_the_audience_does_not_see():
    def frame(text, x, y, more=""):
        place = f'svg:x="{x}cm" svg:y="{y}cm" svg:width="10cm" svg:height="2cm"'
        return f"<draw:frame {place} {more}><draw:text-box>{text}</draw:text-box></draw:frame>"

    shapes = (
        frame(p("Pool"), 1, 1, 'presentation:class="title"'),
        *(frame(p(span("B", text)), x, 5) for text, x in (("Allowed", 1), ("Banned", 14))),
        frame(listed(p("Goggles"), p("Floats")), 1, 7),
        frame(listed(p("Glass"), p("Dogs")), 14, 7),
        frame(p("A draft"), 30, 5),
        frame(p("The code is 12"), 1, 12, 'draw:display="none"'),
    )
    body = f'<draw:page draw:master-page-name="M">{"".join(shapes)}</draw:page>'
    body += f'<draw:page draw:style-name="Off">{frame(p("Answers"), 1, 1)}</draw:page>'
    styles = style("B", 'fo:font-weight="bold"') + (
        '<style:style style:name="Off" style:family="drawing-page">'
        '<style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
    )
    shared = (
        '<style:page-layout style:name="P"><style:page-layout-properties fo:page-width="28cm" '
        'fo:page-height="16cm"/></style:page-layout>'
        '<style:master-page style:name="M" style:page-layout-name="P"/>'
    )
    reading = read("a.odp", package("presentation", body, styles, shared))
    assert [(block.level, block.text) for block in reading.blocks] == [
        *((2, "Pool"), (3, "Allowed"), (0, "- Goggles"), (0, "- Floats")),
        *((3, "Banned"), (0, "- Glass"), (0, "- Dogs")),
    ]
    assert reading.page_count == 2
    assert reading.warnings == (
        "Left out: 1 off-slide shape, 1 hidden shape.",
        "Hidden slides were left out (2); unhide them to include them.",
    )
