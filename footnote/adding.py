"""Indexing files from the terminal, with a progress bar and a status for each."""

import sys
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from tqdm import tqdm

from core import clock
from core.errors import FootnoteError, UnreadableFileError
from core.schemas import Document
from core.store.knowledge_bases import StoredKb
from core.text import counted, shorten
from footnote.output import document_line
from footnote.wiring import App
from kb.files import Found, find_files, read_file
from kb.ingest import Ingested
from kb.progress import Progress

SKIPPED_NAMES_SHOWN = 5


def add_paths(app: App, paths: Sequence[Path], kb_name: str, *, as_json: bool) -> bool:
    """Return whether every file was indexed. One that fails doesn't stop the rest."""
    found = [file for path in paths for file in find_files(path)]
    files = list({(file.filename, file.path.resolve()): file for file in found if file.supported}.values())
    if skipped := [file.filename for file in found if not file.supported]:
        names = ", ".join(skipped[:SKIPPED_NAMES_SHOWN]) + (", …" if skipped[SKIPPED_NAMES_SHOWN:] else "")
        print(f"Skipped {counted(len(skipped), 'file')} of an unsupported type: {names}", file=sys.stderr)
    if not files:
        raise FootnoteError(f"There is no document to add in {', '.join(map(str, paths))}.")
    app.download_models()
    kb = app.knowledge_base(kb_name, create=True)

    all_indexed = True
    first_with_name = {file.filename: file for file in reversed(files)}
    bar_format = "{percentage:3.0f}%|{bar:25}| {elapsed}<{remaining} {desc}"
    with tqdm(total=len(files), bar_format=bar_format, leave=False, disable=None) as bar:
        for done, file in enumerate(files):

            def progress(share: float, done: int = done) -> None:
                bar.update(done + share - bar.n)

            bar.set_description_str(shorten(file.filename, 40))
            result = _add_file(app, kb, file, first_with_name[file.filename], progress)
            document = result.document
            bar.write(document.model_dump_json() if as_json else document_line(document), file=sys.stdout)
            for warning in result.warnings:
                bar.write(f"{document.filename}: {warning}", file=sys.stderr)
            all_indexed &= document.status == "indexed"
            progress(1)
    app.index.catch_up(app.knowledge_base(kb_name))
    return all_indexed


def _add_file(app: App, kb: StoredKb, file: Found, namesake: Found, progress: Progress) -> Ingested:
    try:
        if namesake is not file:
            raise UnreadableFileError(
                f"{file.path} would replace {namesake.path}; add the folder that holds both instead."
            )
        content = read_file(file.path)
    except UnreadableFileError as error:
        # Nothing was received, so nothing is stored.
        return Ingested(
            Document(
                id=uuid4(),
                kb_id=kb.id,
                filename=file.filename,
                status="error",
                chunks_count=0,
                uploaded_at=clock.now(),
                error=str(error),
            )
        )
    return app.ingester.ingest(app.ingester.receive(kb.id, file.filename, content), progress)
