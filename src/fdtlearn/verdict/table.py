"""Every check and caution: its code, its limit and why, its words, and what survives it.

To add a check, give it a row here, a place in SEQUENCE, and a test where its evidence is.
docs/verdicts.md lists them all.
"""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal

Side = Literal["below", "above", ""]
Status = Literal["passed", "failed", "not-tested"]
MECHANISM = ("order", "beta")


class Stands(IntEnum):
    """The most that can still be said of a subject that fails a check."""

    NOTHING = 0
    TRACKING = 1
    RATE = 2
    BOUNDS = 3  # ν's interval allows for the failure, but is not pooled with others.
    EXPONENT = 4


@dataclass(frozen=True)
class Rule:
    """`asks` is what a pass means, and `failure` ends the sentence "No class can be named: …".

    The check fails on the side `fails` of `limit`, for the reason `why`. A failure also `voids`
    these fitted quantities, and one that `ends` the sequence leaves the later checks not tested.
    """

    code: str
    asks: str
    failure: str
    stands: Stands
    fails: Side = ""
    limit: float = math.nan
    why: str = ""
    voids: tuple[str, ...] = ()
    ends: bool = False


CLEAR = Rule("clear", "Every check passes", "", Stands.EXPONENT)
NOT_TRACKING = Rule(
    "not-tracking",
    "The response follows the stimulus",
    "the response is not seen to follow the stimulus",
    Stands.NOTHING,
    "below",
    0.2,
    "A fit that explains under a fifth of the repeatable response describes something else.",
    ends=True,
)
UNEXPLAINED = Rule(
    "unexplained-response",
    "The stimulus explains what the trials share",
    "the trials share a response that the stimulus does not explain",
    Stands.NOTHING,
    "above",
    5,
    "Trials with nothing in common agree by fewer standard errors.",
)
LEADS = Rule(
    "leads",
    "The response comes after the stimulus",
    "the response leads the stimulus",
    Stands.TRACKING,
    "below",
)
ADAPTS = Rule(
    "adapts",
    "The response holds its level",
    "learning cannot be told from adaptation",
    Stands.TRACKING,
    "above",
    0.45,
    "Adaptation that takes back about half of a response makes it a signal of change.",
)
POOR_FIT = Rule(
    "poor-fit",
    "The fit agrees with the raw data",
    "the response follows the stimulus, but the fit failed to describe it",
    Stands.TRACKING,
    "above",
    0.3,
    "A fit that misses a third of the response's size in some condition has the wrong model.",
)
ORDER_EFFECT = Rule(
    "order-decides",
    "The order of the blocks does not decide the class",
    "practice or fatigue could explain the result",
    Stands.RATE,
    voids=("beta",),
)
LOOP_NOISE = Rule(
    "noise-in-loop",
    "The estimate follows from the stimulus",
    "noise inside the learner hides how its rate follows the error",
    Stands.RATE,
    "above",
    0.25,
    "Noise of a quarter of the error's variance inside a nonlinear loop makes it look more linear.",
    voids=MECHANISM,
)
TOO_FAST = Rule(
    "too-fast",
    "The samples resolve the memory",
    "the response is too fast for the sampling rate",
    Stands.TRACKING,
    "below",
    0.5,
    "A time constant under half a sample cannot be told from a pure delay.",
)
TOO_SLOW = Rule(
    "too-slow",
    "The memory fades within a trial",
    "the memory outlasts the trials",
    Stands.TRACKING,
    "above",
    0.5,
    "A memory of over half a trial cannot be told from a running sum.",
)
TOO_FEW_CONDITIONS = Rule(
    "too-few-conditions",
    "The drive has several levels",
    "the stimulus had only one level of drive",
    Stands.RATE,
    "below",
    2,
    "An exponent compares levels.",
    ends=True,
)
NO_POWER_LAW = Rule(
    "no-power-law",
    "The rates follow a power law",
    "the rates do not follow a power law",
    Stands.RATE,
    "above",
    0.2,
    "Simulated Bayesian learners scatter less than this about their line, in log rate.",
)
# In steps, ν is then the slope through these conditions, at the scatter that they show.
NO_LINE_IN_STEPS = replace(NO_POWER_LAW, stands=Stands.BOUNDS)
NOISY_STIMULUS = Rule(
    "noisy-stimulus",
    "The stimulus is logged cleanly",
    "the record of the stimulus is too noisy",
    Stands.BOUNDS,
    "above",
    0.1,
    "Noise of a tenth of the error's variance blurs a nonlinear law.",
    voids=(*MECHANISM, "delay"),
)
IMPRECISE = Rule(
    "imprecise",
    "The interval of ν touches one class",
    "the interval of ν is too wide",
    Stands.EXPONENT,
    "above",
    1,
    "A class is named only where the others are ruled out.",
    ends=True,
)
OUT_OF_RANGE = Rule(
    "out-of-range", "ν is plausible", "the fitted exponent is implausible", Stands.RATE
)
MODEL_DEPENDENT = Rule(
    "model-dependent",
    "The class survives other models",
    "the class depends on how the response is modelled",
    Stands.EXPONENT,
)
READOUT_DECIDES = replace(MODEL_DEPENDENT, asks="The class survives what `readout` leaves out")
NOT_SETTLED = Rule(
    "not-settled",
    "The learner has settled before its blocks end",
    "the learner is still retuning when its blocks end",
    Stands.RATE,
    "above",
    3.0,
    "About one settled learner in a thousand shows this many standard errors of late retuning.",
    voids=("beta",),
)
LEARNER_DISAGREES = Rule(
    "learner-disagrees",
    "The best learner agrees with the class",
    "the learner that fits best contradicts it",
    Stands.RATE,
    voids=("beta",),
)
GAIN_FLOOR = Rule(
    "gain-floor",
    "One power law gives the gain at all errors",
    "the gain has a floor, so no one exponent holds",
    Stands.RATE,
    "above",
    10,
    "In simulation, change-point observers lie above this, and true power laws below.",
)
TWO_MECHANISMS = Rule(
    "two-mechanisms",
    "The error or the context sets the rate, and not both",
    "the rate follows both the error and the context, as it does behind a threshold",
    Stands.RATE,
    "above",
    0.1,
    "Simulated thresholds show an m over 1.5 with a larger β; true learners show one or the other.",
)
NO_MEMORY = Rule(
    "no-memory",
    "The answers use more than the last outcome",
    "each answer follows the last outcome alone",
    Stands.RATE,
    "above",
    0.985,
    "Nearer to 1, a gain cannot be told from 1.",
    voids=MECHANISM,
)
OTHER_UNITS = Rule(
    "other-units",
    "The estimate has the size of the stimulus",
    "the estimate is in other units, or settles far from the stimulus",
    Stands.TRACKING,
)
MISCODED = Rule(
    "miscoded",
    "The columns mean what they were declared to",
    "the columns do not seem to mean what they were declared to",
    Stands.TRACKING,
)
NO_STIMULUS = Rule(
    "no-stimulus",
    "The true values were logged",
    "the true values were not given",
    Stands.RATE,
    ends=True,
)
UNDECLARED_TYPE = Rule(
    "undeclared-type",
    "The response is read as what it is",
    "the answers come once a step, and their type was not given",
    Stands.TRACKING,
)
SUBJECTS_DIFFER = Rule(
    "subjects-differ",
    "The subjects are alike enough for one class",
    "the subjects differ too much for one class",
    Stands.RATE,
    "below",
    0.01,
    "One group in a hundred of like subjects differs this much by chance.",
    voids=MECHANISM,
)
HETEROGENEOUS = Rule(
    "heterogeneous",
    "The subjects share a class",
    "the subjects belong to different classes",
    Stands.RATE,
    "below",
    0.01,
    "One group in a hundred of like subjects differs this much by chance.",
    voids=MECHANISM,
)
TOO_FEW_SUBJECTS = Rule(
    "too-few-subjects",
    "Enough subjects can be pooled",
    "too few subjects can be pooled",
    Stands.RATE,
    "below",
    2,
    "A group's interval comes from the variation between its subjects.",
    ends=True,
)
TOO_MANY_CONDITIONS = Rule(
    "too-many-conditions",
    "The conditions are few enough",
    "there are too many conditions",
    Stands.TRACKING,
    "above",
    100,
    "The fit's cost grows as the cube of their number.",
)
NO_USABLE_DATA = Rule(
    "no-usable-data",
    "A condition can be fitted",
    "no condition has enough usable data",
    Stands.NOTHING,
)
FIT_FAILED = Rule("fit-failed", "The fit ran", "the fit failed", Stands.NOTHING)

# Subjects, groups and steps all take their checks in this order, and the first to fail is the
# verdict's reason. So a cause comes before its symptoms.
SEQUENCE = (
    FIT_FAILED,
    NO_USABLE_DATA,
    TOO_MANY_CONDITIONS,
    UNDECLARED_TYPE,
    MISCODED,
    OTHER_UNITS,
    NOT_TRACKING,
    TOO_FEW_SUBJECTS,
    LEADS,
    POOR_FIT,
    ADAPTS,
    TOO_FAST,
    TOO_SLOW,
    NO_STIMULUS,
    TOO_FEW_CONDITIONS,
    GAIN_FLOOR,
    NO_MEMORY,
    LOOP_NOISE,
    NOT_SETTLED,
    NO_POWER_LAW,
    NO_LINE_IN_STEPS,
    NOISY_STIMULUS,
    HETEROGENEOUS,
    ORDER_EFFECT,
    READOUT_DECIDES,
    LEARNER_DISAGREES,
    IMPRECISE,
    OUT_OF_RANGE,
    TWO_MECHANISMS,
    MODEL_DEPENDENT,
)
RULES = {
    rule.code: rule
    for rule in (CLEAR, *SEQUENCE, SUBJECTS_DIFFER, UNEXPLAINED)
    if rule not in (NO_LINE_IN_STEPS, READOUT_DECIDES)
}

# Limits that take the place of a rule's own.
MOST_ORDER_TREND = 0.35  # no-power-law: m from the weakest drive to the strongest, relative
MOST_SCATTER_NEAR_EDGE = 0.1  # no-power-law: where the scatter brings a second class within reach
MOST_NOISE_IF_LINEAR = 0.5  # noisy-stimulus: noise misleads a linear law far less
LINEAR_ORDER = 1.2
RAW_CORRELATION, RAW_CHANCE = 0.5, 1e-5  # not-tracking: raw traces that clearly go together
CHANGES_CHANCE = 0.001  # leads: a peak in the correlation of their changes that is no accident
MOST_BRIEF_ADAPTATION = 0.7  # adapts, faster than the learner: as an afterhyperpolarisation does
STAYS_CLOSE = 0.45  # adapts: a raw error under this share of Σ shows that the level is held
THRESHOLD_BETA = 0.25  # two-mechanisms: about the least β that a threshold gives
MOST_ERROR_OVER_RAW = 1.5  # poor-fit: Δ leaves out delay and noise, so it should be the smaller
LEAST_LOG_BAYES_FACTOR = 3.0  # not-tracking, in steps: 20 to 1
RISING_ORDER = 1.1  # An m surely above this is a gain that rises with the error.
STEEP_ORDER = 1.5  # two-mechanisms
FLOOR_EXCLUDED = -4.0  # model-dependent, in steps: a floor fits this much worse, as χ²
MOST_TERMS_BETWEEN_CLASSES = 2  # model-dependent: a misfit gathers terms, and reads as `other`
MOST_CONFOUNDED_BETA = 0.1  # order-decides, in steps: less moves 1/ν by about a band's width
EARLIEST_SAMPLES = 1.5  # leads: binning alone can advance a response by a sample

# Cautions leave the verdict standing. Those from reading the files explain themselves.
CAUTIONS = {
    "periodic": "the subject may predict the stimulus instead of learning it",
    "two-levels": "two levels of drive cannot test a power law",
    "one-axis": "only the size or only the time scale was varied",
    "uneven-rest": "the ramps rest for different shares of the time",
    "rate-drift": "the rate changes over a condition",
    "asymmetric": "rises and falls are followed at different rates",
    "felt-drive": "ν was measured against the motion that the subject feels",
    "leave-one-out": "one condition carries the result",
    "fast-target": "the target is fast, which biases the scaling estimate",
    "estimates-differ": "the scaling estimate disagrees",
    "no-scaling-estimate": "the scaling laws do not apply",
    "few-stimuli": "the interval holds for these stimuli only",
    "one-animal": "all subjects come from one animal",
    "subjects-left-out": "some subjects are left out of the group's result",
    "split-by-kind": "stimuli of different kinds were analysed apart",
    "condition-left-out": "a condition was left out",
    "odd-condition": "one condition lies off the line of the others",
    "order-effect": "the rate changes with the order of the blocks",
    "order-confounded": "the order of the blocks goes with their drive",
    "different-readouts": "the groups were fitted with different terms",
    "left-alone": "the report was often left as it was",
    "type-assumed": "the answers were read as a task in steps, though no type was given",
    "fitted-as-trace": "a task that was declared in steps could only be fitted as a trace",
    "term-left-out": "`readout` leaves out a term that the data need",
    "gain-misread": "the gain that has no model in it gives another ν",
    "not-settled": "the learner retunes late in its blocks",
    "may-be-mixed": "a minority of another class could be hiding",
    "no-learner-fits": "twins of the best learner miss what the raw answers show",
    "between-subjects": "ν rests on a difference between subjects",
}
# A population raises these for itself, and does not inherit them from its subjects.
OF_THE_LAW = (
    "two-levels",
    "leave-one-out",
    "odd-condition",
    "order-confounded",
    "gain-misread",
    "not-settled",
)
# These speak of a fit of ν, and go when adaptation sets that aside.
OF_THE_FIT = (
    *OF_THE_LAW,
    *("periodic", "one-axis", "uneven-rest", "rate-drift", "asymmetric", "felt-drive"),
    *("fast-target", "estimates-differ", "no-scaling-estimate", "term-left-out"),
)
# Whichever check fails first, these cautions are its likely cause.
CAUSES = ("white-stimulus", "term-left-out")
OFTEN_LEFT_ALONE = 0.25  # As a share of steps
FAST_TARGET = 0.3  # Δ/Σ, beyond which the scaling laws bend
LARGE_RATE_CHANGE = 1.3  # As a factor; smaller changes move ν by less than a band's width.
UNEVEN_REST = 1.5  # The ratio between conditions' shares of time in motion


@dataclass(frozen=True)
class Check:
    """`finding` says what was seen, and `remedy` what to do if that is a failure."""

    code: str
    status: Status
    finding: str
    remedy: str = ""
    value: float = math.nan
    limit: float = math.nan
    fails: Side = ""
    role: str = "check"
    stands: Stands = Stands.EXPONENT

    @property
    def failed(self) -> bool:
        return self.status == "failed"

    @property
    def message(self) -> str:
        return f"{self.finding} {self.remedy}".strip() if self.failed else self.finding


def outcome(rule: Rule, failed: bool, finding: str, remedy: str, value: float = math.nan) -> Check:
    """A check that no one limit decides."""
    status: Status = "failed" if failed else "passed"
    return Check(rule.code, status, finding, remedy, float(value), stands=rule.stands)


def against(
    rule: Rule,
    value: float,
    finding: str,
    remedy: str,
    limit: float | None = None,
    fails: Side = "",
) -> Check:
    """The check of a value against the rule's limit, or against another."""
    limit, fails = rule.limit if limit is None else limit, fails or rule.fails
    failed = value < limit if fails == "below" else value > limit
    return replace(outcome(rule, failed, finding, remedy, value), limit=float(limit), fails=fails)


def refusal(rule: Rule, finding: str, remedy: str) -> Check:
    return outcome(rule, True, finding, remedy)


def untested(rule: Rule, why: str) -> Check:
    return Check(rule.code, "not-tested", why)


def caution(code: str, finding: str, value: float = math.nan, limit: float = math.nan) -> Check:
    return Check(code, "failed", finding, value=value, limit=limit, role="caution")


def stands(reason: str) -> Stands:
    """A reason from a later version vouches for nothing."""
    return RULES[reason].stands if reason in RULES else Stands.NOTHING
