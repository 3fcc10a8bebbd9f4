"""PDFs written by hand, for what ReportLab can't make: layers, and fonts with any map to Unicode."""

from io import BytesIO

from reportlab.platypus import Paragraph, SimpleDocTemplate


def handmade_pdf(content, *, letters=None, font="Arial", annotations=""):
    """`letters` maps the codes of font /F; /H is plain. /On and /Off are layers, and /Note is in /Off."""
    entries = "".join(
        f"<{ord(code):02x}> <{text.encode('utf-16-be').hex()}>\n" for code, text in (letters or {}).items()
    )
    mapping = f"{len(letters or {})} beginbfchar\n{entries}endbfchar"
    # A symbol font has no standard widths or encoding.
    symbolic = f"/FirstChar 0/LastChar 255/Widths[{'900 ' * 256}]/FontDescriptor<</Flags 4/FontName/{font}>>"
    details = ("/ToUnicode 6 0 R" if letters else "") + (symbolic if font != "Arial" else "")
    objects = [
        "<</Type/Catalog/Pages 2 0 R/OCProperties<</OCGs[7 0 R 8 0 R]/D<</OFF[8 0 R]>>>>>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Annots[{annotations}]/Resources<<"
        "/Font<</F 5 0 R/H 10 0 R>>/Properties<</On 7 0 R/Off 8 0 R>>/XObject<</Note 9 0 R>>>>>>",
        _stream(content),
        f"<</Type/Font/Subtype/TrueType/BaseFont/{font}{details}>>",
        _stream(mapping),
        "<</Type/OCG/Name(Students)>>",
        "<</Type/OCG/Name(Teachers)>>",
        _stream(shown("secret", y=500), "/Subtype/Form/BBox[0 0 595 842]/OC 8 0 R"),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    pdf, offsets = "%PDF-1.5\n", []
    for number, body in enumerate(objects, start=1):
        offsets.append(f"{len(pdf):010} 00000 n \n")
        pdf += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    index = f"xref\n0 {size}\n0000000000 65535 f \n{''.join(offsets)}"
    return f"{pdf}{index}trailer<</Root 1 0 R/Size {size}>>\nstartxref\n{len(pdf)}\n%%EOF".encode("latin-1")


def shown(text, x=72, y=700, font="F"):
    return f"BT /{font} 12 Tf {x} {y} Td <{text.encode('latin-1').hex()}> Tj ET\n"


def marked_up_pdf(markup):
    output = BytesIO()
    SimpleDocTemplate(output).build([Paragraph(markup)])
    return output.getvalue()


def _stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>\nstream\n{content}\nendstream"
