"""Source code and settings files, divided where one top-level definition ends and the next begins."""

import re

from kb.readers.blocks import Block, Reading

_BEFORE_DEFINITION = re.compile(r"(?<=\n\n)(?=[^\s})\]])")
# Imports and constants are too short to stand alone.
_MIN_BLOCK_CHARS = 200


def read_source_code(text: str) -> Reading:
    pieces = [""]
    for definition in _BEFORE_DEFINITION.split(text):
        if len(pieces[-1]) < _MIN_BLOCK_CHARS:
            pieces[-1] += definition
        else:
            pieces.append(definition)
    return Reading([Block("code", piece.rstrip().lstrip("\n")) for piece in pieces])
