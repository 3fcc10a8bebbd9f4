"""Builds a shard's HNSW graph. A program of its own, since the engine holds the GIL all the while.

python graph.py ENGINE_FOLDER NICENESS
"""

import os
import sys

import qdrant_edge as edge

from kb.lifeline import die_with_parent


def build(folder: str, niceness: int) -> None:
    die_with_parent(sys.stdin.fileno())
    if sys.platform != "win32":
        os.nice(niceness)
    engine = edge.EdgeShard.load(folder)
    engine.optimize()
    engine.flush()
    engine.close()


if __name__ == "__main__":
    build(sys.argv[1], int(sys.argv[2]))
