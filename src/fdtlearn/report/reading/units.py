"""Axis and column labels, in a study's own units."""

from dataclasses import dataclass

from fdtlearn.report.wording import decimals, fit_label

_NAMES = {
    "sigma": "Spread Σ",
    "tau": "Correlation time τ",
    "amplitude": "Amplitude A",
    "frequency": "Frequency f",
    "diffusion": "Drive Ω",
    "speed": "Speed v",
    "delta_rms": "Error Δrms",
    "learning_rate": "Learning rate",
    "raw_error": "Raw error",
    "delay": "Delay",
    "time": "Time",
    "stimulus": "Stimulus",
}
_PURE_NUMBERS = {
    "corrected": "share corrected",
    "nu": "Exponent ν",
    "m": "Order m",
    "gain": "Gain per step",
}


@dataclass(frozen=True)
class Units:
    """`time` is `s` or `step`. `stimulus` is the user's text, and may be empty."""

    time: str = "s"
    stimulus: str = ""

    def of(self, column: str) -> str:
        """The unit of a column of the result tables."""
        if column in _PURE_NUMBERS:
            return ""
        size = self.stimulus or "a.u."
        factor = self._factor
        duration = "steps" if self.time == "step" else self.time
        return {
            **dict.fromkeys(("tau", "delay", "time"), duration),
            "frequency": "Hz" if self.time == "s" else f"cycles/{self.time}",
            "diffusion": f"{factor}²/{self.time}",
            "speed": f"{factor}/{self.time}",
            "learning_rate": f"1/{self.time}",
        }.get(column, size)

    def of_rate_constant(self, order: float) -> str:
        """The unit of k, which depends on the fitted order m."""
        power = decimals(2 - 2 * order, 1)
        return f"1/{self.time}" if power == "0.0" else f"{self._factor}^{power}/{self.time}"

    @property
    def _factor(self) -> str:
        size = self.stimulus or "a.u."
        return size if size.replace(".", "").isalpha() else f"({size})"

    def label(self, column: str) -> str:
        if column in _PURE_NUMBERS:
            return _PURE_NUMBERS[column]
        return f"{_NAMES[column]} ({self.of(column)})"

    def axis(self, column: str) -> str:
        return fit_label(self.label(column), 32)
