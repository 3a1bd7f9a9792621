"""The fork server: it loads the libraries once, and forks to do each job of a local run.

A job's own Python would spend longer on its imports than most jobs spend on their work.
"""

import gc
import os
import pickle
import socket
import socketserver
import struct
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from io import BufferedIOBase
from select import select
from typing import Any, NoReturn

# The name of a socket in Linux's abstract namespace, which leaves no file behind after a kill.
SOCKET = "FDTLEARN_WARM_SOCKET"
# What is loaded once a rule's job has begun, since the next stage needs it. "" is the start.
TABLES_AHEAD = {
    "": "pipeline.jobs.ingest",
    "ingest": "pipeline.jobs.estimate",
    "estimate": "pipeline.jobs.pool",
}
REPORT_AHEAD = TABLES_AHEAD | {"pool": "pipeline.jobs.reference report.job"}
_SECONDS_BETWEEN_JOBS = 0.05  # Of those that Snakemake starts together
_CREDENTIALS = struct.Struct("iII")  # process, user, group


def hand_over(rule: str, work: Callable[[], object]) -> int | None:
    """Have the server do the work. Returns its exit status, or minus the signal that ended it.

    None means that there is no server, or that it has gone, and the work is still to do.
    """
    if SOCKET not in os.environ:
        return None
    with socket.socket(socket.AF_UNIX) as connection, suppress(ConnectionError):
        connection.connect(f"\0{os.environ[SOCKET]}")
        if _is_this_user(connection):
            connection.sendall(pickle.dumps((rule, os.getcwd(), work)))  # noqa: PTH109
            with connection.makefile("rb") as replies:
                fault, _, status = replies.read().decode(errors="replace").rpartition("\n")
                sys.stderr.write(fault)
                return int(status) if status else None
    return None


def start_server(ahead: dict[str, str]) -> None:
    """Call this before any thread starts. The server ends with its process group."""
    os.environ[SOCKET] = f"fdtlearn-{os.urandom(16).hex()}"
    with _Server(f"\0{os.environ[SOCKET]}", _Job) as server:
        if os.fork():
            return
        try:
            # The launcher reads standard error until its last holder has gone.
            for stream in range(3):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            while True:
                _load(ahead.pop(server.rule, ""))
                server.handle_request()
                while select([server], [], [], _SECONDS_BETWEEN_JOBS)[0]:
                    server.handle_request()
        finally:
            os._exit(1)


def _is_this_user(connection: socket.socket) -> bool:
    """An abstract socket has no permissions, so each end asks who holds the other."""
    peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    return _CREDENTIALS.unpack(peer)[1] == os.geteuid()


def _load(names: str) -> None:
    for name in names.split():
        with suppress(Exception):  # The job itself will meet the fault, and log it.
            getattr(import_module(f"fdtlearn.{name}"), "warm_up", lambda: None)()
    gc.freeze()  # Or else a job's collections would copy every page that it shares with the server.


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = request_queue_size = 1024  # Snakemake decides how many jobs run.
    rule = ""  # Of the latest job, but for `withdraw`, which runs beside the first stage

    def verify_request(self, request: Any, client_address: Any) -> bool:
        if not _is_this_user(request):
            return False
        with request.makefile("rb") as message:
            rule, *self.job = pickle.load(message)
        self.rule = self.rule if rule == "withdraw" else rule
        return True


class _Job(socketserver.StreamRequestHandler):
    server: _Server

    def handle(self) -> None:
        """Fork once more, since only a parent can tell which signal ended the work."""
        self.server.socket.close()
        worker = os.fork() or _work_and_exit(self.wfile, *self.server.job)
        self.wfile.write(b"\n%d" % os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]))


def _work_and_exit(replies: BufferedIOBase, folder: str, work: Callable[[], object]) -> NoReturn:
    try:
        os.chdir(folder)
        work()
        os._exit(0)
    except SystemExit as end:
        os._exit(end.code if isinstance(end.code, int) else 1)
    except Exception:  # A script has no log until its job begins.
        replies.write(traceback.format_exc().encode(errors="replace"))
    finally:
        os._exit(1)
