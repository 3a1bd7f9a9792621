"""What a check is: its code, its words, what survives its failure, and its test with its limit.

A test's limit is an argument with a default, and its docstring says why it lies there.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any, Literal

from fdtlearn.fit.evidence import BestLearner, Evidence, Labels
from fdtlearn.fit.law.classes import (
    PARAMETRIC_OR_NESTED,
    UNDETERMINED,
    classify,
    nested_or_parametric,
    reciprocal,
)
from fdtlearn.fit.usable import Usable, Valid
from fdtlearn.pool.group import Group

CLEAR, MIXED = "clear", "mixed"
MECHANISM = ("order", "beta")


@dataclass(frozen=True)
class Outcome:
    """`finding` says what was seen, and `remedy` what to do if that is a failure.

    The check fills in `code` and what a failure `leaves`, unless its test has.
    """

    status: Literal["passed", "failed", "not-tested"]
    finding: str
    remedy: str = ""
    value: float = math.nan
    limit: float = math.nan
    fails: Literal["below", "above", ""] = ""
    role: Literal["check", "caution"] = "check"
    code: str = ""
    leaves: Usable | None = None

    @property
    def failed(self) -> bool:
        return self.status == "failed"

    @property
    def message(self) -> str:
        return f"{self.finding} {self.remedy}".strip() if self.failed else self.finding


def outcome(failed: bool, finding: str, remedy: str = "", value: float = math.nan) -> Outcome:
    """Where no one limit decides."""
    return Outcome("failed" if failed else "passed", finding, remedy, float(value))


def at_most(value: float, limit: float, finding: str, remedy: str = "") -> Outcome:
    found = outcome(value > limit, finding, remedy, value)
    return replace(found, limit=float(limit), fails="above")


def at_least(value: float, limit: float, finding: str, remedy: str = "") -> Outcome:
    found = outcome(value < limit, finding, remedy, value)
    return replace(found, limit=float(limit), fails="below")


def refusal(finding: str, remedy: str) -> Outcome:
    return outcome(True, finding, remedy)


def untested(why: str) -> Outcome:
    return Outcome("not-tested", why)


def raised(finding: str, value: float = math.nan, limit: float = math.nan) -> Outcome:
    """What a caution's test yields."""
    return Outcome("failed", finding, value=float(value), limit=limit, role="caution")


@dataclass(frozen=True)
class Judgement:
    """Evidence with the outcomes of its checks, in order, and then its cautions.

    A test is given this as far as it has come. A group's `members` are its subjects' own.
    """

    evidence: Evidence
    outcomes: Sequence[Outcome] = ()
    members: Sequence["Judgement"] = field(default=(), repr=False)

    @property
    def labels(self) -> Labels:
        return self.evidence.labels

    @property
    def failure(self) -> Outcome | None:
        return next((each for each in self.outcomes if each.failed and each.role == "check"), None)

    def fails(self, code: str) -> bool:
        """Whether or not an earlier check has failed too."""
        return any(o.code == code and o.failed and o.role == "check" for o in self.outcomes)

    @property
    def usable(self) -> Usable:
        """What the first failure leaves. Any failure can void the whole fit."""
        lost = [each.leaves for each in self.outcomes if each.failed and each.leaves]
        if not lost:
            return Usable()
        is_void = any("fit" in each.voids for each in lost[1:])
        return replace(lost[0], voids=(*lost[0].voids, "fit")) if is_void else lost[0]

    @property
    def reason(self) -> str:
        return failure.code if (failure := self.failure) else CLEAR

    @property
    def verdict(self) -> str:
        if failure := self.failure:
            return MIXED if failure.code == "heterogeneous" else UNDETERMINED
        fitted = self.evidence.fitted
        name = classify(fitted.inverse_nu)
        # Nested and parametric subjects share an exponent, and together have only that in common.
        is_split = self.evidence.model == "summed-likelihoods" and {"nested", "parametric"} <= {
            each.verdict for each in self.pooled
        }
        if name == PARAMETRIC_OR_NESTED and not is_split:
            return nested_or_parametric(fitted.dimension_slope)
        return name

    @property
    def nu(self) -> float:
        return reciprocal(self.evidence.fitted.inverse_nu.value)

    @property
    def cautions(self) -> list[str]:
        return list(dict.fromkeys(each.code for each in self.outcomes if each.role == "caution"))

    @property
    def best(self) -> BestLearner:
        """Weak cells each read an m that is too low, so a group's own m and β come first."""
        evidence, best = self.evidence, self.evidence.best
        is_sound = evidence.reaches(Valid.RATE) and not set(MECHANISM) & set(evidence.usable.voids)
        if not (best.by_pooled_law and is_sound):
            return best
        kind: Any = "tie" if len(best.by_pooled_law) > 1 else "one"
        return BestLearner(best.compared, best.by_pooled_law, kind, counted=best.counted)

    @property
    def as_group(self) -> Group:
        return Group(self.evidence, [each.evidence for each in self.members])

    @property
    def pooled(self) -> list["Judgement"]:
        """The members that a group's numbers speak for."""
        if not (pooling := self.evidence.pooling):
            return list(self.members)
        names = set(pooling.pooled)
        return [each for each in self.members if each.labels.subject in names]


Applies = Callable[[Evidence], object]


@dataclass(frozen=True)
class Check:
    """`asks` is what a pass means, and `failure` ends the sentence "No class can be named: …".

    One that `ends` the sequence leaves the later checks not tested. One that `weighs_others` is
    tested last, whatever its place, and its test may find that it has nothing to say.
    """

    code: str
    asks: str
    failure: str
    leaves: Usable
    applies: Applies
    test: Callable[[Judgement], Outcome | None]
    ends: bool = False
    weighs_others: bool = False

    def also(self, applies: Applies, **changes: Any) -> Callable[[Callable], "Check"]:
        """The same check with another test, for evidence of another kind."""
        return lambda test: replace(self, applies=applies, test=test, **changes)


@dataclass(frozen=True)
class Caution:
    """It leaves the verdict standing.

    One that is `of_law` qualifies a ν in steps, so a group raises it for itself. One that
    `is_cause` is the likely cause of whichever check fails first.
    """

    code: str
    applies: Applies
    test: Callable[[Judgement], Iterable[Outcome]]
    of_law: bool = False
    is_cause: bool = False


def check(
    code: str, asks: str, failure: str, leaves: Usable, applies: Applies, **traits: bool
) -> Callable[[Callable], Check]:
    return lambda test: Check(code, asks, failure, leaves, applies, test, **traits)


def caution(code: str, applies: Applies, **traits: bool) -> Callable[[Callable], Caution]:
    return lambda test: Caution(code, applies, test, **traits)


def declared_in(*modules: ModuleType) -> tuple[Any, ...]:
    """Their checks and cautions, in the order in which they are written."""
    return tuple(
        each
        for module in modules
        for each in vars(module).values()
        if isinstance(each, Check | Caution) and each.test.__module__ == module.__name__
    )


def of_trace(evidence: Evidence) -> bool:
    return evidence.model in ("trace", "mean-response")


def of_steps(evidence: Evidence) -> bool:
    return evidence.model in ("reports", "choices", "mixed-model")


def of_rates(evidence: Evidence) -> bool:
    """Where each condition's rate was fitted."""
    return of_trace(evidence) or of_steps(evidence)


def of_trace_exponent(evidence: Evidence) -> bool:
    return of_trace(evidence) or evidence.model == "summed-likelihoods"


def of_exponent(evidence: Evidence) -> bool:
    return of_trace_exponent(evidence) or of_steps(evidence)


def of_group(evidence: Evidence) -> bool:
    return evidence.pooling is not None
