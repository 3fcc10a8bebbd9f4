"""OpenDocument text (ODT)."""

from kb.readers.blocks import Reading
from kb.readers.errors import corrupt
from kb.readers.office.flow import document_blocks
from kb.readers.office.open_content import Content, Context


def read_odt(data: bytes) -> Reading:
    content = Content(data)
    body = content.root.find("{*}body/{*}text")
    if body is None:
        raise corrupt("ODT")
    blocks = document_blocks(content.items(body, Context()))
    return Reading(blocks, warnings=content.omissions.warnings())
