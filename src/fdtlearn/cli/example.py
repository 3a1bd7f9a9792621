"""`fdtlearn example`: write a study that is ready to run."""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fdtlearn.errors import InputError


class Example(StrEnum):
    DEMO = "demo"
    FLY = "fly"
    RAT = "rat"
    SWITCHING = "switching"
    BUCKET = "bucket"
    HELICOPTER = "helicopter"
    PURSUIT = "pursuit"
    PURKINJE = "purkinje"


_SIMULATED = (Example.DEMO, Example.FLY, Example.RAT, Example.SWITCHING)


def example(
    name: Annotated[
        Example,
        typer.Argument(
            case_sensitive=False,
            metavar="NAME",
            help=(
                "Simulated: demo, fly, rat, switching. Public recordings: bucket, helicopter, "
                "pursuit, purkinje."
            ),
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
    if source and name in _SIMULATED:
        raise InputError(f"The {name} example is simulated, so it needs no files: drop --from.")

    from fdtlearn.examples.public import write_public_example
    from fdtlearn.examples.simulated import write_fly_study, write_rat_study, write_switching_study
    from fdtlearn.experiments.simulate.studies import (
        demo_subjects,
        require_empty,
        write_table_study,
    )

    require_empty(folder)
    match name:
        case Example.DEMO:
            write_table_study(demo_subjects(seed), folder)
        case Example.FLY:
            write_fly_study(folder, seed)
        case Example.RAT:
            write_rat_study(folder, seed)
        case Example.SWITCHING:
            write_switching_study(folder, seed)
        case _:
            write_public_example(name.value, folder, source)
    typer.echo(f"Wrote {folder}. Next: fdtlearn run {shlex.quote(str(folder))}")
