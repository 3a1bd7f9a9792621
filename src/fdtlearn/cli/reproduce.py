"""`fdtlearn reproduce`: recompute the source papers' results, and check each figure."""

import csv
from pathlib import Path
from typing import Annotated

import typer

from fdtlearn.cli.launch import launcher
from fdtlearn.cli.options import Cores
from fdtlearn.pipeline.store.layout import REPORT
from fdtlearn.reproduce.parts import PARTS


def reproduce(
    out: Annotated[Path, typer.Option(help="The results folder.")] = Path("results/reproduction"),
    cores: Cores = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="PART", help=f"One of {', '.join(PARTS)}. May be repeated."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the simulations.")] = 0,
) -> None:
    """Recompute the theory's figures with real learners, and say which hold."""
    from fdtlearn.cli.locking import locked
    from fdtlearn.pipeline.jobs.reproduce import CLAIMS, describe_reproduction, refuse_folder_in_use
    from fdtlearn.pipeline.store.publishing import is_current, withdraw

    provenance = describe_reproduction(only or (), seed)
    with locked(out):
        refuse_folder_in_use(out)
        if not is_current(out, provenance):
            withdraw(out)
            with launcher(out, cores) as launch:
                launch("reproduce", {"provenance": provenance})
        with (out / CLAIMS).open(encoding="utf-8", newline="") as file:
            claims = list(csv.DictReader(file, delimiter="\t"))
    failed = [claim for claim in claims if claim["holds"] != "true"]
    typer.echo(f"{len(claims) - len(failed)} of {len(claims)} claims hold.")
    for source in dict.fromkeys(claim["source"] for claim in claims):
        holds = [claim["holds"] == "true" for claim in claims if claim["source"] == source]
        typer.echo(f"  {source}: {sum(holds)} of {len(holds)}")
    for claim in failed:
        value, low, high = (float(claim[name] or "nan") for name in ("measured", "low", "high"))
        typer.echo(f"Fails: {claim['claim']}. {value:.4g} is not in {low:.4g} to {high:.4g}.")
    typer.echo(f"Table: {out / CLAIMS}\nReport: {out / REPORT}")
