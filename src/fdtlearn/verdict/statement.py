"""A judgement in sentences: its class or its reason, what the data do show, and the learner."""

import math
from dataclasses import replace

import numpy as np

from fdtlearn.fit.evidence import GainGap
from fdtlearn.fit.law.classes import (
    BANDS,
    FIXED_RATE,
    LINEAR_ORDER,
    MEANINGS,
    RISING_ORDER,
    band_of,
    nu_interval,
)
from fdtlearn.fit.usable import Valid
from fdtlearn.models.kernels import gain_per_step
from fdtlearn.models.learners import LEARNERS
from fdtlearn.stats.measured import UNKNOWN, Measured
from fdtlearn.verdict import wording
from fdtlearn.verdict.cautions import CAUTIONS
from fdtlearn.verdict.check import Judgement
from fdtlearn.verdict.checks.exponent import excludes

# β is surely there above the first, and surely too small to make another class within the second.
_SOME_RETUNING, _LITTLE_RETUNING = 0.05, 0.2
_MECHANISMS = {
    (False, False): "fixed",
    (True, False): "error",
    (False, True): "context",
    (True, True): "both",
}
RISES = "Yet the gain does rise from the weakest drive to the strongest"
_CAUSES = {"white-stimulus", *(each.code for each in CAUTIONS if each.is_cause)}


def _follows_error(order: Measured) -> bool | None:
    if order.value == 1 and math.isnan(order.error):
        return False  # Held there, as for choices
    return True if order.low > RISING_ORDER else False if order.high < LINEAR_ORDER else None


def _follows_context(beta: Measured) -> bool | None:
    if beta.low > -_LITTLE_RETUNING and beta.high < _LITTLE_RETUNING:
        return False
    return True if beta.low > _SOME_RETUNING else None


def mechanism(case: Judgement) -> str:
    error = _follows_error(case.evidence.sound("order"))
    context = _follows_context(case.evidence.sound("beta"))
    if error is None or context is None or "may-be-mixed" in case.cautions:
        return ""
    return _MECHANISMS[error, context]


def retuning(inverse_nu: Measured) -> Measured:
    """The share of an optimal parametric learner's: 0 at a fixed rate, and 1 at ν = 2."""
    return replace(inverse_nu.times(2), value=2 * (1 - inverse_nu.value))


def finding(case: Judgement) -> str:
    """The classes that are ruled out, what the rate follows, and how fast the subject learns."""
    evidence, sentences = case.evidence, []
    if not evidence.reaches(Valid.RATE):
        return ""
    order, beta, log_rate = map(evidence.sound, ("order", "beta", "log_rate"))
    if case.failure and (ruled_out := excludes(case)):
        whom = " for the typical subject" * ("may-be-mixed" in case.cautions)
        sentences.append(f"The data rule out {' and '.join(ruled_out)}{whom}.")
    if evidence.gain_gap:
        sentences.append(_gain_gap(evidence.gain_gap))
    rate, rises = "gain" if evidence.in_steps else "rate", _follows_error(order)
    if order.is_known and rises is not None:
        verb = "rises" if rises else "does not rise much"
        sentences.append(f"The {rate} {verb} with the error (m = {_ends(order)}).")
    if (retunes := _follows_context(beta)) is not None:
        verb = "rises" if retunes else "changes little"
        same = "At the same error, the" if order.is_known else "The"
        sentences.append(f"{same} {rate} {verb} with the drive (β = {_ends(beta)}).")
    ends = (log_rate.value, log_rate.low, log_rate.high)
    if log_rate.is_determined and evidence.in_steps:
        gain, low, high = map(gain_per_step, ends)
        # It is stated at the size of error that weighs most in the fit, and holds for all sizes
        # only where the gain is seen not to rise.
        error = "an error" if rises is False or evidence.task == "choices" else "a large error"
        sentences.append(f"A step corrects {gain:.2f} of {error} ({low:.2f} to {high:.2f}).")
    elif log_rate.is_determined:
        time, high, low = (math.exp(-end) for end in ends)
        unit = "samples" if evidence.fitted.in_samples else "s"
        whose = "The typical" if len(case.members) > 1 else "The"
        sentences.append(f"{whose} time constant is {time:.3g} {unit} ({low:.3g} to {high:.3g}).")
    return " ".join(sentences)


def _ends(measured: Measured) -> str:
    return f"{measured.value:.2f}, {measured.low:.2f} to {measured.high:.2f}"


def _gain_gap(gap: GainGap) -> str:
    amount = "{:.2f} ({:z.2f} to {:.2f})".format(*gap.ends)
    amount += f", the largest of {gap.count} differences" * (gap.count > 1)
    higher = f"higher in condition {gap.higher} than in condition {gap.lower}"
    if gap.is_clear:
        return f"The gain is {higher}, by {amount}."
    given = ", given the number of comparisons" * (gap.ends[1] > 0)
    return f"The gain is not clearly {higher}{given}: by {amount}."


def learner_finding(case: Judgement) -> str:
    counted, everyone = case.best.counted, len(case.members)
    whom = f" That rests on {counted:,} of the {everyone:,} subjects." * (0 < counted < everyone)
    return _best_learner(case) + _explained(case) + whom


def explained_ends(case: Judgement) -> list[float]:
    share = case.best.explained.share if case.best.explained else UNKNOWN
    return np.clip([share.value, share.low, share.high], 0, 1).tolist()


def _explained(case: Judgement) -> str:
    best = case.best
    plain = " The data call for no richer form of it." * (
        best.has_richer_forms and best.kind == "one"
    )
    if not best.explained:
        return plain
    share, low, high = explained_ends(case)
    who = "It explains" if best.kind == "one" else "They explain"
    amount = "all" if low > 0.995 else f"{share:.0%} ({low:.0%} to {high:.0%})"
    rival = f", and a plain delta rule {min(max(best.explained.by_delta_rule, 0), 1):.0%}"
    rival *= "delta-rule" not in best.names
    return f"{plain} {who} {amount} of what a flexible predictor can{rival}."


def _best_learner(case: Judgement) -> str:
    best = case.best
    if best.kind == "guessing":
        return "No learner fits better than guessing."
    if best.kind == "none-adapts":
        return "Every learner that was asked for adapts, and the response is not seen to."
    if not best.names:
        return ""
    names = [f"`{name}`" for name in best.names]
    for place, (share, low, high) in enumerate(best.shares if best.kind != "tie" else ()):
        names[place] += f" ({share:.0%} of subjects, {low:.0%} to {high:.0%})"
    listed = f"{', '.join(names[:-1])} and {names[-1]}"
    if best.kind == "mixture":
        return f"The subjects are a mixture of learners: {listed}."
    if best.kind == "tie":
        which = f"The best learner is a tie: the data cannot tell {listed} apart."
    elif len(best.compared) == 1:
        which = f"`{best.names[0]}` was the only learner tried."
    else:
        trait = f", which {wording.own_exponent(best.exponent)}" if best.exponent else ""
        which = f"The best learner is {names[0]}{trait}."
    # Of a tie, only the first has its numbers told, so it is named.
    how = LEARNERS[best.names[0]].in_words(best.parameters) if adapts(case) else ""
    if how and best.kind == "tie":
        how = f"Taken as `{best.names[0]}`: {how[0].lower()}{how[1:]}"
    return f"{which} {how}".strip()


def adapts(case: Judgement) -> bool:
    names = () if case.evidence.in_steps else case.best.names
    return bool(names) and all(LEARNERS[name].adapts for name in names)


def _all_adapt(case: Judgement) -> bool:
    """A group's best learner may rest on a few of its subjects, so each is asked."""
    return all(map(adapts, (case, *case.members)))


def explanation(case: Judgement) -> str:
    """The verdict and its cause, then what the data do show, then what to record."""
    if not (failure := case.failure):
        parts = [
            f"{'The response adapts, and ' * _all_adapt(case)}{_class(case)}",
            _slight_rise(case),
        ]
    else:
        parts = [
            f"{case.verdict.capitalize()}.",
            "The response adapts." * (_all_adapt(case) and case.evidence.model != "adapting"),
            *(each.message for each in case.outcomes if each.code in _CAUSES),
            failure.finding,
            finding(case),
            failure.remedy,
        ]
    return " ".join(filter(None, [*parts, learner_finding(case)]))


def _class(case: Judgement) -> str:
    inverse_nu = case.evidence.fitted.inverse_nu
    nu, low, high = nu_interval(inverse_nu)
    said = (
        f"ν = {nu:.2f} (95% interval {wording.nu_span(inverse_nu)}), so the class is "
        f"{case.verdict}. That means {MEANINGS[case.verdict]}."
    )
    ideal, (start, end) = round(min(nu, 3)), BANDS.get(band_of(nu) or "", (0, math.inf))
    if math.isinf(end) or low <= ideal <= high or (start <= low and high <= end):
        return said
    return (
        f"{said} But the interval excludes {ideal} and reaches outside the band of {start:g} to "
        f"{end:g}, so this is the nearest class, and no exact match."
    )


def _slight_rise(case: Judgement) -> str:
    """A class is a band, so a learner at a fixed rate may still retune a little."""
    rise, share = case.evidence.sound("gain_rise"), retuning(case.evidence.fitted.inverse_nu)
    if case.verdict != FIXED_RATE or not (rise.low > 0 and case.evidence.is_rise_clear):
        return ""
    return (
        f"{RISES}, by "
        f"{wording.interval(rise)}. That is {share.value:.0%} of an optimal learner's "
        f"retuning ({share.low:z.0%} to {share.high:.0%})."
    )
