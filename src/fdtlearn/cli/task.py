"""`fdtlearn task`: a plan as a page that people play."""

import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from fdtlearn.errors import InputError


def task(
    plan: Annotated[Path, typer.Argument(metavar="PLAN", help="The folder of a `plan --task`.")],
    serve: Annotated[
        bool, Option("--serve", help="Open the page here, save each trial, and run the analysis.")
    ] = False,
    instructions: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Plain text to show in place of ours.", exists=True, dir_okay=False
        ),
    ] = None,
    completion_url: Annotated[str, Option(metavar="URL", help="Where people go at the end.")] = "",
) -> None:
    """Write task.html, with which people do a planned task in a browser."""
    from fdtlearn.task.page import PAGE, write_page

    try:
        text = instructions.read_text("utf-8-sig") if instructions else ""
    except UnicodeError:
        raise InputError(f"{instructions} is not UTF-8 text. Save it as that.") from None
    # Serving a page that is there keeps the lab's instructions.
    if not (serve and (plan / PAGE).is_file()) or text or completion_url:
        write_page(plan, text, completion_url)
    if serve:
        return _serve(plan)
    typer.echo(
        f"Wrote {plan / PAGE}. Open it, or put it on a web host or in JATOS.\nPut each person's "
        f"file in {plan}, then: fdtlearn run {shlex.quote(str(plan))}"
    )


def _serve(plan: Path) -> None:
    import webbrowser

    from fdtlearn.task.server import RESULTS, TaskServer

    def analyse() -> bool:
        folder = plan.absolute()
        command = [sys.executable, "-m", "fdtlearn", "run", folder, "--out", folder / RESULTS]
        return subprocess.run(list(map(str, command)), check=False).returncode == 0

    with TaskServer(plan, analyse) as server, suppress(KeyboardInterrupt):
        typer.echo(f"The task is at {server.url}\nPress Ctrl+C when everyone has finished.")
        webbrowser.open(server.url)
        server.serve_forever()
