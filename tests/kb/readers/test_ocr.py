"""Scans, images and PDFs whose fonts are broken."""

import random
import shutil
import string
from io import BytesIO

import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from core.errors import ShortageError
from kb.readers.ocr.tesseract import Tesseract
from tests import needs
from tests.kb.readers.handmade_pdf import handmade_pdf, shown
from tests.kb.readers.helpers import read, refusal, texts
from tests.samples import draw_pdf

LINES = ["The final exam takes place in the main hall, and", "every student should bring a pencil with them."]
TEXT = " ".join(LINES)


@pytest.fixture
def tesseract(monkeypatch):
    """With English alone, whatever else is installed."""
    program = needs.program("tesseract")
    monkeypatch.setattr("kb.readers.ocr.find_tesseract", lambda: Tesseract(program, ["eng"]))


@pytest.fixture
def no_tesseract(monkeypatch):
    monkeypatch.setenv("PATH", "")


def picture(lines=LINES, size=32, ink="black", paper="white", mode="RGB"):
    image = Image.new(mode, (26 * size, 5 * size), paper)
    ImageDraw.Draw(image).text(
        (size, size), "\n".join(lines), ink, ImageFont.load_default(size), spacing=size / 3
    )
    return image


def scrawl():
    """Like writing in an alphabet that Tesseract doesn't have."""
    image, chance = Image.new("L", (900, 220), "white"), random.Random(1)
    for y in (30, 90, 150):
        for x in range(30, 860, 22):
            if chance.random() > 0.15:
                points = [(x + chance.randrange(17), y + chance.randrange(30)) for _ in range(6)]
                ImageDraw.Draw(image).line(points, "black", 3)
    return image


def saved(image, kind="PNG", **options):
    output = BytesIO()
    image.save(output, kind, **options)
    return output.getvalue()


def scan(image, stamp=None, layer=()):
    def draw(canvas):
        width, height = (0.3 * side for side in image.size)
        canvas.setPageSize((width, height))
        canvas.drawImage(ImageReader(image), 0, 0, width, height)
        if stamp:
            canvas.setFont("Helvetica", 4)
            canvas.drawString(2, 1, stamp)
        for n, line in enumerate(layer):
            words = canvas.beginText(9.6, height - 19 - 13 * n)
            words.setFont("Helvetica", 9.6)
            words.setTextRenderMode(3)
            words.textLine(line)
            canvas.drawText(words)

    return draw


def typed(canvas):
    canvas.setPageSize((595, 842))
    canvas.drawString(72, 700, "Typed.")


def test_scans_are_read_whichever_way_up_they_lie(tesseract):
    pages = [scan(picture().rotate(degrees, expand=True)) for degrees in (0, 90, 180, 270)]
    reading = read("a.pdf", draw_pdf(*pages, typed))
    assert [(b.page, b.text) for b in reading.blocks] == [*((n, TEXT) for n in (1, 2, 3, 4)), (5, "Typed.")]
    assert reading.warnings == ()


def test_a_scan_with_a_long_stamp_is_still_a_scan(tesseract):
    stamp = (
        "Received by the registry of the county court on 4 May 2027, and scanned there as document 17 of 40"
    )
    assert texts("a.pdf", draw_pdf(scan(picture(), stamp))) == [stamp, TEXT]


def test_a_scan_that_cannot_be_made_out_is_named_and_not_indexed(tesseract):
    reading = read("a.pdf", draw_pdf(typed, scan(scrawl())))
    assert [block.text for block in reading.blocks] == ["Typed."]
    assert "could not make out page 2;" in reading.warnings[0]


def test_a_tesseract_that_fails_is_not_taken_for_an_empty_page(monkeypatch):
    monkeypatch.setattr("kb.readers.ocr.find_tesseract", lambda: Tesseract(shutil.which("false"), ["eng"]))
    with pytest.raises(ShortageError, match="Tesseract failed"):
        read("a.pdf", draw_pdf(scan(picture())))


def test_pages_past_the_limit_are_named(tesseract, monkeypatch):
    monkeypatch.setattr("kb.readers.ocr.MAX_OCR_PAGES", 1)
    (warning,) = read("a.pdf", draw_pdf(scan(picture()), scan(scrawl()))).warnings
    assert "left out page 2;" in warning


def test_without_tesseract_the_scanned_pages_are_named(no_tesseract):
    (warning,) = read(
        "a.pdf", draw_pdf(typed, scan(picture()), scan(picture(), "Stamp"), lambda _: None)
    ).warnings
    assert "pages 2–3;" in warning
    assert "install Tesseract" in warning
    assert "no text layer on page 1;" in refusal("a.pdf", draw_pdf(scan(picture())))


def test_a_scans_invisible_layer_is_its_text_except_where_it_is_blacked_out(no_tesseract):
    page = scan(picture(), layer=LINES)
    reading = read("a.pdf", draw_pdf(page))
    assert ([block.text for block in reading.blocks], reading.warnings) == ([TEXT], ())
    redacted = draw_pdf(lambda canvas: (page(canvas), canvas.rect(0, 12, 250, 13, fill=1)))
    assert texts("a.pdf", redacted) == [LINES[0]]


def broken_font(letters):
    content = "".join(shown(line, y=700 - 14 * n) for n, line in enumerate(LINES))
    return handmade_pdf(shown("Rules.", y=760, font="H") + content, letters=letters)


BROKEN_MAPS = [
    {char: chr(0xE000 + ord(char)) for char in string.ascii_letters},
    {char: chr(ord(char) - 29) for char in string.ascii_letters},
    {char: chr(ord(char) + 0x7F) for char in string.ascii_letters},
    dict(zip(string.ascii_lowercase, random.Random(0).sample(string.ascii_lowercase, 26), strict=True)),
]


@pytest.mark.parametrize("letters", BROKEN_MAPS)
def test_text_in_a_broken_font_is_reported(no_tesseract, letters):
    reading = read("a.pdf", broken_font(letters))
    assert [block.text for block in reading.blocks] == ["Rules."]
    assert "broken font kept text on page 1 " in reading.warnings[0]


def test_text_in_a_broken_font_is_read_by_ocr(tesseract):
    assert texts("a.pdf", broken_font(BROKEN_MAPS[-1])) == ["Rules.", TEXT]


def turned_by_exif():
    exif = Image.Exif()
    exif[0x0112] = 5  # mirrored too, so that turning alone can't put it right
    return saved(picture().transpose(Image.Transpose.TRANSPOSE), "JPEG", exif=exif)


def in_shadow():
    shade = Image.linear_gradient("L").rotate(90).resize(picture().size).point(lambda value: 75 + value * 0.7)
    return saved(ImageChops.multiply(picture(ink=90, mode="L"), shade), "JPEG")


IMAGES = {
    "turned.jpg": turned_by_exif,
    "shadow.jpg": in_shadow,
    "dark-mode.webp": lambda: saved(picture(size=14, ink="#ccc", paper="#223"), "WEBP", lossless=True),
    "small.bmp": lambda: saved(picture(size=11), "BMP"),
    "black-on-nothing.png": lambda: saved(picture(paper=(0, 0, 0, 0), mode="RGBA")),
    "white-on-nothing.png": lambda: saved(picture(ink="white", paper=(255, 255, 255, 0), mode="RGBA")),
    "16-bit.png": lambda: saved(
        picture(ink=9, mode="L").convert("I").point(lambda v: v * 256).convert("I;16")
    ),
    "plain.gif": lambda: saved(picture(), "GIF"),
}


@pytest.mark.parametrize("name", IMAGES)
def test_an_image_is_read(tesseract, name):
    reading = read(name, IMAGES[name]())
    assert ([(block.page, block.text) for block in reading.blocks], reading.warnings) == ([(None, TEXT)], ())


def test_each_page_of_a_tiff_is_read_or_named(tesseract):
    rest = [picture([]), picture(["Lunch is at noon."])]
    reading = read("a.tiff", saved(picture(), "TIFF", save_all=True, append_images=rest))
    assert [(block.page, block.text) for block in reading.blocks] == [(1, TEXT), (3, "Lunch is at noon.")]
    assert reading.warnings == ("OCR found no text on page 2.",)


def test_a_picture_without_text_is_refused(tesseract):
    photo = Image.effect_mandelbrot((300, 200), (-2, -1, 1, 1), 50)
    assert "text in the image" in refusal("a.jpg", saved(photo, "JPEG"))


def test_other_images_that_cannot_be_read_are_refused_with_the_cause(no_tesseract):
    assert "install Tesseract" in refusal("a.png", saved(picture()))
    assert "80 megapixels" in refusal("a.png", saved(Image.new("1", (10_000, 9_500))))
    assert "corrupt" in refusal("a.png", saved(picture())[:20])


def test_the_mirrored_layer_of_a_right_to_left_scan_is_read_in_order(no_tesseract):
    stripes = "q 595 0 0 842 0 0 cm BI /W 400 /H 1 /BPC 8 /CS /G /F /AHx ID " + "00ff" * 200 + "> EI Q 3 Tr "
    places = ((500, 700, "abc"), (460, 700, "2027"), (500, 686, "de"))
    words = "".join(f"BT /F 12 Tf -1 0 0 1 {x} {y} Tm ({codes}) Tj ET " for x, y, codes in places)
    pdf = handmade_pdf(stripes + words, letters=dict(zip("abcde", "מאישם", strict=True)))
    assert " ".join(texts("a.pdf", pdf)) == "מאי 2027 שם"
