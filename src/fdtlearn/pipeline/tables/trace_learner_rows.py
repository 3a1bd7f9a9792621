"""The comparison of learners on traces, and their adaptation, as rows of the result tables."""

import math
from collections.abc import Iterator

from fdtlearn.fit.evidence import Estimate
from fdtlearn.fit.law.classes import nu_interval
from fdtlearn.models.learners import LEARNERS
from fdtlearn.pipeline.learners.traces import TraceLearners
from fdtlearn.pipeline.tables.frames import Row
from fdtlearn.pipeline.tables.learner_rows import share_rows
from fdtlearn.pipeline.tables.rows import interval, log_interval


def learner_rows(group: TraceLearners) -> Iterator[Row]:
    for row in share_rows(group.ranking):
        name = row["learner"]
        nu = nu_interval(LEARNERS[name].trace_inverse_nu(group.means(name)))
        row |= dict(zip(("nu", "nu_low", "nu_high"), nu, strict=True))
        yield row | {"source": LEARNERS[name].source}


def subject_learner_rows(group: TraceLearners) -> Iterator[Row]:
    if not (ranking := group.ranking):
        return
    for s, (labels, evidence) in enumerate(group.evidence.items()):
        for n, name in enumerate(ranking.names):
            yield {
                "subject": labels.subject,
                "group": group.name,
                "learner": name,
                "log_evidence": evidence.log_evidence.get(name, math.nan),
                "probability": ranking.shares.probabilities[n, s],
            }


def parameter_rows(group: TraceLearners) -> Iterator[Row]:
    for learner in group.ranking.names if group.ranking else ():
        means = group.means(learner) if len(group.members) > 1 else {}
        for name, own in group.subjects(learner).items():
            owners = {"": means[name]} if means else {}
            for subject, measured in (owners | {k.subject: m for k, m in own.items()}).items():
                ends = (log_interval if name.startswith("log_") else interval)("", measured)
                labels = {"subject": subject, "group": group.name, "learner": learner}
                values = dict(zip(("value", "low", "high"), ends.values(), strict=True))
                yield labels | {"parameter": name.removeprefix("log_")} | values


def adaptation_rows(subject: Estimate) -> Iterator[Row]:
    for each in subject.learners.conditions if subject.learners else ():
        yield {
            "subject": subject.labels.subject,
            "group": subject.labels.group,
            "condition": each.condition,
            "time_scale": each.scale,
            **interval("strength", each.strength),
            **log_interval("time_constant", each.log_time),
            **interval("gain", each.gain),
        }
