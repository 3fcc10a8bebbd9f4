"""Reads documents in a child process, so that a reader that hangs, crashes or eats memory fails only one."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from core.errors import FootnoteError, ShortageError, UnavailableError, UnreadableFileError
from core.passages import Passage
from kb.child_processes import kill_group
from kb.glossary.parsing import GlossaryFile, may_be_glossary
from kb.readers.blocks import Block, Reading
from kb.readers.isolated_child import Reply, receive, send
from kb.readers.limits import MEGABYTE, check_size
from kb.readers.unpacking import Member, OpenZip

# Enough for the largest file that the other limits let in, and for OCR of its pages.
TIME_LIMIT_SECONDS = 600
MEMORY_LIMIT_BYTES = 2048 * MEGABYTE
# As by a supervisor that signals every process of the service, or by the kernel when memory is short.
_FROM_OUTSIDE = {-each for each in signal.Signals if each.name in ("SIGHUP", "SIGINT", "SIGTERM", "SIGKILL")}
# After so many such ends in a row, waiting is unlikely to help.
MOST_KILLS = 3
_EXIT_SECONDS = 5

# The child parses files from strangers, so it is given no tokens or keys.
_PASSED_VARIABLES = ("PATH", "HOME", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "SYSTEMROOT", "TESSDATA_PREFIX")


class IsolatedReader:
    """One child, started at the first read and again after a failure. Threads take turns with it."""

    def __init__(
        self,
        time_limit: float = TIME_LIMIT_SECONDS,
        memory_limit: int = MEMORY_LIMIT_BYTES,
        reader: str = "kb.readers:read_document",
    ) -> None:
        self._time_limit = time_limit
        self._memory_limit = memory_limit
        self._reader = reader
        self._turn = threading.Lock()
        self._child: _Child | None = None
        self._kills = 0
        self._was_used = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read(self, filename: str, data: bytes) -> Reading:
        check_size(data)
        reply, _ = self._run("read", filename, data)
        blocks = [Block(*fields) for fields in reply["blocks"]]
        return Reading(
            blocks, reply["chapter_id"], reply["page_count"], tuple(reply["warnings"]), *reply["dates"]
        )

    def read_glossary(self, filename: str, data: bytes) -> GlossaryFile | None:
        """None if the file is no glossary."""
        if not may_be_glossary(filename, data):
            return None
        reply, _ = self._run("read_glossary", filename, data)
        if not reply:
            return None
        passages = [
            Passage(**fields | {"headings": tuple(fields["headings"])}) for fields in reply["passages"]
        ]
        return GlossaryFile(passages, tuple(reply["warnings"]))

    @contextmanager
    def open_zip(self, filename: str, data: bytes) -> Iterator[OpenZip]:
        """A second child holds the zip, so that a member that crashes its reader doesn't lose the rest."""
        check_size(data)
        with IsolatedReader(self._time_limit, self._memory_limit) as holder:
            reply, _ = holder._run("open_zip", filename, data)
            members = (holder._next_member() for _ in range(reply["count"]))
            yield OpenZip(members, reply["count"], reply["skipped"])

    def close(self) -> None:
        """A read in progress ends as unavailable. A later read starts a new child."""
        self._kills = 0
        if child := self._child:
            child.kill()
        with self._turn:
            self._stop()

    def stop_if_unused(self) -> None:
        """Since the last call. A child keeps the memory that its largest file took, and 60 MB at least."""
        if self._turn.acquire(blocking=False):
            try:
                if not self._was_used:
                    self._stop()
                self._was_used = False
            finally:
                self._turn.release()

    def _next_member(self) -> Member:
        reply, content = self._run("next_member", "", b"")
        return Member(reply["name"], content, reply["fault"])

    def _run(self, task: str, filename: str, data: bytes) -> Reply:
        with self._turn:
            self._was_used = True
            reply, content = self._ask(task, filename, data)
            if reply.get("out_of_memory"):
                self._stop()
                megabytes = self._memory_limit // MEGABYTE
                raise ShortageError(
                    f"Reading the file needs more than {megabytes} MB of memory; split it up."
                )
        if "error" in reply:
            raise (ShortageError if reply.get("is_shortage") else UnreadableFileError)(reply["error"])
        return reply, content

    def _ask(self, task: str, filename: str, data: bytes) -> Reply:
        if self._child is not None and not self._child.is_usable():
            self._stop()
        if self._child is None:
            self._child = _Child(self._reader, self._memory_limit, self._time_limit)
        child = self._child
        try:
            reply = child.exchange(task, filename, data, self._time_limit)
        except (OSError, EOFError, ValueError):
            raise self._failure_of(child) from None
        except BaseException:
            self._stop()  # or its late reply would answer the next file
            raise
        self._kills = 0
        return reply

    def _failure_of(self, child: "_Child") -> FootnoteError:
        """None of these proves that the file is bad, so none costs its original."""
        status = child.exit_status()
        self._stop()
        if child.timed_out:
            return ShortageError(
                f"Reading the file took more than {self._time_limit:g} seconds; split it up."
            )
        if status not in _FROM_OUTSIDE:
            return ShortageError("The file crashed its reader and may be corrupt; save or export it again.")
        self._kills += 1
        if self._kills < MOST_KILLS:
            return UnavailableError("The process that reads files was stopped; try again.")
        self._kills = 0
        return ShortageError("The process that reads the file keeps being killed; check the server's memory.")

    def _stop(self) -> None:
        if self._child is not None:
            self._child.stop()
            self._child = None


class _Child:
    def __init__(self, reader: str, memory_limit: int, time_limit: float) -> None:
        self.timed_out = False
        # Nothing is ever written to this pipe. It closes when the parent dies, however that happens.
        watched, self._lifeline = os.pipe()
        arguments = [reader, str(memory_limit), str(time_limit), str(watched)]
        try:
            self._process = subprocess.Popen(
                # -P keeps the current directory, which may be a folder of documents, off the import path.
                [sys.executable, "-P", "-m", "kb.readers.isolated_child", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=_environment(),
                pass_fds=() if sys.platform == "win32" else (watched,),
                start_new_session=True,
            )
        except BaseException:
            os.close(self._lifeline)
            raise
        finally:
            os.close(watched)

    def is_usable(self) -> bool:
        return not self.timed_out and self._process.poll() is None

    def exchange(self, task: str, filename: str, data: bytes, time_limit: float) -> Reply:
        assert self._process.stdin and self._process.stdout
        timer = threading.Timer(time_limit, self._time_out)
        timer.daemon = True
        timer.start()
        try:
            send(self._process.stdin, json.dumps([task, filename]).encode())
            send(self._process.stdin, data)
            return json.loads(receive(self._process.stdout)), receive(self._process.stdout)
        finally:
            timer.cancel()
            timer.join()

    def exit_status(self) -> int | None:
        """None if it does not end by itself."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(_EXIT_SECONDS)
        return None

    def kill(self) -> None:
        kill_group(self._process)

    def stop(self) -> None:
        kill_group(self._process)
        os.close(self._lifeline)
        # Leaving the block closes the pipes and collects the exit status.
        with suppress(OSError), self._process:
            pass

    def _time_out(self) -> None:
        self.timed_out = True
        kill_group(self._process)  # with Tesseract


def _environment() -> dict[str, str]:
    root = Path(__file__).parents[2]
    foreign = {Path.cwd()} - {root}
    paths = [entry for entry in sys.path if Path(entry).is_absolute() and Path(entry) not in foreign]
    return {
        **{name: os.environ[name] for name in _PASSED_VARIABLES if name in os.environ},
        "PYTHONPATH": os.pathsep.join([*paths, str(root)]),
        # openpyxl imports numpy, whose threads would each claim a share of the memory limit.
        "OPENBLAS_NUM_THREADS": "1",
    }
