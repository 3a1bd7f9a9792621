"""A methods paragraph that describes what this analysis did, to paste into a paper."""

from collections.abc import Iterator

import pandas as pd

from fdtlearn import __version__
from fdtlearn.fit.law.classes import BANDS
from fdtlearn.pipeline.results import Results
from fdtlearn.report.prose import fitted
from fdtlearn.report.prose.protocols import LEARNER_NAMES
from fdtlearn.report.reading.caveats import Dropped, tallied
from fdtlearn.report.reading.units import Units
from fdtlearn.report.wording import counted, listed, number, percent
from fdtlearn.verdict.checks import CHECKS

CITATION = (
    "Nemenman I (2005). Fluctuation-dissipation theorem and models of learning. "
    "Neural Computation 17(9), 2006–2033."
)
_KINDS = {"sine": "sinusoidal", "smooth": "smoothly varying", "steps": "stepping"}
_DRIVES = {"diffusion": "increment variance per unit time, Ω", "speed": "rms speed, v"}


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
        *fitted.models(results),
        *(fitted.exponent(results) if has_nu else ()),
        *fitted.felt_drive(results),
        _scaling(results),
        _classes(results) if has_nu else "",
        *fitted.pooling(results),
        *_finer_classes(results),
        *_pairing(results),
        *fitted.learners(results),
        *_influences(results),
        _references(results),
    ]
    return " ".join(filter(None, sentences))


def _influences(results: Results) -> Iterator[str]:
    if regressors := results.provenance.get("regressors"):
        yield f"Every model of the answers included a linear effect of {listed(regressors)}."
    if len(effects := results.effects):
        yield (
            f"With {effects['learner'].iloc[0]} fitted to all, we regressed each parameter's "
            f"unshrunken values on {listed(effects['term'].unique())}, with cluster-robust errors "
            "(Bell and McCaffrey, 2002) over subjects or animals, and Holm's correction."
        )
    if len(results.covariates):
        yield (
            f"Slopes on {listed(results.covariates['covariate'].unique())} came from a "
            "random-effects meta-regression of the subjects' estimates."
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


def _why_no_nu(results: Results) -> str:
    return listed(
        CHECKS[code].failure for code in results.groups["reason"].unique() if code in CHECKS
    )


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
    if summary["subject"].duplicated().any():
        sentences.append(f"That made {len(summary):,} data sets, each of one subject in one group.")
    # Step by step, a jump and a drift are one kind of motion.
    by_step = summary.loc[summary["task"].isin(["reports", "choices"]), "group"]
    kinds = conditions["kind"].mask(conditions["group"].isin(by_step), "changing")
    driven = conditions.assign(kind=kinds).dropna(subset="drive")
    for (kind, drive), rows in driven.groupby(["kind", "drive_name"]):
        sizes = _range(rows.groupby(["subject", "group"]).size(), "condition")
        trials = _range(rows["n_trials"], "trial")
        if kind == "changing":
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


def _finer_classes(results: Results) -> list[str]:
    sentences = []
    if (results.groups["verdict"] == "mixed").any():
        sentences.append("A group whose subjects differed in class was given no common exponent.")
    if {"nested", "parametric"} & {*results.summary["verdict"], *results.groups["verdict"]}:
        sentences.append(
            "Nested and parametric learners were told apart by the slope of log k on the log of "
            "the number of stimulus parameters."
        )
    return sentences


def _references(results: Results) -> str:
    simulated = results.references[results.references["reason"] != "not-simulated"]
    learners = [LEARNER_NAMES.get(name, name) for name in simulated["learner"].unique()]
    if not learners:
        return ""
    whom, verb = listed(f"a {name}" for name in learners), "were" if len(learners) > 1 else "was"
    return f"For comparison, {whom} {verb} simulated on the same stimuli and analysed alike."
