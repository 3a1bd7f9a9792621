"""A methods paragraph that describes what this analysis did, to paste into a paper."""

from collections.abc import Iterator

import pandas as pd

from fdtlearn import __version__
from fdtlearn.fit.law.classes import BANDS
from fdtlearn.pipeline.results import Results
from fdtlearn.report.prose.protocols import LEARNER_NAMES
from fdtlearn.report.reading.caveats import Dropped, tallied
from fdtlearn.report.reading.kinds import STEPS, kind_of
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import counted, listed, named, number, percent
from fdtlearn.verdict.checks import CHECKS

CITATION = (
    "Nemenman I (2005). Fluctuation-dissipation theorem and models of learning. "
    "Neural Computation 17(9), 2006–2033."
)
_MOST_LISTED = 6
_READOUT_TERMS = {
    "gain-control": "a gain for each condition",
    "latency": "a delay that varies between conditions",
    "kernel": "a low-pass kernel",
    "curve": "a static nonlinearity",
    "adaptation": "adaptation",
    "feedback": "a delay inside the loop",
}
_KINDS = {"sine": "sinusoidal", "smooth": "smoothly varying", "steps": "stepping"}
_DRIVES = {"diffusion": "increment variance per unit time, Ω", "speed": "rms speed, v"}
_POOLING = {
    "traces": "Subjects' likelihoods for m and β were summed, each with its own gain, baselines, "
    "rate and delay, and the interval allowed for a jackknife over them.",
    "population": "Subjects' likelihoods were combined in a mixed model, in which the level and "
    "slope of log κ were Gaussian over subjects, with sandwich errors.",
    "mean-response": "Where single records were short and shared a stimulus, the group's mean "
    "response was fitted, with intervals from a jackknife over subjects.",
}


def methods_paragraph(results: Results, units: Units, dropped: Dropped) -> str:
    version = results.provenance.get("versions", {}).get("fdtlearn", __version__)
    seed = results.provenance.get("settings", {}).get("seed", 0)
    tool = f"fdtlearn {version} (random seed {seed})"
    has_nu = results.summary["nu"].notna().any() or results.groups["nu"].notna().any()
    sentences = [
        f"We estimated the learning exponent ν (Nemenman, 2005) with {tool}."
        if has_nu
        else f"We analysed learning with {tool}, by the method of Nemenman (2005). The data gave "
        f"no estimate of the exponent ν: {_why_no_nu(results)}.",
        *_design(results, units),
        _exclusions(dropped),
        _waveform(results),
        *_model(results),
        _exponent(results) if has_nu else "",
        _felt_drive(results),
        _scaling(results),
        _classes(results) if has_nu else "",
        *_pooling(results),
        _subjects_left_out(results),
        *_pairing(results),
        _learners(results),
        *_influences(results),
        _references(results),
    ]
    return " ".join(filter(None, sentences))


def _influences(results: Results) -> Iterator[str]:
    if regressors := results.provenance.get("regressors"):
        yield f"Every model of the answers included a linear effect of {listed(regressors)}."
    if len(results.covariates):
        yield (
            f"Slopes on {listed(results.covariates['covariate'].unique())} came from a "
            "random-effects meta-regression of the subjects' estimates, with Knapp-Hartung "
            "intervals."
        )


def _waveform(results: Results) -> str:
    shares = results.summary["noise_removed"]
    if not (shares > 0).any():
        return ""
    return (
        "Each cell's fast response to the waveform was modelled by a linear filter of 0.2 s and a "
        "static nonlinearity, fitted to other stretches than those it corrected, and subtracted. "
        f"That removed a median of {percent(round(shares.median(), 2))} of the noise."
    )


def _model(results: Results) -> list[str]:
    if kind_of(results) is not STEPS:
        is_estimate = results.provenance.get("model", {}).get("is_estimate")
        copy = "copy of x" if is_estimate else "and scaled copy of x"
        return [
            "We modelled the learner's estimate x of the stimulus s as "
            "dx/dt = −k sign(x − s)|x − s|^(2m−1), with one order m per subject and one rate k per "
            f"condition, and the response as a delayed {copy} plus a baseline. The model "
            "was simulated from the stimulus alone and fitted to the response by least squares.",
            _readout(results),
        ]
    answers = (
        "The gain could grow with the error, by an order m. Noise entered both the "
        "estimate and its "
        "report, and steps on which the report was left alone were not scored. Anchoring or "
        "forgetting was fitted in each subject who showed it."
        if (results.groups["task"] == "reports").any()
        else "Choices were a softmax function of that estimate and of past choices, with bias, "
        "sensitivity and habit free in each condition, and m was held at 1."
    )
    return [
        "We modelled each subject as a delta rule with a gain α per step in each condition.",
        answers,
    ]


def _why_no_nu(results: Results) -> str:
    return listed(
        CHECKS[code].failure for code in results.groups["reason"].unique() if code in CHECKS
    )


def _exponent(results: Results) -> str:
    if kind_of(results) is STEPS:
        return "ν follows from m and from the slope of log κ on log drive, where κ = α/√(1 − α)."
    return (
        "ν follows from m and from the slope of log k on log drive; its 95% interval allows for "
        "correlated residuals and for scatter of the rates about that line."
    )


def _subjects_left_out(results: Results) -> str:
    groups = results.groups
    partial = groups[(groups["n_pooled"] > 0) & (groups["n_pooled"] < groups["n_subjects"])]
    if partial.empty:
        return ""
    counts = listed(
        f"{row['n_subjects'] - row['n_pooled']:,} of {counted(row['n_subjects'], 'subject')}"
        + f" in {named('group', row['group'])}" * (len(groups) > 1)
        for row in partial.head(_MOST_LISTED).to_dict("records")
    )
    more = ", and others in further groups" * (len(partial) > _MOST_LISTED)
    why = "were not seen to follow the outcomes" if kind_of(results) is STEPS else "failed a check"
    return f"Group estimates left out {counts}{more}, who {why}."


def _pairing(results: Results) -> list[str]:
    sentences = []
    for what, table in (("groups", results.contrasts), ("conditions", results.condition_contrasts)):
        table = table[table["difference"].notna()]
        paired = table[table["paired"].isin([True])]
        if len(paired):
            rest = ", and otherwise not paired" * (len(paired) < len(table))
            over = f"the {_range(paired['n_paired'], 'subject')} who met both"
            sentences.append(f"Contrasts between {what} were paired over {over}{rest}.")
        elif len(table):
            sentences.append(f"Contrasts between {what} were not paired.")
    return sentences


def _range(values: pd.Series, noun: str = "") -> str:
    ends = " to ".join(
        dict.fromkeys(number(end, 9 if noun else 3) for end in (values.min(), values.max()))
    )
    return f"{ends} {noun}{'s' * (ends != '1')}" if noun else ends


def _design(results: Results, units: Units) -> list[str]:
    summary, conditions = results.summary, results.conditions
    sample = counted(summary["subject"].nunique(), "subject")
    if animals := len(set(summary["animal"]) - {""}):
        sample += f" from {counted(animals, 'animal')}"
    if len(results.groups) > 1:
        sample += f" in {len(results.groups):,} groups, each fitted separately"
    sentences = [f"We analysed {sample}."]
    if kind_of(results) is STEPS:  # In steps, a jump and a drift are one kind of motion.
        conditions = conditions.assign(kind="changing")
    for (kind, drive), rows in conditions.dropna(subset="drive").groupby(["kind", "drive_name"]):
        sizes = _range(rows.groupby(["subject", "group"]).size(), "condition")
        trials = _range(rows["n_trials"], "trial")
        if kind_of(results) is STEPS:
            trials = _range(rows["n_samples"], "step")
        sentences.append(
            f"The {_KINDS.get(str(kind), kind)} stimulus had {sizes} per subject, "
            f"of {trials} each; as each subject met it, its drive "
            f"({_DRIVES[str(drive)]}) was {_range(rows['drive'])} {units.of(str(drive))}."
        )
    return sentences


def _exclusions(dropped: Dropped) -> str:
    if not dropped.samples:
        return ""
    causes = "; ".join(row["cause"] for row in dropped.causes)
    share = percent(dropped.samples / max(dropped.total, 1))
    return f"We left out {share} of the response samples ({causes})."


def _readout(results: Results) -> str:
    used = {
        term
        for terms in (*results.summary["readout"], *results.groups["readout"])
        for term in terms.split(";")
    }
    kept = [name for term, name in _READOUT_TERMS.items() if term in used]
    if not results.provenance.get("model", {}).get("chooses_readout", True):
        return f"The read-out was set beforehand to have {listed(kept) or 'no other term'}."
    outcome = f"those kept in at least one fit were {listed(kept)}" if kept else "none was kept"
    return (
        f"Terms for the read-out were added one at a time while they improved the fit; {outcome}."
    )


def _scaling(results: Results) -> str:
    if results.summary["nu_scaling"].isna().all() and results.groups["nu_scaling"].isna().all():
        return ""
    return (
        "As a second estimate, on which no verdict rests, we fitted the scaling of the "
        "noise-corrected rms tracking error with the drive."
    )


def _classes(results: Results) -> str:
    (fixed, parametric, (qft, _)) = BANDS.values()
    failed = [row for row in tallied(results.checks) if row["role"] == "check"]
    counts = "; ".join(f"{row['check']}, {row['count']:,}" for row in failed)
    return (
        f"We named a class (fixed rate, ν = {fixed[0]} to {fixed[1]}; parametric or nested, "
        f"{parametric[0]} to {parametric[1]}; nonparametric, above {qft}) only if the estimate lay "
        "in its band, the interval touched no other band, and every check of the fit passed"
        + (f" (subjects that failed, by check: {counts})." if failed else ".")
    )


def _pooling(results: Results) -> list[str]:
    pooled = results.groups[
        (results.groups["verdict"] != "mixed") & (results.groups["n_pooled"] > 1)
    ]
    ways = pooled["pooling"].mask(
        (pooled["pooling"] == "population") & (pooled["task"] == "trace"), "traces"
    )
    sentences = [text for name, text in _POOLING.items() if name in set(ways)]
    if sentences and len(set(results.summary["animal"]) - {""}) > 1:
        sentences.append("Animals, not subjects, were the independent units.")
    if (results.groups["verdict"] == "mixed").any():
        sentences.append("A group whose subjects differed in class was given no common exponent.")
    if {"nested", "parametric"} & {*results.summary["verdict"], *results.groups["verdict"]}:
        sentences.append(
            "Nested and parametric learners were told apart by the slope of log k on the log of "
            "the number of stimulus parameters."
        )
    return sentences


def _felt_drive(results: Results) -> str:
    if not (results.checks["check"] == "felt-drive").any():
        return ""
    return (
        "Where the rates followed it far better, the drive was the stimulus's effective diffusion "
        "at the fitted time constant."
    )


def _learners(results: Results) -> str:
    names = list(results.learners["learner"].unique())
    if not names:
        return ""
    if kind_of(results) is not STEPS:
        return (
            f"We compared {counted(len(names), 'learner')} ({', '.join(names)}) by Bayes factors "
            "from block-jackknife errors, with the learner as a random effect over subjects."
        )
    return (
        f"We fitted {counted(len(names), 'learner')} ({', '.join(names)}) to each subject's "
        "answers, with one answer model for all. Evidence was by Laplace's approximation, under "
        "priors learnt from the other subjects, and the learner was a random effect over subjects "
        "(Stephan and others, 2009)."
    )


def _references(results: Results) -> str:
    simulated = results.references[results.references["reason"] != "not-simulated"]
    learners = [LEARNER_NAMES.get(name, name) for name in simulated["learner"].unique()]
    if not learners:
        return ""
    return (
        f"For comparison, {listed(f'a {name}' for name in learners)} were simulated on the same "
        "stimuli and analysed in the same way."
    )
