"""Snakemake as the launcher starts it: it and its jobs end when the launcher does, even by kill -9.

The launcher holds the other end of standard input, and makes this process a group's leader.
"""

import os
import signal
import threading

from fdtlearn.cli.job import collect_garbage_rarely
from fdtlearn.cli.warm import SOCKET, start_server


def _end_with_launcher() -> None:
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    collect_garbage_rarely()
    if SOCKET in os.environ:
        start_server()
    threading.Thread(target=_end_with_launcher, daemon=True).start()

    from snakemake.cli import main

    main()
