"""`fdtlearn init`: list the signals in a folder's files, and draft a study of them."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fdtlearn.errors import InputError

if TYPE_CHECKING:
    from fdtlearn.ingest.draft.survey import Surveyed

MOST_SIGNALS = 40
_COMMENT = """\
Drafted from the names and values of signals: check each guess, then run `fdtlearn check`.
A key here holds for every row of the sample sheet, and a filled cell there overrides it.
Other keys that are often needed:
  time_unit: ms               s, ms, us or step
  step: 0.02                  bin spikes or decimate to this many seconds
  response_type: spike_times  or spike_counts, choices, stays
  stimulus_transform: log
  valid_range: [-25, 25]      mask the response outside this, and `margin` seconds around"""
_MEANINGS = {
    "stimulus": "the signal that holds the tracked quantity",
    "response": "the signal that holds the subject's estimate",
    "waveform_rate": "the waveform's sampling rate in Hz",
    "rate": "the sampling rate in Hz (or `time`, the name of a time vector)",
}


def init(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder of recordings.")],
) -> None:
    """List the signals in a folder's files, and draft study.yaml and a sample sheet."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the folder that holds the recordings.")

    from fdtlearn.files import STUDY_FILE
    from fdtlearn.ingest.draft.drafting import draft_study
    from fdtlearn.ingest.draft.survey import survey
    from fdtlearn.ingest.study.schema import SHEET_FILE
    from fdtlearn.ingest.study.study_file import write_study
    from fdtlearn.ingest.text.names import listing
    from fdtlearn.labels import printable

    files = survey(folder)
    for line in _listing(files):
        typer.echo(printable(line))
    if existing := [name for name in (STUDY_FILE, SHEET_FILE) if (folder / name).exists()]:
        raise InputError(
            f"{folder / existing[0]} exists, and was left as it is. Edit it, or move it away to "
            "get a new draft."
        )
    draft = draft_study(files, folder)
    study = write_study(folder, draft.options, draft.samples, _COMMENT)
    if draft.samples is None:
        typer.echo(f"Wrote {study}.")
    else:
        typer.echo(f"Wrote {study} and {SHEET_FILE}. Check its subjects and conditions.")
    guesses = draft.options | draft.options.get("columns", {})
    guesses |= {f"regressor {k}": v for k, v in draft.options.get("regressors", {}).items()}
    for key, guess in guesses.items():
        if isinstance(guess, str):
            typer.echo(printable(f"Guessed {key}: {guess}"))
    for remark in draft.remarks:
        typer.echo(printable(remark))
    if unread := [file.name for file in files if file.fault]:
        typer.echo(printable(f"Could not be read, for the causes above: {listing(unread)}"))
    if unused := [name for name in draft.left_out if name not in unread]:
        typer.echo(printable(f"Not used: {listing(unused)}"))
    for key in draft.open_keys:
        typer.echo(f"Fill in `{key}`: {_MEANINGS[key]}")
    if {"stimulus", "response"} & set(draft.open_keys):
        for pair in draft.candidates[:6]:
            typer.echo(printable(f"Candidate: `{pair.response}` follows `{pair.shown}`"))
    typer.echo(f"Next: fdtlearn check {shlex.quote(str(folder))}")


def _listing(files: "list[Surveyed]") -> list[str]:
    """Files with the same signals are listed once."""
    alike: dict[tuple[str, ...], list[Surveyed]] = {}
    for file in files:
        alike.setdefault((file.fault, *(each.address for each in file.signals)), []).append(file)
    lines = []
    for first, *others in alike.values():
        lines.append(first.name + (f" (and {len(others)} more like it)" if others else ""))
        shown = first.signals[:MOST_SIGNALS]
        width = max((len(signal.address) for signal in shown), default=0)
        lines += [f"  {signal.address:{width}}  {signal.description}" for signal in shown]
        if len(first.signals) > len(shown):
            lines.append(f"  and {len(first.signals) - len(shown)} more signals")
        if not shown:
            lines.append(f"  {first.fault or 'no signals'}")
        lines.append("")
    return lines
