"""The sentences of the methods that say what was fitted to whom. Each is read from fits.tsv."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from fdtlearn.pipeline.results import Results
from fdtlearn.report.wording import MOST_NAMED, counted, listed, names_of
from fdtlearn.verdict.checks import CHECKS

_READOUT_TERMS = {
    "gain-control": "a gain for each condition",
    "latency": "a delay that varies between conditions",
    "kernel": "a low-pass kernel",
    "curve": "a static nonlinearity",
    "adaptation": "adaptation",
    "feedback": "a delay inside the loop",
}
_POOLING = {
    "summed-likelihoods": "subjects' likelihoods for m and β were summed, each with its own gain, "
    "baselines, rate and delay, and the interval allowed for a jackknife over them",
    "mixed-model": "subjects' likelihoods were combined in a mixed model, in which the level of "
    "log κ, and its slope where the drive varied, were Gaussian over subjects, with sandwich "
    "errors",
    "mean-response": "the subjects shared a stimulus, and the model of dx/dt was fitted to "
    "their mean response, with intervals from a jackknife over subjects",
}
_OTHER_CAUSES = {"other-stimuli": "the stimuli differed from the rest of the group's"}


def _subjects(results: Results, *models: str) -> pd.DataFrame:
    fits = results.fits[results.fits["subject"] != ""]
    return fits[fits["model"].isin(models)] if models else fits


def _groups(results: Results, model: str) -> pd.DataFrame:
    return results.fits[(results.fits["subject"] == "") & (results.fits["model"] == model)]


def _whom(results: Results, count: int) -> str:
    """For example `5 of the 6 subjects`. A subject has one data set in each of its groups."""
    everyone = _subjects(results)
    noun = "subject" if everyone["subject"].is_unique else "data set"
    if count == len(everyone):
        return f"this {noun}" if count == 1 else f"each {noun}"
    return f"{count:,} of the {counted(len(everyone), noun)}"


def models(results: Results) -> Iterator[str]:
    """Each model that a result rests on, and in how many subjects."""
    if results.fits.empty:
        yield "These results hold no record of the models fitted; repeat the run to get one."
    yield from _of_traces(results)
    if count := len(_subjects(results, "adapting")):
        yield (
            f"In {_whom(results, count)}, the response adapted, and we modelled it as a linear "
            "learner followed by an adapting stage and a rectifier. That model was simulated from "
            "the stimulus alone and fitted to the response by least squares, and gives no ν."
        )
    if count := len(_subjects(results, "reports")):
        yield (
            f"We modelled the reports of {_whom(results, count)} as a delta rule with a gain α per "
            "step in each condition, which could grow with the error by an order m. The model of "
            "answers allowed for reports that stayed where they were, noise in the estimate and in "
            "its report, inertia, anchoring, a leak, a wandering offset and gain, rounding, the "
            "slider's ends and lapses."
        )
    if count := len(_subjects(results, "choices")):
        yield (
            f"We modelled the choices of {_whom(results, count)} as a softmax function of a delta "
            "rule's values, with a gain α per step and a sensitivity in each condition; m was held "
            "at 1. The model of answers allowed for a fast and a slow habit, a wandering bias, "
            "lapses and spells of guessing."
        )
    yield from _carry_over(results)
    if count := len(_subjects(results, "none")):
        yield f"No model was fitted to {_whom(results, count)}."


def _of_traces(results: Results) -> Iterator[str]:
    own, means = _subjects(results, "trace"), _groups(results, "mean-response")
    if own.empty and means.empty:
        return
    given = results.provenance.get("model", {})
    copy = "copy of x" if given.get("is_estimate") else "and scaled copy of x"
    whom = _whom(results, len(own)) if len(own) else "a group's mean response"
    yield (
        f"In {whom}, we modelled the learner's estimate x of the stimulus s as "
        "dx/dt = −k sign(x − s)|x − s|^(2m−1), with a common order m and one rate k per "
        f"condition, and the response as a delayed {copy} plus a baseline. The model "
        "was simulated from the stimulus alone and fitted to the response by least squares."
    )
    used = {term for terms in (*own["terms"], *means["terms"]) for term in terms.split(";")}
    kept = [name for term, name in _READOUT_TERMS.items() if term in used]
    if not given.get("chooses_readout", True):
        yield f"The read-out was set beforehand to have {listed(kept) or 'no other term'}."
        return
    outcome = f"those kept in at least one fit were {listed(kept)}" if kept else "none was kept"
    yield f"Terms for the read-out were added one at a time while they improved the fit; {outcome}."


def _carry_over(results: Results) -> Iterator[str]:
    fits = _subjects(results, "reports", "choices")
    if count := int(fits["carry_over"].sum()):
        others = ", and began afresh in the others" * (count < len(fits))
        yield (
            "In the fit of the gains, beliefs carried over from one trial to the next in "
            f"{_whom(results, count)}{others}."
        )
    elif len(fits):
        yield "Beliefs began afresh in each trial."


def exponent(results: Results) -> Iterator[str]:
    if len(_subjects(results, "reports", "choices")):
        yield "ν follows from m and from the slope of log κ on log drive, where κ = α/√(1 − α)."
    if len(_subjects(results, "trace")) or len(_groups(results, "mean-response")):
        yield (
            "ν follows from m and from the slope of log k on log drive; its 95% interval allows "
            "for correlated residuals and for scatter of the rates about that line."
        )


def felt_drive(results: Results) -> Iterator[str]:
    felt = results.fits[results.fits["drive"] == "felt"]
    count, groups = (felt["subject"] != "").sum(), (felt["subject"] == "").sum()
    whom = [_whom(results, count)] * bool(count)
    whom += [f"the pooled fit of {counted(groups, 'group')}"] * bool(groups)
    if whom:
        yield (
            f"In {listed(whom)}, the drive was the stimulus's effective diffusion at the fitted "
            "time constant, which the rates followed far better."
        )


def pooling(results: Results) -> Iterator[str]:
    """How each group was pooled, and who was left out of it and why."""
    pooled: list[str] = []
    for model, how in _POOLING.items():
        if names := list(_groups(results, model)["group"]):
            pooled += names
            is_few = len(names) <= MOST_NAMED
            whom = names_of("group", names) if is_few else counted(len(names), "group")
            if len(names) == len(results.groups):
                whom = "the group" if len(names) == 1 else "each group"
            yield f"For {whom}, {how}."
    if pooled and len(set(results.summary["animal"]) - {""}) > 1:
        yield "Animals, not subjects, were the independent units."
    fits = _subjects(results)
    left_out = fits[fits["group"].isin(pooled) & (fits["left_out_for"] != "")]
    if len(left_out):
        causes = "; ".join(_left_out(str(c), rows) for c, rows in left_out.groupby("left_out_for"))
        yield f"Pooling left out {_whom(results, len(left_out))}: {causes}."


def _left_out(code: str, fits: pd.DataFrame) -> str:
    cause = CHECKS[code].failure if code in CHECKS else _OTHER_CAUSES.get(code, code)
    whom = f"subject {fits['subject'].iloc[0]}" if len(fits) == 1 else f"{len(fits):,}"
    return f"{whom} because {cause} ({code})"


def learners(results: Results) -> Iterator[str]:
    fits = _subjects(results)
    fits = fits[fits["learners"] != ""]
    if fits.empty:
        return
    counts = Counter(name for names in fits["learners"] for name in names.split(";"))
    each = [name + f" in only {n:,}" * (n < len(fits)) for name, n in counts.items()]
    verb = "compared" if len(counts) > 1 else "fitted"
    yield (
        f"In {_whom(results, len(fits))}, we {verb} {counted(len(counts), 'learner')} "
        f"({', '.join(each)})."
    )
    if len(counts) == 1:
        return
    has_peers = fits["group"].duplicated().any()
    if fits["model"].isin(["trace", "adapting"]).any():
        yield "Their Bayes factors came from block-jackknife errors."
    if fits["model"].isin(["reports", "choices"]).any():
        priors = ", each under its own hierarchical prior from the group's other subjects"
        yield (
            "They shared one model of answers, and their evidence was by Laplace's approximation"
            f"{priors * bool(has_peers)}. A learner that holds a simpler one as a special case "
            "was counted as that one unless the data showed what makes it richer."
        )
    if has_peers:
        yield "The learner was a random effect over subjects (Stephan and others, 2009)."
    if results.groups["explained"].notna().any():
        yield (
            "The share explained places the best learner's predictions between those of a model "
            "that does not learn and those of a flexible predictor, which corrected them by "
            "regression and boosted trees and was scored on held-out answers."
        )
