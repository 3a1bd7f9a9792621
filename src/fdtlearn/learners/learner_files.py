"""The learners in a user's Python file, which only the command line or Snakemake's config names."""

import traceback
from functools import cache
from pathlib import Path
from runpy import run_path

from fdtlearn.errors import InputError
from fdtlearn.learners.step_rule import StepRule


def rules_in(path: Path | str) -> list[StepRule]:
    if not Path(path).is_file():
        raise InputError(f"The learner file {path} does not exist.")
    return _rules_in(str(path), Path(path).read_bytes())


@cache
def _rules_in(path: str, content: bytes) -> list[StepRule]:
    try:
        names = run_path(path, run_name="learner_file")
    except (Exception, SystemExit) as error:
        lines = [
            each.lineno for each in traceback.extract_tb(error.__traceback__) if each[0] == path
        ]
        where = f", line {lines[-1]}" if lines else ""
        raise InputError(
            f"The learner file {path}{where} failed to import ({type(error).__name__}: {error})."
        ) from None
    rules = {id(each): each for each in names.values() if isinstance(each, StepRule)}
    if not rules:
        raise InputError(
            f"The learner file {path} holds no learner. Assign one to a name, as in "
            "`mine = StepRule('mine', update, {'gain': (0, 1)})`."
        )
    return list(rules.values())
