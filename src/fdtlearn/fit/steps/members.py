"""Each subject's own gains in a task in steps, on the design of the whole study."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from fdtlearn.fit.design.cells import Cells
from fdtlearn.fit.evidence import Evidence
from fdtlearn.fit.law.block_order import order_correlation
from fdtlearn.fit.steps.evidence import GainDiagnostics, least_growth
from fdtlearn.fit.steps.exponent import with_gains
from fdtlearn.fit.steps.gains import HELD_ORDER, Gains
from fdtlearn.fit.steps.retuning import read_halves
from fdtlearn.stats.measured import Measured
from fdtlearn.stats.mixed_model import fit_mixed_model

# Of level, slope and scatter in log κ. So wide that they only say where a likelihood is read.
_VAGUE = (4.0, 2.0, 0.1)


def with_own_gains(group: Sequence[Evidence], design: Cells) -> list[Evidence]:
    """Those of the `group` that have no likelihoods stay as they are."""
    subjects = [each for each in group if each.steps]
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
    # One subject's halves are rough, so late retuning that its group shows is taken to be its own.
    shared = GainDiagnostics(
        late_beta=read_halves(subjects, design).late_gain,
        growth_in_group=least_growth(each.steps for each in subjects if each.steps)[0],
    )
    found = (_with_own(subject, design, logs, shared) for subject in subjects)
    return [next(found) if each.steps else each for each in group]


def _with_own(
    subject: Evidence, design: Cells, logs: Iterator[Measured], shared: GainDiagnostics
) -> Evidence:
    evidence = subject.steps
    assert evidence
    own = [*(next(logs) for _ in evidence.conditions), evidence.order or HELD_ORDER]
    values, errors = np.array([(each.value, each.error) for each in own]).T
    gains = Gains(
        [design[subject.labels, each.name] for each in evidence.conditions],
        values,
        np.diag(errors**2) + block_diag(evidence.shared, 0),
        np.log([each.error_scale for each in evidence.conditions]),
        evidence.order is not None,
    )
    places = np.array([each.schedule.block_order for each in evidence.conditions])
    sizes = np.array([cell.log_size for cell in gains.cells])
    given = replace(
        shared,
        tracking=evidence.tracking,
        has_stimulus=evidence.has_stimulus,
        floor=evidence.floor,
        confounding=order_correlation(places[np.isfinite(sizes)], sizes[np.isfinite(sizes)]),
        raw_beta=read_halves([subject], design).beta,
        least_growth=least_growth([evidence]),
    )
    return with_gains(subject, gains, given)
