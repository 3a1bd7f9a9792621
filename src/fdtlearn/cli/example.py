"""`fdtlearn example`: write a study that is ready to run."""

import shlex
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from fdtlearn.errors import InputError

Simulated = Literal["demo", "fly", "rat", "switching"]
Public = Literal["bucket", "helicopter", "pursuit", "purkinje"]


def example(
    name: Annotated[
        Literal["yourself", Simulated, Public],
        typer.Argument(
            case_sensitive=False,
            metavar="NAME",
            help="A task to try on `yourself`. "
            f"Simulated: {', '.join(get_args(Simulated))}. "
            f"Public recordings: {', '.join(get_args(Public))}.",
        ),
    ],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder to write it to.")],
    source: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="FOLDER",
            help="Take a public data set from here, such as a clone of its repository.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds a simulated study.")] = 0,
) -> None:
    """Write an example study that is ready to run."""
    if source and name not in get_args(Public):
        raise InputError(f"The {name} example is simulated, so it needs no files: drop --from.")
    if name == "yourself":
        return _write_yourself(folder, seed)

    from fdtlearn.examples.public import write_public_example
    from fdtlearn.examples.simulated import SIMULATED_EXAMPLES
    from fdtlearn.experiments.simulate.studies import require_empty

    require_empty(folder)
    if name in SIMULATED_EXAMPLES:
        SIMULATED_EXAMPLES[name](folder, seed)
    else:
        write_public_example(name, folder, source)
    typer.echo(f"Wrote {folder}. Next: fdtlearn run {shlex.quote(str(folder))}")


def _write_yourself(folder: Path, seed: int) -> None:
    from fdtlearn.experiments.planning.cursor_plans import CursorTask, write_cursor_plan
    from fdtlearn.experiments.simulate.studies import require_empty
    from fdtlearn.task.page import write_page

    require_empty(folder)
    write_cursor_plan(folder, CursorTask(), 4, seed, "What kind of learner is your hand?")
    typer.echo(
        f"Wrote {write_page(folder)}. Next: fdtlearn task {shlex.quote(str(folder))} --serve"
    )
