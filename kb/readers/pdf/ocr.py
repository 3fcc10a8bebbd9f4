"""Reads scanned pages with Tesseract, where it is installed."""

import math
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kb.readers.blocks import Block
from kb.readers.pdf.layout import Line
from kb.readers.pdf.spelling import repaired
from kb.readers.plain_text import text_blocks

# At a second or two a page, this stays inside the time that one file may take.
MAX_OCR_PAGES = 200
INSTALL_ADVICE = "install Tesseract (the tesseract-ocr package) where Footnote runs and add the file again"

_DOTS_PER_POINT = 300 / 72
_MAX_PIXELS = 16_000_000
_PAGE_SECONDS = 60
# Each language adds to the time, and some packages install more than a hundred.
_MAX_LANGUAGES = 4
# A scanner's stamp or a page number is no text layer.
_STAMP_CHARS = 80
_UNMAPPED = re.compile("[\x00-\x1f\ufffd\ue000-\uefff]")


def is_legible(lines: list[Line]) -> bool:
    """Fonts without a Unicode map give codes that mean nothing."""
    text = "".join(span.text for line in lines for span in line.spans)
    return len(_UNMAPPED.findall(text)) <= 0.2 * len(text)


def needs_ocr(page: pdfium.PdfPage, lines: list[Line]) -> bool:
    length = sum(len(line.text) for line in lines)
    if length > _STAMP_CHARS:
        return False
    if length == 0:
        return bool(raw.FPDFPage_CountObjects(page.raw))  # unless it is simply blank
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > 0.7 * page.get_width() * page.get_height())


def tesseract_command() -> list[str] | None:
    program = shutil.which("tesseract")
    listing = _run([program, "--list-langs"], b"") if program else ""
    languages = sorted(
        set(listing.split("\n")[1:]) - {"", "osd", "snum"}, key=lambda name: (name != "eng", name)
    )
    if not program or not languages:
        return None
    if len(languages) > _MAX_LANGUAGES:
        languages = [name for name in languages if name in ("eng", "tha")] or languages[:1]
    return [program, "stdin", "stdout", "-l", "+".join(languages), "-c", "preserve_interword_spaces=1"]


def page_image(page: pdfium.PdfPage) -> bytes:
    """As a PGM file, which needs no imaging library."""
    scale = min(_DOTS_PER_POINT, math.sqrt(_MAX_PIXELS / max(page.get_width() * page.get_height(), 1)))
    bitmap = page.render(scale=scale, grayscale=True, force_bitmap_format=raw.FPDFBitmap_Gray)
    try:
        return b"P5 %d %d 255\n" % (bitmap.stride, bitmap.height) + bytes(bitmap.buffer)
    finally:
        bitmap.close()


def recognise(command: list[str], image: bytes, page: int) -> list[Block]:
    text = re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", repaired(_run(command, image)))
    # The size of type is lost, so a short line is no evidence of a heading.
    return [replace(block, kind="text", level=0, page=page) for block in text_blocks(text)]


def _run(command: list[str], given: bytes) -> str:
    """A page that Tesseract fails on counts as a page without text, which the uploader is told about."""
    # Its threads make it slower, not faster, on a busy machine.
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(
            command, input=given, capture_output=True, timeout=_PAGE_SECONDS, env=environment, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode("utf-8", "replace").replace("\r", "")
