import pytest

from core.errors import UnreadableFileError
from kb.readers import read_document


def read(filename, content):
    return read_document(filename, content.encode() if isinstance(content, str) else content)


def texts(filename, content):
    return [block.text for block in read(filename, content).blocks]


def outline(filename, content):
    return [(block.level, block.text) for block in read(filename, content).blocks if block.kind == "heading"]


def refusal(filename, content):
    with pytest.raises(UnreadableFileError) as raised:
        read(filename, content)
    return str(raised.value)
