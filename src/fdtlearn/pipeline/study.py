"""From the subjects' evidence to a study's tables: pool, compare learners, and judge once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fdtlearn.estimating import Loader, judge_group, pool_groups
from fdtlearn.experiments.references.protocols import assign_protocols
from fdtlearn.fit.evidence import Evidence, Labels
from fdtlearn.pipeline.differences import Differences
from fdtlearn.pipeline.frames import curve_table, from_rows
from fdtlearn.pipeline.learner_fits import SubjectFits, merged
from fdtlearn.pipeline.step_comparison import StepComparison, compare_steps
from fdtlearn.pipeline.tables.table import Table
from fdtlearn.pipeline.wanted import Wanted
from fdtlearn.pool.comparison import Comparison
from fdtlearn.pool.trace_learners import compare_traces
from fdtlearn.settings import Settings
from fdtlearn.verdict.check import Judgement


@dataclass(frozen=True, eq=False)
class Analysis:
    """What every table's rows are made from. The comparisons are by group."""

    groups: Sequence[Judgement]
    comparisons: dict[str, Comparison]
    in_steps: dict[str, StepComparison]
    differences: Differences

    @property
    def subjects(self) -> list[Judgement]:
        return [each for group in self.groups for each in group.members]

    @property
    def fitted_as_one(self) -> list[Judgement]:
        """The groups that are not a lone subject."""
        return [group for group in self.groups if len(group.members) > 1]

    @cached_property
    def protocols(self) -> dict[Labels, str]:
        return assign_protocols([each.evidence for each in self.subjects])

    def frames(self, table: Table) -> Iterator[pd.DataFrame]:
        """All of the table but the curves that the subjects' own fits left."""
        if table.made_by != "fit" and not table.large:
            with np.errstate(all="ignore"):
                rows = from_rows(table.name, table.rows(self))
            yield rows
            return
        yield from table.rows(self)
        yield curve_table(table.name, (each.evidence for each in self.fitted_as_one))


def analyse_evidence(
    subjects: Sequence[Evidence],
    fits: Sequence[SubjectFits],
    load: Loader,
    settings: Settings,
    wanted: Wanted,
) -> Analysis:
    groups, in_steps = [], {}
    comparisons: dict[str, Comparison] = {}
    by_labels = merged(fits)
    if not fits and not any(each.in_steps for each in subjects):
        wanted.require_suited(None)
    for group in pool_groups(subjects, settings, load):
        with np.errstate(all="ignore"):
            if own := [by_labels[m.labels] for m in group.members if m.labels in by_labels]:
                in_steps[group.name] = steps = compare_steps(
                    group, own, load, wanted, settings.seed
                )
                group, compared = steps.recorded_in(group), steps.comparison
            else:
                group, compared = compare_traces(group, wanted.names, settings.seed)
        comparisons |= {group.name: compared} if compared else {}
        groups.append(group)
    differences = Differences(groups, comparisons, in_steps, wanted.effects)
    with np.errstate(all="ignore"):
        judged = [judge_group(differences.with_gain_gap(each)) for each in groups]
    return Analysis(judged, comparisons, in_steps, differences)
