"""ν from the fitted order m and from how the rate constants grow with the drive."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.special import chdtri

from fdtlearn.fit.law.block_order import block_order_of
from fdtlearn.fit.law.classes import classify
from fdtlearn.fit.trace.least_squares import LEAST_OF_WHITE, TrajectoryFit
from fdtlearn.fit.trace.motion import Motion, felt_motion, motion_at_time_constant
from fdtlearn.models.trace.parameters import LOG_RATE, ORDER
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.stats.meta_regression import paule_mandel
from fdtlearn.traces import Array
from fdtlearn.tuned import LEAST_SCATTER_FREEDOM

_ORDER, _INTERCEPT, _SLOPE, _FIRST_EXTRA = range(4)
_SMALL_SCATTER, _MOST_SCATTER = 0.2, 10.0  # of log k about its line
_NUMERICAL_ERROR = 3e-4  # Relative, in 1/ν: what the tabulated step and the optimiser leave.


@dataclass(frozen=True, eq=False)
class RateLaw:
    """Generalised least squares of [log k_1 … log k_C, m] on the drive.

    m and the rates trade off in the fit, so holding the rates to a line sharpens m as well.
    Coefficients are m, the intercept, the slope B, then one for each of `extra`.
    `independent` is the estimates' covariance if residuals were white; `influences` holds their
    change on leaving out each block, and is None where `independent` needs no such check.
    """

    estimates: Array
    independent: Array
    influences: Array | None
    motion: Motion
    extra: Mapping[str, Array] = field(default_factory=dict)
    allow_scatter: bool = True
    count_noise: bool = True

    @cached_property
    def covariance(self) -> Array:
        """Block variances are too noisy to weigh conditions by, so they set only the scale."""
        return self.independent * self.noise_inflation

    @cached_property
    def noise_inflation(self) -> float:
        """The estimates' variance over what white residuals would give."""
        if self.influences is None:
            return 1.0
        whitened = np.sum(self.influences.T * np.linalg.solve(self.independent, self.influences.T))
        return float(max(whitened / len(self.estimates), LEAST_OF_WHITE))

    @cached_property
    def design(self) -> Array:
        columns = [self.motion.log_size, *self.extra.values()]
        design = np.zeros((len(self.estimates), _SLOPE + len(columns)))
        design[-1, _ORDER], design[:-1, _INTERCEPT] = 1, 1
        design[:-1, _SLOPE:] = np.transpose([column - column.mean() for column in columns])
        return design

    @property
    def freedom(self) -> int:
        return self.design.shape[0] - self.design.shape[1]

    @cached_property
    def drive_variance(self) -> Array:
        """What the sampling error of each drive adds to the variance of its log k."""
        slope = (self._solve(np.zeros(len(self.estimates) - 1))[0] @ self.estimates)[_SLOPE]
        return (min(abs(slope), 2) * self.motion.errors) ** 2

    @cached_property
    def _on_line(self) -> tuple[Array, float]:
        return self._solve(self.drive_variance)

    @property
    def misfit(self) -> float:
        """The χ² of the rates about their line."""
        return self._on_line[1]

    @cached_property
    def scatter(self) -> float:
        """The spread of log k about its line that errors do not explain (Paule and Mandel).

        It is phased in as the misfit goes from unremarkable to sure, since by chance alone two
        subjects in five would have some.
        """
        if not self.allow_scatter or self.freedom < 1:
            return 0.0
        doubtful, sure = chdtri(self.freedom, [0.05, 0.005])
        if not self.misfit > doubtful:
            return 0.0
        expected = float(np.interp(self.misfit, [doubtful, sure], [doubtful, self.freedom]))
        between = paule_mandel(
            lambda added: self._solve(self.drive_variance + added)[1], expected, _MOST_SCATTER**2
        )
        return math.sqrt(between)

    @cached_property
    def projection(self) -> Array:
        added = self.scatter**2
        return (self._solve(self.drive_variance + added) if added else self._on_line)[0]

    @cached_property
    def coefficients(self) -> Array:
        return self.projection @ self.estimates

    @cached_property
    def order(self) -> Measured:
        return self._coefficient(_ORDER)

    @cached_property
    def slope(self) -> Measured:
        return self._coefficient(_SLOPE)

    def slope_on(self, name: str) -> Measured:
        """Of log k on one of `extra`. It is unknown if the law has no such column."""
        return self._coefficient(self._place(name)) if name in self.extra else UNKNOWN

    def inverse_nu(self, along: str | None = None) -> Measured:
        """1/ν = (1 − HB) / (m + (½ − H)B), where B includes the slope `along` one of `extra`."""
        measured = self._measured(*self._inverse_nu(along))
        error = math.hypot(measured.error, _NUMERICAL_ERROR * measured.value)
        return replace(measured, error=error)

    @property
    def influences_on_inverse_nu(self) -> Array:
        assert self.influences is not None
        return self.influences @ (self._inverse_nu()[1] @ self.projection)

    def _inverse_nu(self, along: str | None = None) -> tuple[float, Array]:
        """Its value, and its gradient by the coefficients."""
        slopes = [_SLOPE, self._place(along)] if along else [_SLOPE]
        smoothness, slope = self.motion.smoothness, self.coefficients[slopes].sum()
        below = max(float(self.coefficients[_ORDER]) + (0.5 - smoothness) * slope, 1e-3)
        value = (1 - smoothness * slope) / below
        gradient = np.zeros(len(self.coefficients))
        gradient[_ORDER] = -value / below
        gradient[slopes] = -(smoothness + value * (0.5 - smoothness)) / below
        return value, gradient

    def _place(self, name: str) -> int:
        return _FIRST_EXTRA + list(self.extra).index(name)

    def _coefficient(self, index: int) -> Measured:
        return self._measured(self.coefficients[index], np.eye(len(self.coefficients))[index])

    @property
    def correlation_of_order_and_slope(self) -> float:
        """The one that gives 1/ν its error."""
        gradient = self._inverse_nu()[1]
        parts = gradient[_ORDER] * self.order.error, gradient[_SLOPE] * self.slope.error
        rest = self.inverse_nu().error ** 2 - parts[0] ** 2 - parts[1] ** 2
        return float(rest / (2 * parts[0] * parts[1] or 1.0))

    def rate_constants(self) -> list[tuple[Measured, float]]:
        """Each log k and its line's value. All are stated at the law's m, to share a unit."""
        with_order = self.covariance[:-1, -1] / self.covariance[-1, -1]
        logs = self.estimates[:-1] + with_order * (self.order.value - self.estimates[-1])
        variances = np.diag(self.covariance)[:-1] - with_order * self.covariance[:-1, -1]
        constants = map(Measured, logs, np.sqrt(np.maximum(variances, 0)))
        return list(zip(constants, (self.design @ self.coefficients)[:-1], strict=True))

    def without(self, index: int) -> "RateLaw":
        kept = np.delete(np.arange(len(self.estimates)), index)
        motion = self.motion
        return RateLaw(
            self.estimates[kept],
            self.independent[np.ix_(kept, kept)],
            None if self.influences is None else self.influences[:, kept],
            Motion(motion.log_size[kept[:-1]], motion.errors[kept[:-1]], motion.smoothness),
            {name: column[kept[:-1]] for name, column in self.extra.items()},
        )

    def _solve(self, added_variance: Array) -> tuple[Array, float]:
        """The map from estimates to coefficients, and the χ² that is left."""
        precision = np.linalg.inv(self.covariance + np.diag([*added_variance, 0]))
        weighted = self.design.T @ precision
        # The ridge lets a design with confounded columns come out as imprecise.
        normal = weighted @ self.design
        projection = np.linalg.solve(normal + 1e-12 * np.diag(np.diag(normal) + 1e-12), weighted)
        residual = self.estimates - self.design @ (projection @ self.estimates)
        return projection.astype(float), float(residual @ precision @ residual)

    def _measured(self, value: float, gradient: Array) -> Measured:
        weights = gradient @ self.projection
        blocks = np.zeros(0) if self.influences is None else (self.influences @ weights) ** 2
        least = 1.0 if self.influences is None else LEAST_OF_WHITE
        scatter = self.scatter**2 * float(weights[:-1] @ weights[:-1])
        fitted = max(blocks.sum(), least * weights @ self.independent @ weights)
        variance = fitted * self.count_noise + scatter + weights[:-1] ** 2 @ self.drive_variance
        # Satterthwaite's degrees of freedom; a Gaussian's fourth moment is three.
        spread = self.count_noise * blocks @ blocks / 3
        spread += scatter**2 / max(self.freedom, LEAST_SCATTER_FREEDOM)
        freedom = max(variance**2 / (spread + 1e-300), 1.0)
        return Measured(float(value), math.sqrt(variance), float(freedom))


def best_rate_law(fit: TrajectoryFit) -> RateLaw:
    """If the rates miss their line in Ω and follow the felt Ω far better, that decides the class.

    Where both give one class, the paper's Ω and its wider interval are kept.
    """
    law = rate_law(fit, motion_at_time_constant(fit))
    is_rough = fit.recording.records[0].drive.kind == "diffusing" and law.motion.smoothness == 0.5
    if not is_rough or law.freedom < 2 or not law.scatter:
        return law
    felt = replace(law, motion=felt_motion(fit, law.motion))
    is_one_class = classify(law.inverse_nu()) == classify(felt.inverse_nu())
    agree = law.scatter <= _SMALL_SCATTER and is_one_class
    return felt if felt.misfit < law.misfit / 2 and not agree else law


def rate_law(fit: TrajectoryFit, motion: Motion) -> RateLaw:
    records = fit.recording.records
    # The fit states each rate at its own size of error; log k_c states it at an error of one.
    log_scales = np.log([record.error_scale for record in records])
    design = fit.model.design
    order = design[0, ORDER]
    mapping = np.vstack([design[:, LOG_RATE] - 2 * np.outer(log_scales, order), order])
    estimates = mapping @ fit.values + np.append(2 * log_scales, 0)
    influences = fit.errors.influences @ mapping.T
    independent = mapping @ fit.errors.covariance @ mapping.T
    extra, blocks = _log_dimensions(fit), block_order_of(records)
    if blocks and not blocks.is_confounded and len(records) > len(extra) + 3:
        extra["block order"] = blocks.places
    return RateLaw(estimates, independent, influences, motion, extra)


def _log_dimensions(fit: TrajectoryFit) -> dict[str, Array]:
    dimensions = [record.condition.dimensions for record in fit.recording.records]
    if None in dimensions or len(set(dimensions)) < 2:
        return {}
    return {"dimensions": np.log(np.array(dimensions, dtype=float))}
