import os
import subprocess
import sys

import pytest

from tests.helpers import ROOT

SCRIPT = """
import os, sys
from core.memory import restart_with_small_heap
restart_with_small_heap()
settings = [os.environ[name] for name in ("GLIBC_TUNABLES", "MALLOC_ARENA_MAX")]
print(os.getpid(), *settings, *sys.argv[1:], input(), sep="\\n")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="glibc is Linux's")
def test_the_restart_keeps_the_process_its_input_and_the_operators_settings():
    env = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.mxfast=64", "MALLOC_ARENA_MAX": "2"}
    command = [sys.executable, "-c", SCRIPT, "when is it?", "--json"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, env=env, **pipes) as process:
        pid, tunables, heaps, *given = process.communicate("typed\n")[0].splitlines()
    assert (int(pid), given) == (process.pid, ["when is it?", "--json", "typed"])
    assert "tcache_count=0" in tunables
    assert tunables.endswith(":glibc.malloc.mxfast=64")
    assert heaps == "2"
