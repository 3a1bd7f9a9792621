"""Guess the columns of a task in steps, from their names and then from their values."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.ingest.draft.survey import Surveyed
from fdtlearn.ingest.formats import open_source
from fdtlearn.ingest.formats.addresses import Leaf
from fdtlearn.ingest.formats.tree import Signal
from fdtlearn.ingest.signals.choices import likely_options
from fdtlearn.ingest.signals.reading import read_labels
from fdtlearn.ingest.signals.series import CLOCK_NAMES
from fdtlearn.ingest.study.schema import MOST_OPTIONS
from fdtlearn.ingest.text.names import listing, words_in

# In order of preference
_NAMES = {
    role: names.split()
    for role, names in {
        "choice": "choice choices chosen response resp deck arm action decision selected selection "
        "pick guess key keys button option side",
        "estimate": "estimate prediction response resp slider bucket report guess rating hand",
        "outcome": "observed outcome reward payoff feedback rewarded points win won gain money "
        "payout score sample observation",
        "stimulus": "stimulus hidden true truth prob probability chance p mu mean target rotation",
        "subject": "subject participant subj sub subjid pid id worker mouse rat monkey animal",
        "time": "time trial step t idx index round n",
        "condition": "condition cond volatility hazard schedule context cue pair",
        "group": "group genotype diagnosis treatment condition cond",
        "trial": "trial block session run game phase day date",
        "order": "order",
        "forced": "forced",
    }.items()
}
_OF_SOMETHING_ELSE = set("rt latency onset duration prev previous last total cum".split())
_COUNTS = 0.7  # The share of rows on which a counter rises by one
_MOST_ROWS, _MOST_CONDITIONS = 200_000, 24

Test = Callable[[pd.Series], bool]


@dataclass
class DraftedTask:
    """`columns` has the file's name for each of a tidy table's columns."""

    columns: dict[str, str] = field(default_factory=dict)
    keys: dict[str, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def guess_task(path: Path, file: Surveyed) -> DraftedTask | None:
    words = {word for signal in file.signals for word in words_in(signal.address)}
    answers = _NAMES["choice"] + _NAMES["estimate"]
    if words.isdisjoint(_NAMES["outcome"]) or words.isdisjoint(answers):
        return None
    guess = _Guess(_labels_in(path, file))
    if guess.take("time", "time", _counts) is None:
        guess.take("time", None, _counts)
    if not guess.answers():
        return None
    guess.take("stimulus", "stimulus", _are_numbers)
    guess.labels()
    return guess.task


def _labels_in(path: Path, file: Surveyed) -> pd.DataFrame:
    """The vectors that have the usual length, as text."""
    names = [each.address for each in file.signals if each.holds not in ("nothing", "scalar")]
    with open_source(path) as source:
        columns = {
            name: read_labels(source, Leaf(signal, name, {})).squeeze()
            for name in names
            if isinstance(signal := source.root.get(name), Signal)
        }
    shapes = [each.shape for each in columns.values() if each.ndim == 1]
    usual = max(shapes, key=shapes.count, default=None)
    return pd.DataFrame(
        {n: each[:_MOST_ROWS] for n, each in columns.items() if each.shape == usual}
    )


def _numbers(column: pd.Series) -> pd.Series:
    words = column.str.casefold().replace({"true": "1", "false": "0"}).str.replace(",", ".")
    return pd.to_numeric(words, errors="coerce")


def _are_numbers(column: pd.Series) -> bool:
    return bool(_numbers(column).notna().mean() > 0.3 and column.nunique() > 1)


def _counts(column: pd.Series) -> bool:
    return bool((_numbers(column).diff() == 1).mean() > _COUNTS)


def _are_choices(column: pd.Series) -> bool:
    return 1 < column.nunique() <= MOST_OPTIONS and not (_numbers(column) % 1 > 0).any()


def _runs_in_blocks(column: pd.Series) -> bool:
    return bool((column != "").all() and (column != column.shift()).sum() <= len(column) / 8)


def _go_together(one: pd.Series, other: pd.Series) -> float:
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(abs(one.corr(other))))


class _Guess:
    def __init__(self, table: pd.DataFrame) -> None:
        self.table, self.task = table, DraftedTask()

    def _free(self) -> Iterator[str]:
        return (str(name) for name in self.table if name not in self.task.columns.values())

    def take(self, role: str, names: str | None, suits: Test) -> pd.Series | None:
        """The free column with the most telling word, and the fewest others, that suits."""
        wanted = _NAMES[names] if names else [""]
        ranks = {
            name: (min(places), len(words))
            for name in self._free()
            if _OF_SOMETHING_ELSE.isdisjoint(words := words_in(name))
            and (places := [n for n, word in enumerate(wanted) if word in words or not word])
        }
        for name in sorted(ranks, key=ranks.__getitem__):
            if suits(self.table[name]):
                self.task.columns[role] = name
                return self.table[name]
        return None

    def answers(self) -> bool:
        columns, keys = self.task.columns, self.task.keys
        estimates = self.take(
            "response", "estimate", lambda c: _are_numbers(c) and not _are_choices(c)
        )
        choices = None if estimates is not None else self.take("response", "choice", _are_choices)
        keys |= {"response_type": "estimate" if choices is None else "choices", "time_unit": "step"}
        if choices is not None:
            options = likely_options(choices.value_counts().to_dict())
            keys["options"] = ", ".join(options)
            self._regressors(options)
        outcomes = self.take("observed", "outcome", _are_numbers)
        if outcomes is None or "response" not in columns:
            return False
        has_clock = any(words_in(name) == [clock] for name in self._free() for clock in CLOCK_NAMES)
        if "time" not in columns and has_clock:
            if choices is None:
                return False
            keys["rate"] = 1  # The rows are the steps, whatever that clock says.
        news = _numbers(outcomes)
        if choices is None:
            move = _numbers(self.table[columns["response"]]).diff()
            error = news - _numbers(self.table[columns["response"]]).shift()
            if _go_together(move, error) > _go_together(move, error - news.diff()):
                keys["answer"] = "after"
            return True
        stays, first = (choices == choices.shift(-1)) * 1.0, (choices == options[0]) * 1.0
        draws_choices = _go_together(news, first.shift(-1)) > _go_together(news, stays)
        is_shown = len(options) == 2 and draws_choices
        if not is_shown and words_in(columns["observed"]) != ["observed"]:
            columns["reward"] = columns.pop("observed")
        self.take("forced", "forced", _are_choices)
        return True

    def _regressors(self, options: list[str]) -> None:
        """Columns such as `points_left` and `points_right`, with one for each option."""
        ends = [re.compile(rf"(.+?)[\W_]*{re.escape(option)}", re.IGNORECASE) for option in options]
        stems = [
            {found[1]: name for name in self._free() if (found := end.fullmatch(name))}
            for end in ends
        ]
        for stem in (stem for stem in stems[0] if all(stem in each for each in stems)):
            own = [each[stem] for each in stems]
            # Those that change seldom or smoothly are the hidden chances, which no subject saw.
            values = _numbers(self.table[own[0]])
            if values.notna().all() and _go_together(values, values.shift()) < 0.5:
                self.task.keys.setdefault("regressors", {})[stem] = ", ".join(own)
                self.table = self.table.drop(columns=own)

    def labels(self) -> None:
        subjects = self.take("subject", "subject", _runs_in_blocks)
        owner = self.table.index * 0 if subjects is None else subjects

        def describes(column: pd.Series) -> bool:
            return bool((column.groupby(owner).nunique() == 1).all())

        def is_condition(column: pd.Series) -> bool:
            return 1 < column.nunique() <= _MOST_CONDITIONS and bool((column != "").all())

        self.take("condition", "condition", lambda c: is_condition(c) and not describes(c))
        self.take("group", "group", lambda c: describes(c) and bool((c != "").all()))
        self.take("trial", "trial", lambda c: _runs_in_blocks(c) and not describes(c))
        self.take("order", "order", _runs_in_blocks)
        table = self.table
        if traits := [n for n in self._free() if _are_numbers(table[n]) and describes(table[n])]:
            self.task.remarks.append(f"For `covariates`, each subject has one {listing(traits)}")
