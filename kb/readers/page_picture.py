"""One page of a PDF as a picture, perhaps with a passage marked."""

from base64 import b64decode

from kb.readers.isolation import IsolatedReader

TIME_LIMIT_SECONDS = 30


def page_png(pdf: bytes, page: int, marked: str = "") -> bytes:
    """Drawn in a child process, for the same reasons that files are read in one."""
    # By its name, since importing it would load the PDF libraries into this process too.
    with IsolatedReader(TIME_LIMIT_SECONDS, reader="kb.readers.pdf.picture:draw") as child:
        return b64decode(child.read(f"{page} {marked}", pdf).blocks[0].text)
