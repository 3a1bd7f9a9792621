"""Cut a recording into subjects, conditions and trials, by a trials table or by label columns."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.addresses import Leaf, neighbour
from fdtlearn.ingest.formats.tree import Source
from fdtlearn.ingest.signals.reading import find_trials, label_groups, read_labels, read_numbers
from fdtlearn.ingest.signals.series import RowLabels
from fdtlearn.ingest.study.schema import RecordingKeys
from fdtlearn.ingest.text.names import listing
from fdtlearn.ingest.text.values import SECONDS
from fdtlearn.labels import natural

_OWNERS = ("subject", "group")


@dataclass(frozen=True, slots=True)
class Cut:
    """A window in seconds on the response's clock, and the rows of a long table to take."""

    condition: str
    trial: str
    start: float | None = None
    stop: float | None = None
    selection: RowLabels = ()
    is_presumed: bool = False


def split_recording(
    given: RecordingKeys, source: Source, responses: list[Leaf]
) -> dict[tuple[str, str], list[Cut]]:
    """The parts of each value of `subject_column` and `group_column`, or of "" without one."""
    response = responses[0]
    levels = _OWNERS if given.trials else (*_OWNERS, "condition", "trial")
    columns = {level: name for level in levels if (name := getattr(given, f"{level}_column"))}
    for level, name in columns.items():
        if not neighbour(response, name):
            raise InputError(
                f"`{level}_column` is `{name}`, but beside the response {source.path} holds only "
                f"{listing(response.neighbours)}."
            )
    whole = [Cut(given.condition or "1", given.trial or "", given.start, given.stop)]
    windows = _trial_windows(given, source) if given.trials else whole
    if not columns:
        return {("", ""): windows}
    names = tuple(columns.values())
    labelled = (leaf for leaf in responses if all(neighbour(leaf, name) for name in names))
    every = dict.fromkeys(
        labels for leaf in labelled for labels in label_groups(source, leaf, names)[0]
    )
    found = [dict(zip(columns, labels, strict=True)) for labels in every]
    if given.response_type == "spike_times":
        found = _with_silent_trials(found)
    parts: dict[tuple[str, str], list[Cut]] = defaultdict(list)
    for labels in found:
        named: dict[str, Any] = {n: label for n, label in labels.items() if n not in _OWNERS}
        if all(getattr(given, level) in (None, label) for level, label in named.items()):
            selection = tuple((columns[level], label) for level, label in labels.items())
            own = parts[labels.get("subject", ""), labels.get("group", "")]
            is_presumed = tuple(labels.values()) not in every
            for window in windows:
                own.append(replace(window, **named, selection=selection, is_presumed=is_presumed))
    if not parts:
        wanted = " and ".join(
            f"`{columns[n]}` {getattr(given, n)}" for n in columns if n not in _OWNERS
        )
        raise InputError(f"{source.path} has no rows with {wanted or 'labels'}. Check the labels.")
    return parts


def _with_silent_trials(found: list[dict[str, str]]) -> list[dict[str, str]]:
    """A trial without spikes leaves no row. Other units show it, and so do gaps in the numbers.

    A unit with no row in a whole condition was not recorded in it.
    """
    trials: dict[str | None, set[str]] = defaultdict(set)
    for labels in found:
        if "trial" not in labels:
            return found
        trials[labels.get("condition")].add(labels["trial"])
    if None in trials and all(map(str.isdecimal, trials[None])):
        numbers = set(map(int, trials[None]))
        if max(numbers) - min(numbers) < 2 * len(numbers):
            trials[None] |= {str(n) for n in range(min(numbers), max(numbers)) if n not in numbers}
    recorded = {tuple((k, v) for k, v in labels.items() if k != "trial") for labels in found}
    return [
        dict(labels) | {"trial": trial}
        for labels in sorted(recorded, key=lambda labels: [natural(v) for _, v in labels])
        for trial in sorted(trials[dict(labels).get("condition")], key=natural)
    ]


def _trial_windows(given: RecordingKeys, source: Source) -> list[Cut]:
    def column(name: str) -> Leaf:
        leaves = find_trials(source, f"{given.trials}/{name}")
        if len(leaves) != 1:
            raise InputError(f"`{given.trials}/{name}` in {source.path} must be one vector.")
        return leaves[0]

    unit = "s" if source.kind == "NWB" else given.time_unit_for("response") or "s"
    table = {
        end: read_numbers(source, column(f"{end}_time")).ravel() * SECONDS[unit]
        for end in ("start", "stop")
    }
    for level in ("condition", "trial"):
        if name := getattr(given, f"{level}_column"):
            table[level] = read_labels(source, column(name)).ravel()
    if len({len(values) for values in table.values()}) > 1:
        raise InputError(f"the columns of `{given.trials}` in {source.path} differ in length.")
    trials = pd.DataFrame(table)
    low = -np.inf if given.start is None else given.start
    high = np.inf if given.stop is None else given.stop
    trials = trials[~((trials.start >= high) | (trials.start < low) | (trials.stop > high))]
    if len(wrong := trials.index[~(trials.start < trials.stop)]):
        raise InputError(
            f"trial {wrong[0] + 1} of `{given.trials}` in {source.path} runs from "
            f"{trials.start[wrong[0]]:g} to {trials.stop[wrong[0]]:g}. Correct it, or leave it out "
            "with `start` or `stop`."
        )
    chosen = trials
    for level in {"condition", "trial"} & table.keys():
        if getattr(given, level) is not None:
            chosen = chosen[chosen[level] == getattr(given, level)]
    if chosen.empty:
        conditions = listing(dict.fromkeys(table.get("condition", ())))
        raise InputError(
            f"no trial of `{given.trials}` in {source.path} fits this row's labels and window."
            + (f" Its conditions are {conditions}." if "condition" in table else "")
        )
    return [
        Cut(
            trial.get("condition") or given.condition or "1",
            trial.get("trial") or f"{given.trial or ''} {number + 1}".strip(),
            trial["start"],
            trial["stop"],
        )
        for number, trial in chosen.to_dict("index").items()
    ]
