"""A plan in words, and its chance of the right verdict against recording time."""

import textwrap
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from fdtlearn.experiments.planning.planner import Plan
from fdtlearn.experiments.planning.rig import Rig
from fdtlearn.report.drawing.saving import save_figure
from fdtlearn.report.drawing.style import GREY, MARKERS, VERDICT_COLOURS, figure_style, new_figure
from fdtlearn.report.wording import counted, listed, number

_ON_ADAPTATION = (
    "That stage must stay the same in every condition. A cell whose adaptation rescales with the "
    "stimulus, as H1's can, will get a description of that, and no ν. To find out first, plan "
    "with --drive switching."
)


def save_chances(plan: Plan, folder: Path) -> None:
    with figure_style():
        save_figure(_draw_chances(plan), plan.chances, folder, "chance")


def describe_plan(plan: Plan) -> str:
    design, planned = plan.design, plan.planned
    conditions = design.table().drop(columns="duration")
    conditions.columns = pd.Index(["condition", "Σ", "τ (s)", "Ω", "repeats"])
    verdicts = pd.DataFrame(
        {
            "true class": planned["class"],
            "right": [f"{row.chance:.0%} ± {row.error:.0%}" for row in planned.itertuples()],
            "wrong": planned["wrong"].map("{:.0%}".format),
            "commonest obstacle": planned["obstacle"],
        }
    )
    frames = design.rig.frames_per_step
    paragraphs = [
        *(
            [_answer(plan), _group(plan)]
            if plan.reaches_goal or not plan.group_size
            else [_group(plan), _answer(plan)]
        ),
        f"Show {sum(design.repeats):,} trials of {design.duration:.4g} s, with a new value every "
        f"{'frame' if frames == 1 else f'{frames} frames'}. The targets are random, and slow: "
        f"Δ/Σ is {plan.relative_error:.2f} or less on average, whatever the class.",
        conditions,
        f"Verdicts of {planned['simulations'].iloc[0]} simulated subjects per class, with the "
        "standard error. Half of them follow the error and half the context, and the half that "
        "fared worse is shown:",
        verdicts,
        _assumptions(design.rig),
        *[_ON_ADAPTATION] * bool(design.rig.adaptation),
    ]
    return "\n\n".join(
        textwrap.fill(part, 96)
        if isinstance(part, str)
        else part.to_string(index=False, float_format=number)
        for part in paragraphs
    )


def _answer(plan: Plan) -> str:
    hardest = plan.planned.sort_values("chance").iloc[0]
    minutes, enough = hardest["minutes"], plan.sufficient_minutes
    worst = f"{hardest['chance']:.0%} ± {hardest['error']:.0%} in the hardest class"
    if plan.reaches_goal:
        shorter = (
            f" About {enough:,g} minutes would reach {plan.goal:.0%} too."
            if enough and enough < minutes
            else ""
        )
        return (
            f"In {minutes:,g} minutes, one subject gets the right verdict with a chance of "
            f"{worst}.{shorter}"
        )
    longest = plan.chances["minutes"].max()
    if enough:
        remedy = f"About {enough:,g} minutes would."
    elif plan.minutes_needed > longest:
        remedy = f"That takes roughly {number(plan.minutes_needed, 2)} minutes (not simulated)."
    else:
        remedy = f"Nor do {longest:,g} minutes."
    return (
        f"No design reaches {plan.goal:.0%} in {minutes:,g} minutes: the best one's chance of the "
        f"right verdict for one subject is {worst}. {remedy} Twice the response "
        "for the same noise cuts the time needed to a quarter."
    )


def _group(plan: Plan) -> str:
    if plan.group_size is None:
        return "Pooling subjects is not enough for a group verdict: each needs a longer recording."
    each = listed(
        f"{row.group_chance:.0%} ± {row.group_error:.0%} for ν = {row.nu}"
        for row in plan.planned.itertuples()
    )
    return (
        f"A group verdict needs {counted(plan.group_size, 'subject')} of "
        f"{plan.planned['minutes'].iloc[0]:,g} minutes each for a {plan.goal:.0%} chance, if they "
        f"share one ν. With so many, it was right in {each}."
    )


def _assumptions(rig: Rig) -> str:
    modulation = f"modulated by ±{rig.modulation:.0%} over the range"
    recorded = {
        "spikes": f"Poisson spikes at {number(rig.firing_rate)} Hz, {modulation}",
        "choices": f"one choice per frame, {modulation}",
        "trace": f"noise of {number(rig.noise)} per frame",
    }[rig.recorded]
    if waveform := rig.played(0):
        recorded += (
            f". They fire to a {waveform.kind} waveform of {number(1 / waveform.frame)} values a "
            f"second, as a fly's H1 does. It reaches ±{number(rig.peak, 4)} {rig.unit}".rstrip()
        )
    if rig.adaptation:
        recorded += f". The response adapts, by a fractional order of {rig.adaptation:g}"
    return (
        f"This assumes a response time of {number(rig.response_time)} s at Ω = "
        f"{number(rig.reference)}, a delay of {number(rig.delay)} s, {number(rig.frame_rate)} "
        f"frames a second, stimuli from {number(rig.low)} to {number(rig.high)}"
        f"{' (Σ and Ω describe their logarithm)' * rig.log}, and {recorded}."
    )


def _draw_chances(plan: Plan) -> Figure:
    figure, [panel] = new_figure(width=5.0, height=3.2)
    for ((nu, name), rows), marker in zip(
        plan.chances.groupby(["nu", "class"]), MARKERS, strict=False
    ):
        points = rows["minutes"], 100 * rows["chance"], 100 * rows["error"]
        colour = VERDICT_COLOURS[str(name)]
        panel.errorbar(*points, color=colour, marker=marker, label=f"ν = {nu}: {name}")
    panel.axhline(100 * plan.goal, color=GREY, linestyle=":", linewidth=0.8, label="Goal")
    budget = plan.planned["minutes"].iloc[0]
    panel.axvline(budget, color=GREY, linestyle="--", linewidth=0.8, label="This plan")
    times = plan.chances["minutes"]
    panel.set(xscale="log", xlim=(times.min() / 1.3, times.max() * 1.3), ylim=(-2, 104))
    panel.set(
        xlabel="Recording time per subject (minutes)", ylabel="Chance of the right verdict (%)"
    )
    figure.legend(loc="outside lower center", ncols=3)
    return figure
