"""A process that loads the libraries once, and forks to do each job of a local run.

A job's own Python would spend longer on its imports than most jobs spend on their work.
"""

import os
import pickle
import socket
import socketserver
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from select import select

SOCKET = "FDTLEARN_WARM_SOCKET"  # It lies in a folder that only this user can enter.
_KILLED = 137
_STAGES = ("pipeline.jobs.ingest", "pipeline.jobs.estimate", "pipeline.jobs.pool", "report.job")


def hand_over(work: Callable[[], None]) -> None:
    """Have the server do the work, and exit as the work does."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ[SOCKET])
        connection.sendall(pickle.dumps((os.getcwd(), work)))  # noqa: PTH109
        with connection.makefile("rb") as replies:
            reply = replies.read()
    sys.exit(pickle.loads(reply) if reply else _KILLED)


def start_server() -> None:
    """Call this before any thread starts. The server ends with its process group."""
    with _Server(os.environ[SOCKET], _Job) as server:
        if os.fork():
            return
        try:
            # The launcher reads standard error until its last holder has gone.
            for stream in range(3):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            _load_between_jobs(server)
            server.serve_forever()
        finally:
            os._exit(1)


def _load_between_jobs(server: "_Server") -> None:
    """What a later stage needs is loaded while an earlier one runs."""
    for name in _STAGES:
        with suppress(Exception):  # The job itself will meet the fault, and log it.
            module = import_module(f"fdtlearn.{name}")
            getattr(module, "warm_up", lambda: None)()
        server.handle_request()
        while select([server], [], [], 0)[0]:
            server.handle_request()


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = request_queue_size = 1024  # Snakemake decides how many jobs run.


class _Job(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        folder, work = pickle.load(self.rfile)
        os.chdir(folder)
        status = None
        try:
            work()
        except SystemExit as stop:
            status = stop.code
        self.wfile.write(pickle.dumps(status))
