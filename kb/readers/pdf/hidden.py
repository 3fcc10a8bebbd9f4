"""Finds the text that a page holds but does not show.

There are many ways to hide text, and most have an innocent twin: white type may stand on a dark band, and a
box over a word may be a highlight. So the way that text is drawn only makes it a suspect. It is hidden if the
page looks the same without it.
"""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterator, Set
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kb.readers.colours import FAINT
from kb.readers.pdf.characters import Characters
from kb.readers.pdf.drawing import Box, Colour, Drawing, Drawn, address, draw_mode, fill_colour
from kb.readers.pdf.rendering import Pixels, Window, without

_DOTS_PER_POINT = 1.5
_ALIKE = 40  # out of 255
_WHITE: Colour = (255, 255, 255, 255)
# Anything thinner is a rule, which hides no letter.
_THINNEST_COVER = 3.5
# Each takes a picture of the page. The rest share the last one.
_MAX_GROUPS = 6
# With more than this, taking the pictures is quicker than comparing each with each piece of text.
_MAX_COVERS = 500
_SCAN_SHARE = 0.5
_INVISIBLE, _COVERED, _TINY = "invisible", "covered", "tiny"
# In points. Smaller letters look like a faint line.
_SMALLEST_LETTER = 0.9
_CLEAR_ANNOTATIONS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)
_WORD = re.compile(r"\S+")


class Unseen(NamedTuple):
    hidden: set[int]  # the characters' indexes
    has_ocr_layer: bool = False


class _Cover(NamedTuple):
    box: Box
    order: float
    colour: Colour | None = None


def unseen_text(page: pdfium.PdfPage, characters: Characters, drawing: Drawing) -> Unseen:
    text = characters.text
    shapes = list(_shapes(drawing))
    groups = _suspects(drawing, shapes)
    if not groups:
        return Unseen(set())
    is_scan = drawing.pictured_share > _SCAN_SHARE
    if is_scan and not shapes and len(groups.get(_INVISIBLE, ())) == len(drawing.texts) > 20:
        return Unseen(set(), has_ocr_layer=True)  # drawing each page of a scanned book would take minutes
    owned = characters.by_object()
    # pdfium reads text that is drawn twice, as for a shadow, only once. The copy must go with the original.
    copies = [drawn for drawn in drawing.texts if address(drawn.handle) not in owned]
    groups = {key: [d for d in group if address(d.handle) in owned] for key, group in groups.items()}
    if not (suspects := [drawn.box for group in groups.values() for drawn in group]):
        return Unseen(set())
    window = Window(page, suspects, _DOTS_PER_POINT)
    shown = window.pixels()
    unseen: dict[int, Box] = {}
    invisible: set[int] = set()
    for reason, group in groups.items():
        boxes = {n: characters.box(n) for drawn in group for n in owned[address(drawn.handle)]}
        if reason == _INVISIBLE:
            unseen |= boxes
            invisible |= boxes.keys()
        elif reason == _TINY:
            # Dots and dashes are as flat at any size.
            unseen |= {n: box for n, box in boxes.items() if text[n].isalnum() and box.top > box.bottom}
        elif boxes:
            with without(group + copies):
                bare = window.pixels()
            change = np.maximum(shown, bare) - np.minimum(shown, bare)
            for index, box in boxes.items():
                if _leaves_no_trace(characters, index, window.part(change, box)) or (
                    reason == _COVERED
                    and text[index].isalnum()
                    and _is_blacked_out(window, bare, change, box)
                ):
                    unseen[index] = box
    # Some scanners put the words that they recognised behind the picture.
    is_behind_scan = is_scan and len(unseen) > sum(map(len, owned.values())) / 2
    boxes = unseen if is_behind_scan else {index: unseen[index] for index in invisible}
    layer = _ocr_layer(text, boxes, drawing, shapes, window, shown)
    if layer and len(layer) < _shown_on_pictures(drawing, owned, unseen.keys()):
        layer = set()  # the picture is the background of typed text
    return Unseen(_whole_passages(text, unseen.keys() - layer), bool(layer))


def _shapes(drawing: Drawing) -> Iterator[_Cover]:
    """Whatever could hide a letter, other than a picture."""
    width = ctypes.c_float()
    for path in drawing.paths:
        box = path.box
        if min(box.right - box.left, box.top - box.bottom) > _THINNEST_COVER:
            if draw_mode(path)[0]:
                yield _Cover(box, path.order, fill_colour(path.handle))
            elif raw.FPDFPageObj_GetStrokeWidth(path.handle, width) and width.value > _THINNEST_COVER:
                yield _Cover(box, path.order)
    yield from (_Cover(shading.box, shading.order) for shading in drawing.shadings)
    for annotation in drawing.annotations:
        if annotation.subtype not in _CLEAR_ANNOTATIONS:
            yield _Cover(annotation.box, float("inf"))


def _suspects(drawing: Drawing, shapes: list[_Cover]) -> dict[str, list[Drawn]]:
    """By the reason to suspect them, so that shown text doesn't vouch for other text in its place."""
    covers = [*shapes, *(_Cover(image.box, image.order) for image in drawing.images)]
    groups: dict[str, list[Drawn]] = defaultdict(list)
    for drawn in drawing.texts:
        if reason := _suspicion(drawn, drawing.box, covers):
            has_room = reason in groups or reason == _INVISIBLE or len(groups) < _MAX_GROUPS
            groups[reason if has_room else "other"].append(drawn)
    return groups


def _suspicion(drawn: Drawn, page: Box, covers: list[_Cover]) -> str | None:
    handle, (left, bottom, right, top) = drawn.handle, drawn.box
    colour = fill_colour(handle) or _WHITE
    mode = raw.FPDFTextObj_GetTextRenderMode(handle)
    if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (mode == raw.FPDF_TEXTRENDERMODE_FILL and not colour[3]):
        return _INVISIBLE
    if top - bottom < _SMALLEST_LETTER < (right - left) / 4:
        return _TINY
    if layers := _layers(handle):
        return f"layers {layers}"
    if len(covers) > _MAX_COVERS:
        return _COVERED
    for box, order, shade in covers:
        overlaps = (
            box.left < right - 1 and left + 1 < box.right and box.bottom < top - 1 and bottom + 1 < box.top
        )
        if overlaps and (order > drawn.order or (shade and _are_alike(shade, colour))):
            return _COVERED
    if _are_alike(colour, _WHITE) or colour[3] < _ALIKE or mode == raw.FPDF_TEXTRENDERMODE_CLIP:
        return "pale"
    if left < page.left or right > page.right or bottom < page.bottom or top > page.top:
        return "cut off"
    # A form may be cropped or belong to a layer, and pdfium tells neither.
    if drawn.matrix:
        return f"form {id(drawn.matrix)}"
    return "cut off" if _is_clipped(drawn) else None


def _are_alike(one: Colour, other: Colour) -> bool:
    return (
        abs(one[0] - other[0]) < _ALIKE
        and abs(one[1] - other[1]) < _ALIKE
        and abs(one[2] - other[2]) < _ALIKE
    )


def _layers(handle: Any) -> list[str]:
    layers = []
    for index in range(raw.FPDFPageObj_CountMarks(handle)):
        mark = raw.FPDFPageObj_GetMark(handle, index)
        name, length = (ctypes.c_ushort * 64)(), ctypes.c_ulong()
        raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), length)
        if name[:3] == [*b"OC\0"]:
            raw.FPDFPageObjMark_GetParamStringValue(mark, b"Name", name, ctypes.sizeof(name), length)
            layers.append(bytes(name).hex())
    return layers


def _is_clipped(drawn: Drawn) -> bool:
    clip = raw.FPDFPageObj_GetClipPath(drawn.handle)
    x, y = ctypes.c_float(), ctypes.c_float()
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        xs, ys = [], []
        for index in range(min(raw.FPDFClipPath_CountPathSegments(clip, path), 20)):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
            xs.append(x.value)
            ys.append(y.value)
        if xs and not Box(min(xs), min(ys), max(xs), max(ys)).holds(*drawn.box.middle):
            return True
    return False


def _leaves_no_trace(characters: Characters, index: int, change: Pixels) -> bool:
    if not change.size:
        return True
    if change.max() > FAINT:
        return False
    # Beyond Latin, a font that the file doesn't hold may be missing here and not for the file's readers.
    return characters.text[index] <= "ÿ" or characters.is_embedded(index)


def _is_blacked_out(window: Window, bare: Pixels, change: Pixels, box: Box) -> bool:
    """Judged through the middle, since a bar that is drawn by hand lets the tips of letters show."""
    rim = (box.top - box.bottom) / 4
    middle = box._replace(bottom=box.bottom + rim, top=box.top - rim)
    ground = window.part(bare, middle)
    return bool(ground.size and ground.max() < _ALIKE and window.part(change, middle).max() <= FAINT)


def _ocr_layer(
    text: str, boxes: dict[int, Box], drawing: Drawing, shapes: list[_Cover], window: Window, shown: Pixels
) -> set[int]:
    """The characters that stand for words in a picture, other than words that have since been covered."""
    layer: set[int] = set()
    inked = []
    for word in _WORD.finditer(text) if boxes and drawing.images else ():
        if not (indexes := [index for index in range(*word.span()) if index in boxes]):
            continue
        lefts, bottoms, rights, tops = zip(*(boxes[index] for index in indexes), strict=True)
        rim = (max(tops) - min(bottoms)) / 5
        box = Box(min(lefts), min(bottoms) + rim, max(rights), max(tops) - rim)
        pixels = window.part(shown, box)
        if pixels.size and any(image.box.holds(*box.middle) for image in drawing.images):
            inked.append(bool(np.ptp(pixels[..., 1]) > _ALIKE))
            is_covered = pixels.max() < 2 * _ALIKE or any(shape.box.holds(*box.middle) for shape in shapes)
            if inked[-1] or not is_covered:
                layer.update(indexes)
    return layer if sum(inked) >= len(inked) / 2 else set()


def _shown_on_pictures(drawing: Drawing, owned: dict[int, list[int]], unseen: Set[int]) -> int:
    texts = (d for d in drawing.texts if any(image.box.holds(*d.box.middle) for image in drawing.images))
    return sum(index not in unseen for drawn in texts for index in owned.get(address(drawn.handle), ()))


def _whole_passages(text: str, indexes: set[int]) -> set[int]:
    """A dot or an accent is too small to judge by, so it goes only with a letter or a figure."""
    hidden: set[int] = set()
    for word in _WORD.finditer(text) if indexes else ():
        letters = [index for index in range(*word.span()) if text[index].isalnum()]
        if letters and indexes.issuperset(letters):
            hidden.update(
                index for index in range(*word.span()) if index in indexes or letters[0] < index < letters[-1]
            )
        elif not letters or not indexes.isdisjoint(letters):
            hidden.update(indexes.intersection(range(*word.span())))
    return hidden
