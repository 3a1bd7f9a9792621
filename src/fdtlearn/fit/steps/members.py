"""Each subject's own verdict in a task in steps, on the design of the whole study."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fdtlearn.fit.design.cells import Design
from fdtlearn.fit.evidence import Estimate
from fdtlearn.fit.law.block_order import order_correlation
from fdtlearn.fit.steps.gains import Gains
from fdtlearn.fit.steps.retuning import HalvesReading, read_halves
from fdtlearn.stats.measured import Measured
from fdtlearn.stats.mixed_model import fit_mixed_model, summarise
from fdtlearn.verdict import table
from fdtlearn.verdict.step_checks import CheckInputs, judge_gains, tracking_check, with_gains
from fdtlearn.verdict.table import Stands

# Of level, slope and scatter in log κ. So wide that they only say where a likelihood is read.
_VAGUE = (4.0, 2.0, 0.1)


def judge_members(
    subjects: Sequence[Estimate], design: Design, halves: HalvesReading
) -> list[Estimate]:
    """All of `subjects` have evidence from steps, and `halves` is theirs together."""
    parts = [
        (n, s.labels, c) for n, s in enumerate(subjects) if s.steps for c in s.steps.conditions
    ]
    owner = np.array([number for number, _, _ in parts])
    cells = [design[labels, condition.name] for _, labels, condition in parts]
    sizes = np.array([cell.log_size for cell in cells])
    moves = np.isfinite(sizes)
    centres = np.bincount(owner, np.where(moves, sizes, 0)) / np.maximum(
        np.bincount(owner, moves), 1
    )
    drive = np.where(moves, sizes - centres[owner], 0)
    curves = [condition.curve for _, _, condition in parts]
    alone = fit_mixed_model(curves, owner, np.zeros((len(parts), 0)), drive, _VAGUE, False)
    logs = iter(map(Measured, alone.values, alone.errors))
    return [_judged(subject, design, logs, halves) for subject in subjects]


def _judged(
    subject: Estimate, design: Design, logs: Iterator[Measured], halves: HalvesReading
) -> Estimate:
    evidence = subject.steps
    assert evidence
    gains = Gains.of_subject(
        [design[subject.labels, each.name] for each in evidence.conditions],
        [next(logs) for _ in evidence.conditions],
        np.log([each.error_scale for each in evidence.conditions]),
        summarise(evidence.order) if evidence.order else None,
        evidence.follows,
    )
    own = subject.judgement.checks
    earlier = {table.RULES[check.code]: check for check in own if check.role == "check"}
    earlier[table.NOT_TRACKING] = tracking_check(evidence.tracking)
    # One subject's halves are rough, so late retuning that its group shows is taken to be its own.
    halves = HalvesReading(read_halves([subject], design).beta, halves.late_gain)
    places = np.array([each.schedule.block_order for each in evidence.conditions])
    sizes = np.array([cell.log_size for cell in gains.cells])
    confounding = order_correlation(places[np.isfinite(sizes)], sizes[np.isfinite(sizes)])
    judgement, fitted = judge_gains(
        gains,
        CheckInputs(evidence.floor, confounding, halves),
        earlier,
        [check for check in own if check.role == "caution"],
    )
    conditions, count = list(subject.conditions), len(gains.cells)
    if judgement.stands >= Stands.RATE:
        conditions[:count] = with_gains(conditions[:count], gains)
    return replace(subject, judgement=judgement, fitted=fitted, conditions=tuple(conditions))
