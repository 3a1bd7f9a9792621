"""The comparison of learners, how a trace adapts, and the raw answers beside those of twins."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fdtlearn.pipeline.tables.table import Row, ends, interval, log_interval, table, with_ends

if TYPE_CHECKING:
    from fdtlearn.pipeline.study import Analysis


@table(
    f"group:text learner:text {with_ends('share')} log_evidence {with_ends('nu')} nu_here "
    "source:text counted_as:text"
)
def learners(study: "Analysis") -> Iterator[Row]:
    from fdtlearn.fit.law.classes import nu_interval, reciprocal

    for group, compared in study.comparisons.items():
        ranking = compared.ranking
        for n, name in enumerate(ranking.names):
            yield {
                "group": group,
                "learner": name,
                **(ends("share", ranking.share_of(n)) if ranking.counted.any() else {}),
                "log_evidence": ranking.log_evidence[n].sum(),
                **ends("nu", nu_interval(compared.exponents[name].long_run)),
                "nu_here": reciprocal(compared.exponents[name].here),
                "source": compared.sources[name],
                "counted_as": ranking.counted_as.get(name),
            }


@table("subject:text group:text learner:text log_likelihood log_evidence probability")
def subject_learners(study: "Analysis") -> Iterator[Row]:
    for group, compared in study.comparisons.items():
        for s, labels in enumerate(compared.subjects):
            for n, name in enumerate(compared.ranking.names):
                yield {
                    "subject": labels.subject,
                    "group": group,
                    "learner": name,
                    "log_likelihood": compared.log_likelihood[n, s],
                    "log_evidence": compared.log_evidence[n, s],
                    "probability": compared.ranking.shares.probabilities[n, s],
                }


@table("subject:text group:text learner:text parameter:text value low high")
def parameters(study: "Analysis") -> Iterator[Row]:
    for group, compared in study.comparisons.items():
        for learner, fitted in compared.parameters.items():
            for each in fitted:
                owners = {"": each.group} if len(compared.subjects) > 1 else {}
                owners |= {labels.subject: own for labels, own in each.subjects.items()}
                labels = {"group": group, "learner": learner, "parameter": each.name}
                for who, (value, low, high) in zip(owners, each.ends(owners.values()), strict=True):
                    yield labels | {"subject": who, "value": value, "low": low, "high": high}


@table(
    "subject:text group:text condition:text time_scale "
    + with_ends("strength", "time_constant", "gain")
)
def adaptation(study: "Analysis") -> Iterator[Row]:
    for subject in (each.evidence for each in study.subjects):
        for each in subject.learners.conditions if subject.learners else ():
            yield {
                "subject": subject.labels.subject,
                "group": subject.labels.group,
                "condition": each.condition,
                "time_scale": each.scale,
                **interval("strength", each.strength, low=0),
                **log_interval("time_constant", each.log_time),
                **interval("gain", each.gain),
            }


@table(f"group:text view:text x subjects {with_ends('twins')} misses:flag")
def twin_views(study: "Analysis") -> Iterator[Row]:
    from fdtlearn.stats.measured import Measured

    for group, own in study.in_steps.items():
        for point in own.views:
            limits = (0, 1) if point.view == "reversal" else ()
            yield {
                "group": group,
                "view": point.view,
                "x": point.place,
                "subjects": point.subjects,
                **interval("twins", Measured(point.twins, point.spread), *limits),
                "misses": point.misses,
            }


@table(f"group:text condition:text time stimulus {with_ends('response')} fitted")
def learning_curves(study: "Analysis") -> Iterator[Row]:
    from fdtlearn.pipeline import step_frames

    return (row for each in study.in_steps.values() for row in step_frames.learning_curves(each))


@table(f"group:text condition:text error {with_ends('gain')} n_samples:count")
def updates(study: "Analysis") -> Iterator[Row]:
    return _raw_rows(study, "updates", "error", "gain")


@table(f"group:text condition:text step {with_ends('share')} n_samples:count")
def reversals(study: "Analysis") -> Iterator[Row]:
    return _raw_rows(study, "reversals", "step", "share", 0, 1)


def _raw_rows(
    study: "Analysis", name: str, place: str, ratio: str, *limits: float
) -> Iterator[Row]:
    from fdtlearn.pool.raw_answers import raw_answers

    for group in study.groups:
        for each in raw_answers(group.as_group.members, name):
            row = {"condition": each.condition, place: each.place, "n_samples": each.count}
            yield {"group": group.labels.group} | row | interval(ratio, each.ratio, *limits)
