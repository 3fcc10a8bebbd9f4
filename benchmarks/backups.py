"""Time and peak memory of a move from SQLite to Postgres and back. Needs Postgres's programs on PATH.

python -m benchmarks.backups [PASSAGES] [ORIGINALS_OF_100_MB]
"""

import os
import random
import subprocess
import sys
import time
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from core import clock
from core.settings import read_settings
from core.store import tables
from footnote.wiring import App
from tests.servers import Postgres

PASSAGES_PER_DOCUMENT = 100
WORDS = [f"word{number}" for number in range(5000)]


def fill(home: str, passages: int, large_originals: int) -> None:
    chance, now = random.Random(0), clock.now()
    with App(read_settings({"FOOTNOTE_HOME": home})) as app:
        kb = app.knowledge_base("default")
        with app.database.write() as connection:
            for number in range(passages // PASSAGES_PER_DOCUMENT):
                owner = {"document_id": uuid4()}
                document = {
                    "kb_id": kb.id,
                    "filename": f"{number}.pdf",
                    "status": "indexed",
                    "content_hash": "",
                }
                connection.execute(
                    tables.documents.insert().values(
                        id=owner["document_id"],
                        chunks_count=PASSAGES_PER_DOCUMENT,
                        uploaded_at=now,
                        **document,
                    )
                )
                size = 100_000_000 if number < large_originals else 50_000
                connection.execute(tables.originals.insert(), owner | {"content": chance.randbytes(size)})
                common = {"chapter_id": "", "headings": [], "paragraph_index": 0, "token_count": 100}
                chunks = [
                    {"id": uuid4(), "position": position, "content": " ".join(chance.choices(WORDS, k=100))}
                    for position in range(PASSAGES_PER_DOCUMENT)
                ]
                connection.execute(tables.chunks.insert().values(created_at=now, **owner, **common), chunks)
                connection.execute(
                    tables.chunk_vectors.insert().values(model=kb.embedding_model),
                    [
                        {"chunk_id": c["id"], "embedding": [chance.random() for _ in range(384)]}
                        for c in chunks
                    ],
                )


def measure(label: str, arguments: list[str], folder: str, **variables: str) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "footnote", *arguments]
    with subprocess.Popen(command, env=variables, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, label
    seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{label:<22}{seconds:6.1f} s ({cpu:5.1f} s of CPU){usage.ru_maxrss / 1024:6.0f} MiB", flush=True)


def main(passages: int = 50_000, large_originals: int = 0) -> None:
    with TemporaryDirectory() as folder, Postgres() as postgres:
        first, second = ({"FOOTNOTE_HOME": f"{folder}/{name}"} for name in ("first", "second"))
        # In a process of its own, since a child's peak memory starts from its parent's.
        filling = Process(target=fill, args=(first["FOOTNOTE_HOME"], passages, large_originals))
        filling.start()
        filling.join()
        server = first | {"DATABASE_URL": postgres.create_database()}
        measure("export from SQLite", ["export", "backup"], folder, **first)
        measure("import into Postgres", ["import", "backup"], folder, **server)
        measure("export from Postgres", ["export", "backup"], folder, **server)
        measure("import into SQLite", ["import", "backup"], folder, **second)
        print(f"The file has {Path(folder, 'backup').stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
