"""Snakemake as the launcher starts it: it and its jobs end when the launcher does, even by kill -9.

The launcher holds the other end of standard input, and makes this process a group's leader. It
starts this while it checks the study, and then sends a line with what to run.
"""

import json
import os
import signal
import sys
import tempfile
import threading
from concurrent.futures import Future

from fdtlearn.cli.job import collect_garbage_rarely
from fdtlearn.cli.warm import start_server


def _follow_launcher(orders: Future[bytes]) -> None:
    with os.fdopen(0, "rb", buffering=0) as launcher:
        if line := launcher.readline():
            orders.set_result(line)
            launcher.read(1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    collect_garbage_rarely()
    import snakemake.script  # noqa: F401 - Every script's first lines need it.

    if ahead := json.loads(sys.argv[1]):
        start_server(ahead)
    orders = Future[bytes]()
    threading.Thread(target=_follow_launcher, args=(orders,), daemon=True).start()

    from snakemake.cli import get_argument_parser, main

    get_argument_parser()  # Which loads the plugins
    tempfile.tempdir, *arguments = json.loads(orders.result())
    try:
        main(arguments)
    except SystemExit as end:
        if end.code:
            raise
    # Python would spend most of a second taking Snakemake apart, and the launcher tidies up.
    sys.stdout.flush()
    os._exit(0)
