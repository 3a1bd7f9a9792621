"""Serve the page to this computer alone, and save each person's log in the plan's folder."""

import hashlib
import json
import re
import secrets
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from fdtlearn.files import write_text
from fdtlearn.task.page import PAGE
from fdtlearn.task_logs import FOLDER, FORMAT, log_files, plan_id

RESULTS = "results"
MAX_BYTES = 2**26  # Half an hour at 240 Hz is a quarter of this.


class TaskServer(ThreadingHTTPServer):
    """`analyse` is called as each person finishes, and says whether it succeeded.

    Only a page that was opened at `url` knows the secret in it.
    """

    def __init__(self, folder: Path, analyse: Callable[[], bool], port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.folder, self.analyse, self.plan = folder, analyse, plan_id(folder)
        self.host, self.root = f"127.0.0.1:{self.server_port}", f"/{secrets.token_urlsafe(12)}/"
        self.url = f"http://{self.host}{self.root}?served"
        self.saving, self.analysing = threading.Lock(), threading.Lock()

    def save(self, log: dict[str, Any]) -> HTTPStatus:
        if (log["format"], log["plan"]) != (FORMAT, self.plan) or not log["subject"].strip():
            return HTTPStatus.BAD_REQUEST
        name, text = log["subject"].casefold(), json.dumps(log, separators=(",", ":")) + "\n"
        readable = re.sub(r"[^a-z0-9]+", "-", name).strip("-")[:40] or "subject"
        path = (
            self.folder
            / FOLDER
            / f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:8]}.json"
        )
        with self.saving:
            if path.exists():
                held = json.loads(path.read_bytes())
                if held["session"] != log["session"]:
                    return HTTPStatus.CONFLICT
                if _size(held) > _size(log):  # From a second tab, which is behind
                    return HTTPStatus.OK
            if log["trials"]:
                write_text(text, path)
        return HTTPStatus.OK

    @property
    def is_one_persons(self) -> bool:
        """Only then may the page lead to the report."""
        return len(log_files(self.folder)) == 1


def _size(log: dict[str, Any]) -> int:
    return sum(len(trial["time"]) for trial in log["trials"])


class _Handler(SimpleHTTPRequestHandler):
    server: TaskServer
    timeout = 30

    def _asked(self) -> str | None:
        """The path below the secret, if the request is to this server by its own name."""
        path, root = self.path.partition("?")[0], self.server.root
        is_own = self.headers["Host"] == self.server.host and path.startswith(root)
        return path.removeprefix(root) if is_own else None

    def send_head(self) -> Any:
        asked = self._asked()
        is_result = asked and asked.startswith(f"{RESULTS}/") and self.server.is_one_persons
        if asked != "" and not (is_result and re.fullmatch(r"[\w/-]+\.\w+", asked or "")):
            return self.send_error(HTTPStatus.NOT_FOUND)
        self.directory, self.path = str(self.server.folder), f"/{asked or PAGE}"
        return super().send_head()

    def do_POST(self) -> None:
        asked, size = self._asked(), self.headers["Content-Length"] or ""
        if (
            asked not in ("save", "finish")
            or self.headers["Origin"] != f"http://{self.server.host}"
        ):
            return self.send_error(HTTPStatus.FORBIDDEN)
        if not size.isdecimal() or int(size) > MAX_BYTES:
            return self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        body, report = self.rfile.read(int(size)), ""
        try:
            status = self.server.save(json.loads(body)) if asked == "save" else HTTPStatus.OK
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            status = HTTPStatus.BAD_REQUEST
        except OSError as fault:
            print(f"A log could not be saved: {fault}. The page still holds it, and will offer it.")
            status = HTTPStatus.INSUFFICIENT_STORAGE
        if asked == "finish":
            with self.server.analysing:
                is_shown = self.server.analyse() and self.server.is_one_persons
            report = f"{RESULTS}/report.html" if is_shown else ""
        self.send_response(status)
        self.end_headers()
        self.wfile.write(report.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not printed, since their paths hold the secret."""
