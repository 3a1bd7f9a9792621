"""`fdtlearn run`: from recordings to verdicts, tables and a report."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from fdtlearn.cli.launch import launcher
from fdtlearn.cli.options import Cores, LearnerFiles, ResponseTypeOption, StudyPath
from fdtlearn.cli.warm import REPORT_AHEAD, TABLES_AHEAD
from fdtlearn.errors import InputError
from fdtlearn.files import is_yaml


def run(
    path: StudyPath,
    snakemake_arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- SNAKEMAKE_ARGS]", help="Passed on to Snakemake."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The results folder.  [default: results/<name of PATH>]")
    ] = None,
    cores: Cores = None,
    tables_only: Annotated[
        bool, typer.Option("--tables-only", help="Skip reference learners, figures and the report.")
    ] = False,
    detail: Annotated[
        list[str] | None,
        typer.Option(metavar="SUBJECT", help="Show this subject's figures. May be repeated."),
    ] = None,
    slurm: Annotated[
        bool, typer.Option("--slurm", help="Submit the jobs to a Slurm cluster.")
    ] = False,
    response_type: ResponseTypeOption = None,
    learner_file: LearnerFiles = None,
) -> None:
    """Estimate ν for every subject, and write the tables and a report."""
    extra = snakemake_arguments or []
    _check_arguments(path, extra, slurm)
    if detail and tables_only:
        raise InputError("--detail adds figures, which --tables-only skips. Leave one of them out.")

    from fdtlearn.cli.preparing import Request, input_stamps, prepared

    overrides = {"response_type": response_type} if response_type else {}
    is_chosen, out = out is not None, out or Path("results", _name(path))
    asked = Request(path, out, is_chosen, tables_only, detail or (), overrides, learner_file or ())
    profile, ahead = "slurm" if slurm else "local", TABLES_AHEAD if tables_only else REPORT_AHEAD
    with launcher(out, cores, extra, profile, ahead) as launch, prepared(asked) as manifest:
        before = input_stamps(manifest)
        _bring_up_to_date(out, manifest, launch, bool(extra))
    if changed := [name for name, stamp in input_stamps(manifest).items() if stamp != before[name]]:
        typer.echo(
            f"Warning: {', '.join(changed[:5])} changed during the run. These results are of the "
            "earlier content, so run again.",
            err=True,
        )


def _bring_up_to_date(
    out: Path, manifest: dict[str, Any], launch: Callable[..., None], has_arguments: bool
) -> None:
    from fdtlearn.pipeline.store.publishing import is_current, withdraw

    provenance = manifest["provenance"]
    if has_arguments:
        # They may ask for a dry run, so the workflow decides whether to withdraw.
        launch("publish", manifest)
    elif not is_current(out, provenance):
        withdraw(out)
        launch("publish", manifest)
    if is_current(out, provenance):
        from fdtlearn.cli.verdicts import print_verdicts

        print_verdicts(out)


def _check_arguments(path: Path, extra: list[str], slurm: bool) -> None:
    from importlib.util import find_spec

    if extra and not extra[0].startswith("-"):
        raise InputError(
            f"Expected one PATH, but {extra[0]} follows {path}. Quote a name that has spaces; to "
            "analyse several files together, put them in a folder and run `fdtlearn init` on it."
        )
    if slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise InputError("--slurm needs a plugin: pip install snakemake-executor-plugin-slurm")


def _name(path: Path) -> str:
    # A link keeps its own name, as it does when it names the subject.
    path = Path(os.path.normpath(path.absolute()))
    if path.is_dir():
        return path.name
    return path.parent.name if is_yaml(path) else path.stem
