"""Whether there was anything to fit, and whether its columns mean what they should."""

from dataclasses import replace

from fdtlearn.fit.evidence import MOST_CONDITIONS, Obstacle
from fdtlearn.fit.usable import Usable, Valid
from fdtlearn.verdict.check import Applies, Judgement, Outcome, at_most, check, refusal

# What each misreading looks like, and its remedy
_MISREADINGS = {
    "copy": (
        "`observed` and `response` are the same on every step, so one seems a copy of the other.",
        "Give what the task showed as `observed`, and what the subject answered as `response`.",
    ),
    "total": (
        "`reward` seems to be a running total, such as the score so far.",
        "Give what each step paid: the change in that total.",
    ),
    "wraps": (
        "Values near one end of their range go with values near the other, as angles do.",
        "Give the full turn, as in `wrap_at: 360` for degrees or `wrap_at: 6.283185` for radians.",
    ),
    "accuracy": (
        "The rewards follow `response` whatever `stimulus` is, so `response` seems to say whether "
        "the better option was chosen.",
        "Give the option that was chosen, such as left or right, and not the accuracy.",
    ),
    "reward-is-outcome": (
        "`reward` follows `stimulus` whatever was chosen, so it seems to say which option won.",
        "Give that column as `observed`.",
    ),
    "outcome-is-reward": (
        "`observed` depends on what was chosen, so it seems to say whether the choice paid.",
        "Give that column as `reward`.",
    ),
    "after": (
        "Each answer follows the outcome in its own row, so it seems to be made after it.",
        "If it was, give `answer: after`.",
    ),
    "chosen-after": (
        "Whether a choice is repeated follows the `reward` in its own row, so that reward seems to "
        "belong to the choice in the row before.",
        "If it does, give `answer: after`.",
    ),
    "opposes": (
        "Each report moves away from the last outcome.",
        "If it opposes the stimulus, as a hand does a rotation, give `response_sign: -1`.",
    ),
    "contrary": (
        "The choices avoid the option that `observed` last favoured.",
        "`observed` is high when the first of `options` won. Check their order.",
    ),
    "avoids": (
        "An option is avoided after a high `reward`.",
        "If that column marks a punishment or a cost, give `reward_sign: -1`.",
    ),
}


def stopped_by(*obstacles: Obstacle) -> Applies:
    return lambda evidence: evidence.reading.obstacle in obstacles


@check("fit-failed", "The fit ran", "the fit failed", Usable(Valid.NOTHING), stopped_by("error"))
def fit_failed(case: Judgement) -> Outcome:
    return refusal(
        f"The fit failed ({case.evidence.reading.detail}).",
        "Look at this subject's traces with `fdtlearn check`; the log has the details.",
    )


@check(
    "no-usable-data",
    "A condition can be fitted",
    "no condition has enough usable data",
    Usable(Valid.NOTHING),
    stopped_by("no-condition", "no-outcomes"),
)
def no_usable_data(case: Judgement) -> Outcome:
    reading = case.evidence.reading
    causes = "; ".join(dict.fromkeys(reading.left_out.values())) or "there is none"
    return refusal(
        "`reward` or `observed` never varies."
        if reading.obstacle == "no-outcomes"
        else f"No condition is usable: {causes}.",
        "Check which columns or signals were read, with `fdtlearn check`.",
    )


@check(
    "too-many-conditions",
    "The conditions are few enough",
    "there are too many conditions",
    Usable(Valid.TRACKING),
    stopped_by("too-many"),
)
def too_many_conditions(case: Judgement, limit: int = MOST_CONDITIONS) -> Outcome:
    count = sum(c.name not in case.evidence.reading.left_out for c in case.evidence.conditions)
    return at_most(
        count,
        limit,
        f"There are {count} conditions, and the limit is {limit}.",
        "Give trials with the same kind, size and time scale of motion one `condition`.",
    )


@check(
    "undeclared-type",
    "The response is read as what it is",
    "the answers come once a step, and their type was not given",
    Usable(Valid.TRACKING),
    stopped_by("unclear-type"),
)
def undeclared_type(case: Judgement) -> Outcome:
    return refusal(
        "These may be choices that learn from each outcome, and are too few to tell.",
        "If so, give `response_type: choices`, or `--response-type choices` on the command "
        "line. If they follow the stimulus itself, give `response_type: trace`.",
    )


@check(
    "miscoded",
    "The columns mean what they were declared to",
    "the columns do not seem to mean what they were declared to",
    Usable(Valid.TRACKING),
    stopped_by("misread"),
)
def miscoded(case: Judgement) -> Outcome:
    name = case.evidence.reading.detail
    return replace(refusal(*_MISREADINGS[name]), code="leads" if name == "after" else "")


@check(
    "other-units",
    "The estimate has the size of the stimulus",
    "the estimate is in other units, or settles far from the stimulus",
    Usable(Valid.TRACKING),
    lambda evidence: evidence.steps and evidence.steps.other_units,
)
def other_units(case: Judgement) -> Outcome:
    assert case.evidence.steps and case.evidence.steps.other_units
    scale = case.evidence.steps.other_units
    convert = " If the units differ, convert them." * scale.may_be_units
    return refusal(
        f"The response follows the outcomes (r = {scale.correlation:.2f}), but at "
        f"{scale.slope:.3g} times their size and {scale.offset:+.2g} of their sds away.",
        f"An `estimate` has the units of the stimulus, and settles on it.{convert} If the subject "
        "settles short of the target, as in motor adaptation, give `response_type: trace`, which "
        "fits the gain.",
    )
