"""Jupyter notebooks: their prose, code and printed output."""

import json
import re
from collections.abc import Iterator
from typing import Any

from core.language.decoding import COLOUR_CODE
from kb.readers.anchors import with_slugs
from kb.readers.blocks import Block, Reading
from kb.readers.html.blocks import fragment_blocks
from kb.readers.markdown import markdown_blocks
from kb.readers.omissions import Omissions

# A training log of thousands of lines would bury the notebook that printed it. Its ends are kept.
_MAX_OUTPUT_LINES = 100

_OBJECT_PLACEHOLDER = re.compile(r"<[^<>\n]+(?: at 0x\w+|object| with \d+ Axes)>")


def read_notebook(text: str) -> Reading:
    notebook = json.loads(text, strict=False)
    # Before version 4, cells were grouped in worksheets.
    cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]
    omissions = Omissions()
    blocks = [block for cell in cells for block in _cell_blocks(cell, omissions)]
    return Reading(with_slugs(blocks), warnings=omissions.warnings())


def _cell_blocks(cell: dict[str, Any], omissions: Omissions) -> Iterator[Block]:
    source = "".join(cell.get("source") or cell.get("input") or "")
    if cell["cell_type"] == "heading":
        yield Block("heading", source, level=int(cell.get("level", 1)))
    elif cell["cell_type"] == "markdown":
        yield from markdown_blocks(source, omissions)
    else:
        yield Block("code", source.rstrip())
    for output in cell.get("outputs", []):
        shown = output.get("data", {})
        if "text/markdown" in shown:
            yield from markdown_blocks("".join(shown["text/markdown"]), omissions)
        elif "text/html" in shown and _OBJECT_PLACEHOLDER.fullmatch(
            "".join(shown.get("text/plain", "<an object>"))
        ):
            yield from fragment_blocks("".join(shown["text/html"]), omissions)
        elif "ename" in output:
            yield _output(f"{output['ename']}: {output.get('evalue', '')}", omissions)
        else:
            yield _output("".join(output.get("text") or shown.get("text/plain", "")), omissions)


def _output(text: str, omissions: Omissions) -> Block:
    text = COLOUR_CODE.sub("", text).rstrip()
    # A progress bar redraws its line after each carriage return.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")]
    if len(lines) > _MAX_OUTPUT_LINES:
        omissions.add("output line", len(lines) - _MAX_OUTPUT_LINES)
        lines[_MAX_OUTPUT_LINES // 2 : -_MAX_OUTPUT_LINES // 2] = ["…"]
    return Block("code", "" if _OBJECT_PLACEHOLDER.fullmatch(text) else "\n".join(lines))
