"""`fdtlearn check`: show how a study was understood, before anything is fitted."""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fdtlearn.cli.options import LearnerFiles, ResponseTypeOption, StudyPath
from fdtlearn.errors import InputError

if TYPE_CHECKING:
    from fdtlearn.traces import Subject

MOST_SUBJECTS = 3
_HEADER = ("condition", "trials", "length", "step", "kind", "Σ", "τ", "drive", "response", "masked")


def check(
    path: StudyPath,
    subject: Annotated[
        list[str] | None,
        typer.Option(help="Show this subject. May be repeated.  [default: the first three]"),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(help="A .png or .pdf to write.  [default: results/<name>-check.png]"),
    ] = None,
    response_type: ResponseTypeOption = None,
    learner_file: LearnerFiles = None,
) -> None:
    """Read a study, show what was understood, and plot its stimuli and responses."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a table, or a folder with a study.yaml.")
    if plot and plot.suffix.lower() not in (".png", ".pdf"):
        raise InputError(f"--plot is {plot}, but its name must end in .png or .pdf.")

    from fdtlearn.fit.design.settling import stray_covariates
    from fdtlearn.ingest.assemble.opening import open_study, unused_columns
    from fdtlearn.ingest.assemble.subjects import read_subjects
    from fdtlearn.ingest.text.names import listing, suggestion
    from fdtlearn.labels import printable
    from fdtlearn.learners.learner_files import rules_in
    from fdtlearn.pipeline.wanted import Wanted
    from fdtlearn.pool.effect_design import cells_of, require_supported
    from fdtlearn.report.wording import counted

    study = open_study(path, {"response_type": response_type} if response_type else {})
    wanted = Wanted.of(study.options, [e for file in learner_file or () for e in rules_in(file)])
    shown: list[Subject] = []
    labels, cells, covariates = [], [], []
    cautions: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for each in read_subjects(study):
        labels.append((each.name, each.group))
        cells += cells_of(each)
        covariates.append(each.covariates)
        for learner in wanted.own:
            learner.told(each)
        for trial in (trial for condition in each.conditions for trial in condition.trials):
            gaps = int((trial.response != trial.response).sum())
            counts.update({"samples": len(trial.response) - gaps, "gaps": gaps})
        counts.update({f"left out as {cause}": n for cause, n in each.omitted.items()})
        for code, message in each.cautions.items():
            cautions.setdefault(code, f"Caution ({each.name}): {message}")
        if each.name in subject if subject else len(shown) < MOST_SUBJECTS:
            shown.append(each)
    for (name, _), strays in zip(labels, stray_covariates(covariates), strict=True):
        cautions |= {f"{name} {key}": f"Caution ({name}): {said}" for key, said in strays.items()}
    require_supported(wanted.effects, cells)
    names, groups = (dict.fromkeys(column) for column in zip(*labels, strict=True))
    for name in set(subject or ()) - set(names):
        raise InputError(f"There is no subject `{name}` in {path}.{suggestion(name, names)}")

    typer.echo(printable(f"{counted(len(names), 'subject')}: {listing(names, 8)}"))
    typer.echo(printable(f"{counted(len(groups), 'group')}: {listing(groups, 8)}"))
    for learner in wanted.own:
        how = "compiled" if learner.is_compiled else "slow, since numba cannot compile it"
        typer.echo(printable(f"Your learner `{learner.name}` is {how}."))
    if unused := unused_columns(study):
        typer.echo(printable(f"Columns not used: {listing(unused, 40)}"))
    typer.echo("; ".join(f"{count:,} {what}" for what, count in counts.items()) + "\n")
    for each in shown:
        typer.echo(printable(f"{each.name}, group {each.group}"))
        unit = "step" if each.in_steps else study.presentation.time_unit
        rows = [_HEADER, *_condition_rows(each, unit)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            typer.echo(printable("  ".join(["", *map(str.ljust, row, widths)]).rstrip()))
        typer.echo()
    for message in cautions.values():
        typer.echo(printable(message))
    if any(each.conditions for each in shown):
        from fdtlearn.report.quick_look import save_quick_look

        plot = plot or Path("results", f"{study.name}-check.png")
        save_quick_look(shown[:MOST_SUBJECTS], study.presentation, plot)
        typer.echo(f"Plot: {plot}")
    typed = ["--response-type", response_type] if response_type else []
    typed += [word for file in learner_file or () for word in ("--learner-file", str(file))]
    typer.echo(f"Next: fdtlearn run {shlex.join([str(path), *typed])}")


def _condition_rows(subject: "Subject", unit: str) -> list[tuple[str, ...]]:
    import numpy as np

    from fdtlearn.fit.drive.measuring import measure_drives
    from fdtlearn.fit.trace.subject import FEWEST_SAMPLES
    from fdtlearn.report.wording import number, percent

    moving = [
        condition
        for condition in subject.conditions
        if any(len(t.stimulus) >= FEWEST_SAMPLES and np.ptp(t.stimulus) for t in condition.trials)
    ]
    with np.errstate(all="ignore"):
        drives = dict(zip(moving, measure_drives(moving), strict=True))
    rows = []
    for condition in subject.conditions:
        responses = np.concatenate([trial.response for trial in condition.trials])
        known = responses[np.isfinite(responses)]
        still = "too short or constant" if subject.has_stimulus else "not logged"
        motion: tuple[str, ...] = (still, "", "", "")
        if drive := drives.get(condition):
            measures = number(drive.sigma), number(drive.tau)
            motion = (drive.kind, *measures, f"{drive.name} {number(drive.value)}")
        length = len(responses) * condition.step / len(condition.trials)
        masked = (f"{percent(n / len(responses))} {why}" for why, n in condition.masked.items())
        rows.append(
            (
                condition.name,
                str(len(condition.trials)),
                f"{number(length, 4)} {unit}{'s' * (unit == 'step')}",
                number(condition.step),
                *motion,
                f"{number(known.mean())} ± {number(known.std())}" if len(known) else "none",
                ", ".join(masked),
            )
        )
    return rows
