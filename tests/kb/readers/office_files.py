"""Word files and slides written out in their own markup, and LibreOffice to save them in other formats."""

import subprocess

from pptx import Presentation
from pptx.util import Inches, Pt

from tests.needs import program
from tests.samples import make_zip

OFFICE = "http://schemas.openxmlformats.org"
NAMESPACES = (
    f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:m="{OFFICE}/officeDocument/2006/math" '
    f'xmlns:r="{OFFICE}/officeDocument/2006/relationships" xmlns:a="{OFFICE}/drawingml/2006/main" '
    f'xmlns:mc="{OFFICE}/markup-compatibility/2006" xmlns:p="{OFFICE}/presentationml/2006/main" '
    'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" '
    'xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main" '
    'xmlns:v="urn:schemas-microsoft-com:vml"'
)


def docx(*body, **parts):
    """`parts` are the insides of styles.xml, numbering.xml, footnotes.xml and so on."""
    parts["document"] = f"<w:body>{''.join(body)}</w:body>"
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    types = "".join(
        f'<Override PartName="/word/{name}.xml" '
        f'ContentType="{kind}.{name}{".main" * (name == "document")}+xml"/>'
        for name in parts
    )

    def relations(targets):
        listed = "".join(
            f'<Relationship Id="{name}" '
            f'Type="{OFFICE}/officeDocument/2006/relationships/{name}" Target="{to}"/>'
            for name, to in targets.items()
        )
        return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{listed}</Relationships>'

    return make_zip(
        {
            "[Content_Types].xml": f'<Types xmlns="{OFFICE}/package/2006/content-types">{types}</Types>',
            "_rels/.rels": relations({"officeDocument": "word/document.xml"}),
            "word/_rels/document.xml.rels": relations({n: f"{n}.xml" for n in parts if n != "document"}),
            **{f"word/{n}.xml": f"<w:{n} {NAMESPACES}>{inside}</w:{n}>" for n, inside in parts.items()},
        }
    )


def tags(**values):
    return "".join(f'<w:{name} w:val="{value}"/>' for name, value in values.items())


def run(text, **look):
    return f'<w:r><w:rPr>{tags(**look)}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def para(*content, settings="", **simple):
    runs = "".join(part if part.startswith("<") else run(part) for part in content)
    return f"<w:p><w:pPr>{tags(**simple)}{settings}</w:pPr>{runs}</w:p>"


def field(instruction, result="", form=""):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin">{form and f"<w:ffData>{form}</w:ffData>"}</w:fldChar></w:r>'
        f'<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
        + (result and f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{run(result)}')
        + '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def in_list(number, depth=0):
    return f"<w:numPr>{tags(ilvl=depth, numId=number)}</w:numPr>"


def item(text, number=1, depth=0):
    return para(text, settings=in_list(number, depth))


def level(depth, style, pattern, more="", start=1):
    return f'<w:lvl w:ilvl="{depth}">{tags(start=start, numFmt=style, lvlText=pattern)}{more}</w:lvl>'


def definition(number, *levels):
    return f'<w:abstractNum w:abstractNumId="{number}">{"".join(levels)}</w:abstractNum>'


def instance(number, of, overrides=""):
    return f'<w:num w:numId="{number}">{tags(abstractNumId=of)}{overrides}</w:num>'


def style(name, inside, kind="paragraph"):
    return f'<w:style w:type="{kind}" w:styleId="{name.replace(" ", "")}">{tags(name=name)}{inside}</w:style>'


def cell(content, **settings):
    return f"<w:tc><w:tcPr>{tags(**settings)}</w:tcPr>{para(content)}</w:tc>"


def row(*cells, **settings):
    inside = "".join(part if part.startswith("<w:tc>") else cell(part) for part in cells)
    return f"<w:tr><w:trPr>{tags(**settings)}</w:trPr>{inside}</w:tr>"


def table(columns, *rows):
    grid = '<w:gridCol w:w="2000"/>' * columns
    return f"<w:tbl><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"


def math(name, **parts):
    """An element of an equation. A part that is not markup is a run of text."""
    inside = "".join(
        f"<m:{n}>{text if text.startswith('<') else said(text)}</m:{n}>" for n, text in parts.items()
    )
    return f"<m:{name}>{inside}</m:{name}>"


def said(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def one_slide(title="Plans", layout=5):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    slide.shapes.title.text = title
    return deck, slide


def text_box(shapes, text, left, top, width=2.5, height=0.5, bold=False, size=None):
    """Lengths are in inches, on a slide of 10 by 7.5. The look is that of the first line."""
    box = shapes.add_textbox(*map(Inches, (left, top, width, height)))
    box.text = text
    font = box.text_frame.paragraphs[0].runs[0].font
    font.bold, font.size = bold or None, size and Pt(size)
    return box


def saved_as(extension, name, data, folder):
    (folder / name).write_bytes(data)
    # Making a profile takes longer than converting, so the tests of one process share it.
    profile = f"-env:UserInstallation={(folder.parent / 'libreoffice').as_uri()}"
    command = [program("soffice", "libreoffice"), profile, "--headless", "--convert-to", extension, name]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / name).with_suffix(f".{extension}").read_bytes()
