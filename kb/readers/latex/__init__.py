"""LaTeX, as the typeset document shows it. TeX is never run, and no file that it names is opened."""

from dataclasses import replace

from core.errors import UnreadableFileError
from kb.readers.blocks import Reading
from kb.readers.html.blocks import fragment_blocks
from kb.readers.latex.document import as_html
from kb.readers.latex.expansion import expand
from kb.readers.omissions import Omissions


def read_latex(text: str) -> Reading:
    omissions = Omissions()
    blocks = fragment_blocks(as_html(expand(text, omissions), omissions), omissions)
    if not blocks and omissions.counts["included file"]:
        raise UnreadableFileError("The file only includes other files; add those, or its PDF.")
    # An article has no chapters, so its sections move up.
    levels = sorted({0, *(block.level for block in blocks)})
    blocks = [replace(block, level=levels.index(block.level)) for block in blocks]
    return Reading(blocks, warnings=omissions.warnings())
