"""Ending a child process with its parent."""

import os
import select
import signal
import sys


def die_with_parent(lifeline: int) -> None:
    """Have the kernel kill this process group when the pipe closes, even in the midst of C code.

    The process must lead its group, and nothing may be written to the pipe. PR_SET_PDEATHSIG would fire
    when the thread that started the child ends, not the process.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        watch = select.poll()
        watch.register(lifeline, select.POLLIN)
        if watch.poll(0):
            sys.exit("The process that started this one has ended.")
