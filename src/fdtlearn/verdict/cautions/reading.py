"""Cautions on how a recording was taken, and on its design."""

from collections.abc import Iterator

from fdtlearn.verdict.check import Judgement, Outcome, caution, of_rates, raised


@caution("type-assumed", lambda evidence: evidence.reading.is_type_assumed)
def type_assumed(case: Judgement) -> Iterator[Outcome]:
    name = "choices" if case.evidence.task == "choices" else "estimate"
    yield raised(
        f"Each answer follows the last outcome, so they were read as `response_type: {name}`, in "
        "steps. Give that key to confirm it, or `response_type: trace`."
    )


@caution("fitted-as-trace", lambda evidence: evidence.reading.why_a_trace)
def fitted_as_trace(case: Judgement) -> Iterator[Outcome]:
    cause = case.evidence.reading.why_a_trace
    yield raised(f"This task was fitted as a trace, and not step by step, because {cause}.")


@caution("condition-left-out", lambda e: e.reading.left_out or e.gains.other_motion)
def condition_left_out(case: Judgement) -> Iterator[Outcome]:
    for name, fault in case.evidence.reading.left_out.items():
        yield raised(f"Condition {name} is left out, because {fault}.")
    if others := case.evidence.gains.other_motion:
        yield raised(f"ν leaves out {', '.join(others)}, where the target moves in another way.")


@caution("split-by-kind", lambda evidence: len(evidence.reading.kinds) > 1)
def split_by_kind(case: Judgement) -> Iterator[Outcome]:
    yield raised(
        f"The stimuli are of several kinds ({', '.join(case.evidence.reading.kinds)}), whose laws "
        "differ, so each kind is a group of its own. If they are meant to be one kind, set `kind` "
        "in study.yaml."
    )


@caution("two-levels", lambda e: of_rates(e) and e.law.levels == 2, of_law=True)
def two_levels(case: Judgement) -> Iterator[Outcome]:
    yield raised("With two levels of drive, the power law cannot be tested. Add a third.")
