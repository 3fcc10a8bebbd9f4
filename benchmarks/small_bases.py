"""The memory of `serve` with many small knowledge bases, each asked once after a restart. Linux only."""

import time
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.black_box import CURRENT, served
from benchmarks.figures import Row
from benchmarks.memory import megabytes
from tests.standins.waiting import wait_until

COUNT = 32
MOST_MB = 100
SETTINGS = {"FOOTNOTE_USER_RATE": "100000", "FOOTNOTE_WORKSPACE_RATE": "100000", "FOOTNOTE_CACHE_HOURS": "0"}


def measure(env, baseline):
    for name, command in (("", CURRENT), (" (baseline)", baseline)):
        with TemporaryDirectory() as home:
            one, many, first, again = _after_a_restart(command, env | SETTINGS | {"FOOTNOTE_HOME": home})
        target = (f"under {MOST_MB} MB more", many - one < MOST_MB) if command is CURRENT else ()
        yield Row(
            f"{COUNT} small knowledge bases after a restart{name}",
            f"{many:.0f} MB, {many - one:.0f} MB more than one",
            *target,
        )
        yield Row(
            f"A question to one that is not open{name}",
            f"{first * 1000:.0f} ms, against {again * 1000:.0f} ms once it is",
        )


def _after_a_restart(command, env):
    with served(command, env) as (client, _):
        ids = [_create(client, number) for number in range(COUNT)]
        for number, kb_id in enumerate(ids):
            documents = f"/api/v1/knowledge-bases/{kb_id}/documents"
            wait_until(lambda url=documents: client.get(url).json()[0]["status"] == "indexed", 120)
            _ask(client, kb_id, number)
    with served(command, env) as (client, pid):
        _ask(client, ids[0], 0)
        one = megabytes(pid, "VmRSS")
        times = [(_ask(client, ids[n], n), _ask(client, ids[n], n)) for n in range(1, COUNT)]
        client.get("/health").raise_for_status()
        return one, megabytes(pid, "VmRSS"), *map(median, zip(*times, strict=True))


def _create(client, number):
    kb_id = client.post("/api/v1/knowledge-bases", json={"name": f"course-{number}"}).json()["id"]
    text = (
        f"# Exam\n\nThe final exam is held in room {100 + number}.\n\n"
        "# Homework\n\nLate homework loses ten percent a day.\n\n"
        "# Office hours\n\nOffice hours are on Tuesdays after the lecture.\n"
    )
    upload = client.post(f"/api/v1/knowledge-bases/{kb_id}/documents", files={"file": ("syllabus.md", text)})
    upload.raise_for_status()
    return kb_id


def _ask(client, kb_id, number):
    """Returns the seconds that it took."""
    body = {"knowledge_base_id": kb_id, "question": "In which room is the final exam held?"}
    started = time.perf_counter()
    reply = client.post("/api/v1/query", json=body).raise_for_status().json()
    assert str(100 + number) in reply["answer"], reply
    return time.perf_counter() - started
