"""Builds a shard's HNSW graph. A program of its own, since the engine holds the GIL all the while.

python graph.py ENGINE_FOLDER NICENESS
"""

import os
import select
import signal
import sys

import qdrant_edge as edge


def _die_with_parent() -> None:
    """Nothing is written to standard input. Have the kernel kill this process when it closes."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(0, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
        if select.select([0], [], [], 0)[0]:
            sys.exit("The process that asked for the build has ended.")


def build(folder: str, niceness: int) -> None:
    _die_with_parent()
    if sys.platform != "win32":
        os.nice(niceness)
    engine = edge.EdgeShard.load(folder)
    engine.optimize()
    engine.flush()
    engine.close()


if __name__ == "__main__":
    build(sys.argv[1], int(sys.argv[2]))
