"""Screenshots, scans and photos of text, by OCR."""

import warnings
from dataclasses import replace
from functools import partial
from io import BytesIO

import numpy as np
from PIL import Image, ImageFilter, ImageOps, ImageStat

from core.errors import ShortageError, UnreadableFileError
from kb.readers.blocks import Block, Reading
from kb.readers.limits import check_page_count
from kb.readers.ocr import CLARITY_ADVICE, INSTALL_ADVICE, Ocr, Problem
from kb.readers.omissions import Omissions

MAX_PIXELS = 80_000_000

# Pillow knows many more, some of which it opens by running other programs.
_FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "WEBP", "BMP")
_CAMERA_FORMATS = ("JPEG", "MPO")


def read_image(data: bytes) -> Reading:
    ocr, omissions = Ocr(), Omissions()
    blocks: list[Block] = []
    with _open(data) as image:
        frames = getattr(image, "n_frames", 1)
        pages = frames if image.format == "TIFF" else 1
        check_page_count(pages)
        # A camera's further frames are previews of the first.
        if image.format not in _CAMERA_FORMATS:
            omissions.add("later frame", frames - pages)
        for page in range(1, pages + 1):
            blocks += ocr.read(partial(_grey_page, image, page), page)
    if not blocks:
        raise _no_text(set(ocr.problems.values()))
    if pages > 1:
        return Reading(blocks, page_count=pages, warnings=tuple(ocr.warnings()))
    unclear = [f"OCR could not make out some words in the image; {CLARITY_ADVICE}."] if ocr.problems else []
    return Reading([replace(b, page=None) for b in blocks], warnings=(*unclear, *omissions.warnings()))


def _open(data: bytes) -> Image.Image:
    try:
        # Pillow's own limit is a little above ours.
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    _check_pixels(image)
    return image


def _check_pixels(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large()


def _too_large() -> UnreadableFileError:
    return UnreadableFileError(f"The image has more than {MAX_PIXELS // 10**6} megapixels; scale it down.")


def _no_text(problems: set[Problem]) -> UnreadableFileError:
    if Problem.NOT_INSTALLED in problems:
        return ShortageError(f"An image is read by OCR; {INSTALL_ADVICE}.")
    if Problem.FAILED in problems:
        return ShortageError(Problem.FAILED.value.format("the image"))
    if Problem.UNCLEAR in problems:
        return ShortageError(f"OCR could not make out any text in the image; {CLARITY_ADVICE}.")
    return UnreadableFileError("OCR found no text in the image; add one that has text in it.")


def _grey_page(image: Image.Image, page: int) -> Image.Image:
    image.seek(page - 1)
    _check_pixels(image)
    grey = _grey(image)
    # A fax has half as many dots down the page as across it.
    across, down = map(float, image.info.get("dpi", (1, 1)))
    if image.format == "TIFF" and 1.5 * down < across < 2.5 * down:
        grey = grey.resize((grey.width, round(grey.height * across / down)))
    return _evenly_lit(grey) if image.format in _CAMERA_FORMATS else grey


def _grey(image: Image.Image) -> Image.Image:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        # Pillow would cut 16-bit shades off at 255.
        shades = np.asarray(image, dtype=np.float32)
        return Image.fromarray((shades * (255 / max(float(shades.max()), 1))).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("L")
    grey, opacity = image.convert("RGBA").convert("LA").split()
    shade = ImageStat.Stat(grey, opacity).median[0]
    # What is drawn is either the letters alone, which need a contrast, or a window with a clear rim.
    if ImageStat.Stat(opacity).mean[0] < 128:
        shade = 0 if shade > 160 else 255
    return Image.composite(grey, Image.new("L", grey.size, shade), opacity)


def _evenly_lit(photo: Image.Image) -> Image.Image:
    """Tesseract takes one shade to part ink from paper, and would lose whatever lies in a shadow."""
    if ImageStat.Stat(photo).median[0] < 70:
        return photo  # light type on a dark screen
    small = photo.reduce(max(max(photo.size) // 200, 1))
    paper = small.filter(ImageFilter.MaxFilter(9)).filter(ImageFilter.MinFilter(9))
    light = np.maximum(np.asarray(paper.resize(photo.size, Image.Resampling.BILINEAR)), 70)
    return Image.fromarray(np.minimum(np.asarray(photo, np.uint16) * 255 // light, 255).astype(np.uint8))
