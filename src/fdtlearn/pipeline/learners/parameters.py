"""A fitted learner's parameters as they are reported: by the user's names, in the user's units."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fdtlearn.fit.evidence import Labels
from fdtlearn.pipeline.learners.findings import GroupLearners
from fdtlearn.pool.meta_analysis import regress
from fdtlearn.stats.measured import Z_95, Measured
from fdtlearn.traces import Array


@dataclass(frozen=True, eq=False)
class FittedParameter:
    """On its unbounded scale. `means` are shrunken towards the group, and `own` are not."""

    name: str
    in_own_units: Callable[[Array], Array]
    group: Measured
    means: Array
    sds: Array
    own: dict[Labels, Measured]

    def intervals(self) -> Array:
        """Value, low and high: the group's, and then each subject's."""
        centres = np.append(self.group.value, self.means)
        margins = np.append(self.group.margin, Z_95 * self.sds)
        return self.in_own_units(centres[:, None] + np.outer(margins, [0, -1, 1]))


def parameters_of(group: GroupLearners, learner: int) -> list[FittedParameter]:
    """The learner's own come first. One that changes nothing on this design is left out."""
    compared = group.compared
    assert compared
    model, fitted = compared.models[learner], compared.populations[learner]
    information = np.sum(
        [np.diag(f[model.learner.name].information) for f in compared.fits], axis=0
    )
    units = group.fits[0].circumstance.regressor_units.items()
    weights, found = dict(enumerate(units, model.nuisances - model.regressors)), []
    for place in np.roll(np.arange(len(information)), -model.nuisances).tolist():
        if not information[place] > 1e-6:
            continue
        own = {
            group.fits[n].labels: Measured(fitted.own_values[n, place], fitted.own_errors[n, place])
            for n in np.flatnonzero(compared.counted).tolist()
        }
        name = model.names[place]
        scale: Callable[[Array], Array] = model.parameters[place].bounded
        mean = Measured(fitted.group_mean[place], fitted.group_error[place])
        if place in weights:
            # Its prior is a guess, and would widen the group's interval for no cause in the data.
            name, scale = weights[place][0], _per(weights[place][1])
            mean = free.mean if (free := regress(own)) else mean
        found.append(
            FittedParameter(name, scale, mean, fitted.means[:, place], fitted.sds[:, place], own)
        )
    return found


def _per(unit: float) -> Callable[[Array], Array]:
    return lambda values: values / unit
