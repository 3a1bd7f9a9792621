"""A group's comparison of learners in steps, with what their long runs and their twins show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.estimating import Loader
from fdtlearn.experiments.references import adequacy, long_runs
from fdtlearn.experiments.simulate.step_twins import twin_of
from fdtlearn.fit.evidence import BestLearner, Evidence, OwnExponent, TwinMiss
from fdtlearn.fit.steps.learners import distinct_learners, scored_session
from fdtlearn.fit.usable import Valid
from fdtlearn.models.answers.model import model_for
from fdtlearn.models.answers.session import Session, answers_of
from fdtlearn.models.learners.learner_model import UNIT, LearnerModel
from fdtlearn.pipeline.learner_fits import SubjectFits
from fdtlearn.pipeline.wanted import Wanted
from fdtlearn.pool.comparison import Comparison
from fdtlearn.pool.group import Group
from fdtlearn.pool.step_learners import HierarchicalFit
from fdtlearn.stats.shares import support
from fdtlearn.traces import Subject, generator_for

_MOST_SIMULATED = 60  # Subjects whose twins stand for a group
_ANSWERS = {
    "reports": "reports an estimate",
    "shown": "has outcomes in `observed`",
    "bandit": "has only a `reward`",
}


@dataclass(frozen=True, eq=False)
class StepComparison:
    """`library` has all of ours, to check the class, and `compared` those that were asked for."""

    name: str
    subjects: Sequence[Subject]
    fits: Sequence[SubjectFits]
    wanted: Wanted
    seed: int
    subjects_track: Sequence[bool] | bool = True
    group_tracks: Sequence[bool] | bool = True

    def _comparison(self, rules: Sequence[LearnerModel]) -> HierarchicalFit:
        models = [model_for(rule, self.subjects[0]) for rule in rules]
        names, fits = [each.labels for each in self.fits], [each.fits for each in self.fits]
        return HierarchicalFit(
            self.name, names, models, fits, self.seed, self.subjects_track, self.group_tracks
        )

    @cached_property
    def library(self) -> HierarchicalFit:
        return self._comparison(
            distinct_learners(answers_of(self.subjects[0]), self.fits[0].design)
        )

    @cached_property
    def compared(self) -> HierarchicalFit | None:
        ours = [model.learner for model in self.library.models]
        rules = self.wanted.among(ours, answers_of(self.subjects[0]))
        return self.library if rules == ours else self._comparison(rules) if rules else None

    @cached_property
    def sessions(self) -> list[Session]:
        return [scored_session(s, f.design) for s, f in zip(self.subjects, self.fits, strict=True)]

    @cached_property
    def exponents(self) -> dict[str, OwnExponent]:
        """Of the learners that were asked for."""
        if self.compared is self.library:
            return self._library_exponents
        return self._exponents(self.compared) if self.compared else {}

    @cached_property
    def _library_exponents(self) -> dict[str, OwnExponent]:
        return self._exponents(self.library)

    def _simulated(self, comparison: HierarchicalFit) -> list[int]:
        counted = np.flatnonzero(comparison.counted)
        return counted[:: -(-len(counted) // _MOST_SIMULATED) or 1].tolist()

    def _exponents(self, comparison: HierarchicalFit) -> dict[str, OwnExponent]:
        rng, found = generator_for(self.seed, "long runs"), {}
        widest = max(range(len(self.fits)), key=lambda n: len(self.subjects[n].conditions))
        its = self.fits[widest].design
        has_drives = its.has_drives and len(self.subjects[widest].conditions) > 1
        run = long_runs.long_run(self.subjects[widest], its.settings, has_drives, rng)
        own = {
            n: long_runs.own_run(self.subjects[n], self.fits[n].design.settings)
            for n in self._simulated(comparison)
        }
        for index, (model, fitted) in enumerate(
            zip(comparison.models, comparison.populations, strict=True)
        ):
            rng = generator_for(self.seed, "long runs", model.learner.name)
            long = long_runs.long_run_exponent(
                model, fitted.group_mean, fitted.group_error, run, rng
            )
            here = long.value if model.learner.inverse_nu else np.nan
            if run and its.has_drives and not model.learner.inverse_nu:
                runs = [(each, comparison.parameters(index, n)) for n, each in own.items()]
                here = long_runs.run_exponent(model, runs, rng)
            found[model.learner.name] = OwnExponent(long, here, model.learner.has_exponent)
        return found

    def learner_of(self, subject: int) -> int:
        """The group's best or, where there are several or none, this subject's likeliest."""
        assert self.compared
        among = (
            self.compared.best.learners if self.compared.best else range(len(self.compared.models))
        )
        return max(among, key=self.compared.shares.probabilities[:, subject].__getitem__)

    @cached_property
    def views(self) -> list[adequacy.Point]:
        if not (self.compared and self.compared.best):
            return []
        rng, own, twins = generator_for(self.seed, "adequacy"), [], []
        for n in self._simulated(self.compared):
            subject, session, learner = self.subjects[n], self.sessions[n], self.learner_of(n)
            model, parameters = self.compared.models[learner], self.compared.parameters(learner, n)
            unit = float(session.settings[0, UNIT])
            copies = (
                twin_of(subject, session, model, parameters, rng) for _ in range(adequacy.REPEATS)
            )
            own.append(adequacy.views_of(subject, unit))
            twins.append([adequacy.views_of(each, unit) for each in copies])
        return list(adequacy.compare_views(own, list(zip(*twins, strict=True))))

    @property
    def comparison(self) -> Comparison | None:
        if not (compared := self.compared):
            return None
        names, units = compared.names, self.fits[0].design.regressor_units
        return Comparison(
            compared.ranking,
            compared.subjects,
            compared.log_evidence,
            np.array([[each[name].log_likelihood for each in compared.fits] for name in names]),
            {model.learner.name: model.learner.source for model in compared.models},
            self.exponents,
            {name: list(compared.reported(n, units)) for n, name in enumerate(names)},
        )

    def recorded_in(self, group: Group) -> Group:
        """The group and its members, each with what the comparison found of it."""
        best = {each.labels: self._of_subject(n) for n, each in enumerate(self.fits)}
        members = [replace(each, best=best.get(each.labels, each.best)) for each in group.members]
        return Group(replace(group.evidence, best=self._of_group(members)), members)

    def _of_subject(self, n: int) -> BestLearner:
        library, compared = self.library, self.compared
        best = BestLearner(tuple(compared.names) if compared else ())
        if compared and compared.learns[n]:
            best = compared.ranking.of_subject(n)
        logs = np.log(library.shares.probabilities[:, n] + 1e-300)
        return self._with_support(best, logs) if library.learns[n] else best

    def _of_group(self, members: Sequence[Evidence]) -> BestLearner:
        library, compared = self.library, self.compared
        best = compared.ranking.of_group() if compared else BestLearner()
        if best.names:
            misses = [
                TwinMiss(p.view, p.place, p.subjects, p.twins) for p in self.views if p.misses
            ]
            worst = max(misses, key=lambda each: abs(each.subjects - each.twins), default=None)
            best = replace(best, exponent=self.exponents[best.names[0]], miss=worst)
        elif any(each.steps and each.steps.other_units for each in members):
            best = replace(best, kind="")  # They were not compared, so nothing is said of them.
        if not library.best:
            return best
        logs = library.log_evidence[:, library.counted]
        return self._with_support(best, support(logs) if len(self.subjects) > 1 else logs[:, 0])

    def _with_support(self, best: BestLearner, logs: np.ndarray) -> BestLearner:
        by_name = dict(zip(self.library.names, logs.tolist(), strict=True))
        return replace(best, support=by_name, exponents=self._library_exponents)


def compare_steps(
    group: Group, fits: Sequence[SubjectFits], load: Loader, wanted: Wanted, seed: int
) -> StepComparison:
    subjects = list(load([each.labels for each in fits]))
    examples = {answers_of(subject): subject.name for subject in subjects}
    if len(examples) > 1:  # One set of learners must suit the whole group.
        kinds = " but ".join(f"{name} {_ANSWERS[kind]}" for kind, name in examples.items())
        raise InputError(
            f"In group {subjects[0].group}, {kinds}. Give every subject the same columns, or put "
            "them in separate groups."
        )
    wanted.require_suited(next(iter(examples)))
    members = [each for each in group.members if each.steps]
    tracks = [each.reaches(Valid.RATE) for each in members]
    may_track = [bool(each.steps and not each.steps.other_units) for each in members]
    has_trackers = bool(group.evidence.pooling and group.evidence.pooling.sound)
    together = [each and has_trackers for each in may_track]
    return StepComparison(group.name, subjects, fits, wanted, seed, tracks, together)
