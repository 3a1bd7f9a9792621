"""The `fdtlearn` command: its subcommands, and what each exit status means."""

import io
import sys
from typing import Annotated

import typer

from fdtlearn import __version__
from fdtlearn.cli import bounds, check, example, init, plan, reproduce, run, simulate, task
from fdtlearn.cli.job import collect_garbage_rarely
from fdtlearn.errors import InputError, RunFailed

# Command modules import heavy libraries inside their functions, so that --help is instant.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"fdtlearn {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """What kind of learner is it? The exponent ν from recordings of a tracked stimulus."""


app.command()(run.run)
app.command()(init.init)
app.command()(check.check)
app.command()(plan.plan)
app.command()(task.task)
app.command()(simulate.simulate)
app.command()(example.example)
app.command()(bounds.bounds)
app.command()(reproduce.reproduce)


def main(arguments: list[str] | None = None) -> None:
    """Exit 0 when the command did its work, 2 when the input is at fault, and 1 otherwise."""
    collect_garbage_rarely()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Not every terminal has ν.
            stream.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="fdtlearn")
    except MemoryError:
        sys.exit("Error: there is too little memory for this. Give a longer `step`, or fewer data.")
    except (InputError, RunFailed, OSError) as error:
        typer.echo("\n".join([f"Error: {error}", *getattr(error, "__notes__", ())]), err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
