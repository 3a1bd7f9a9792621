"""A group's comparison of learners in steps, with what their long runs and their twins show."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.estimating import Loader
from fdtlearn.experiments.references import adequacy, long_runs
from fdtlearn.experiments.simulate.step_twins import twin_of
from fdtlearn.fit.evidence import BestLearner, Evidence, Explained, OwnExponent
from fdtlearn.fit.steps.learners import distinct_learners, session_for, told_to
from fdtlearn.fit.steps.predictions import Predictions, predictions_of
from fdtlearn.fit.usable import Valid
from fdtlearn.models.answers.model import StepModel, Values, model_for
from fdtlearn.models.answers.session import Session, answers_of
from fdtlearn.models.learners.learner_model import UNIT, LearnerModel
from fdtlearn.pipeline.learner_fits import SubjectFits
from fdtlearn.pipeline.wanted import Wanted
from fdtlearn.pool.comparison import Comparison
from fdtlearn.pool.explained import explained_by
from fdtlearn.pool.group import Group, names_of
from fdtlearn.pool.ranking import Ranking
from fdtlearn.pool.step_learners import HierarchicalFit
from fdtlearn.stats.shares import support
from fdtlearn.traces import Flags, Subject, generator_for

_MOST_SIMULATED = 60  # Subjects whose twins stand for a group
_MOST_PREDICTED = 30_000  # Steps
_ANSWERS = {
    "reports": "reports an estimate",
    "shown": "has outcomes in `observed`",
    "bandit": "has only a `reward`",
}


@dataclass(frozen=True, eq=False)
class StepComparison:
    """Every learner is fitted whichever are `wanted`, since the check on the class needs them.

    `counted` subjects speak for the group, and those who `track` alone have a best of their own.
    """

    name: str
    subjects: Sequence[Subject]
    fits: Sequence[SubjectFits]
    wanted: Wanted
    seed: int
    counted: Flags
    track: Flags

    @cached_property
    def ours(self) -> list[LearnerModel]:
        replaced = {each.name for each in self.wanted.own}
        every = distinct_learners(answers_of(self.subjects[0]), self.fits[0].design)
        return [each for each in every if each.name not in replaced]

    @property
    def units(self) -> dict[str, float]:
        return self.fits[0].design.regressor_units

    @cached_property
    def fitted(self) -> HierarchicalFit:
        models = {m.name: model_for(m, self.subjects[0]) for m in (*self.ours, *self.wanted.own)}
        labels, fits = [each.labels for each in self.fits], [each.fits for each in self.fits]
        return HierarchicalFit(self.name, labels, models, fits, self.counted, self.seed)

    @cached_property
    def ranking(self) -> Ranking | None:
        """Of the learners that were asked for."""
        asked = self.wanted.among(self.ours, answers_of(self.subjects[0]))
        return self.fitted.ranking([each.name for each in asked]) if asked else None

    @cached_property
    def _of_ours(self) -> Ranking:
        return self.fitted.ranking([each.name for each in self.ours], reduced=False)

    @cached_property
    def sessions(self) -> list[Session]:
        return [session_for(s, f.design) for s, f in zip(self.subjects, self.fits, strict=True)]

    def session(self, subject: int, learner: str) -> Session:
        model = self.fitted.models[learner]
        return told_to(model.learner, self.subjects[subject], self.sessions[subject])

    @property
    def _simulated(self) -> list[int]:
        counted = np.flatnonzero(self.counted)
        return counted[:: -(-len(counted) // _MOST_SIMULATED) or 1].tolist()

    @cached_property
    def exponents(self) -> dict[str, OwnExponent]:
        rng, found = generator_for(self.seed, "long runs"), {}
        widest = max(range(len(self.fits)), key=lambda n: len(self.subjects[n].conditions))
        its = self.fits[widest].design
        has_drives = its.has_drives and len(self.subjects[widest].conditions) > 1
        run = long_runs.long_run(self.subjects[widest], its.settings, has_drives, rng)
        own = {
            n: long_runs.own_run(self.subjects[n], self.fits[n].design.settings)
            for n in self._simulated
        }
        for name, model in self.fitted.models.items():
            rng, fitted = generator_for(self.seed, "long runs", name), self.fitted.populations[name]
            found[name] = OwnExponent(has_exponent=model.learner.has_exponent)
            if model.learner.told(self.subjects[0]).size:
                continue  # It needs a study's own steps.
            # A user's learner may fail on steps that are not the study's, and then has no ν.
            with suppress(InputError):
                long = long_runs.long_run_exponent(
                    model, fitted.group_mean, fitted.group_error, run, rng
                )
                here = long.value if model.learner.inverse_nu else np.nan
                if run and its.has_drives and not model.learner.inverse_nu:
                    runs = [(each, self.fitted.parameters(name, n)) for n, each in own.items()]
                    here = long_runs.run_exponent(model, runs, rng)
                found[name] = replace(found[name], long_run=long, here=here)
        return found

    def learner_of(self, subject: int) -> tuple[Session, StepModel, Values]:
        """The group's best or, where there are several or none, this subject's likeliest."""
        ranking = self.ranking
        assert ranking
        among = ranking.best.learners if ranking.best else range(len(ranking.names))
        name = ranking.names[max(among, key=ranking.shares.probabilities[:, subject].__getitem__)]
        values = self.fitted.parameters(name, subject)
        return self.session(subject, name), self.fitted.models[name], values

    @cached_property
    def twins(self) -> dict[int, list[Subject]]:
        """Several of each of some subjects, under the best learner."""
        rng, found = generator_for(self.seed, "adequacy"), {}
        for n in self._simulated if self.ranking and self.ranking.best else ():
            subject, learner = self.subjects[n], self.learner_of(n)
            found[n] = [twin_of(subject, *learner, rng) for _ in range(adequacy.REPEATS)]
        return found

    @property
    def views(self) -> list[adequacy.Point]:
        own, twins = [], []
        for n, copies in self.twins.items():
            unit = float(self.sessions[n].settings[0, UNIT])
            own.append(adequacy.views_of(self.subjects[n], unit))
            twins.append([adequacy.views_of(each, unit) for each in copies])
        return list(adequacy.compare_views(own, list(zip(*twins, strict=True)))) if own else []

    def _explained(self) -> Explained | None:
        def predictions(name: str, n: int) -> Predictions:
            model, fitted = self.fitted.models[name], self.fitted.populations[name].fitted[n]
            return predictions_of(
                model, self.session(n, name), self.fitted.parameters(name, n), fitted
            )

        steps = sum(len(self.sessions[n].answers) for n in self._simulated)
        some = self._simulated[:: -(-steps // _MOST_PREDICTED)]
        best = [predictions(self.learner_of(n)[1].learner.name, n) for n in some]
        return explained_by(best, [predictions("delta-rule", n) for n in some])

    @property
    def comparison(self) -> Comparison | None:
        if not (ranking := self.ranking):
            return None
        fitted, units = self.fitted, self.units
        return Comparison(
            ranking,
            fitted.subjects,
            ranking.log_evidence,
            np.array([[each[n].log_likelihood for each in fitted.fits] for n in ranking.names]),
            {name: fitted.models[name].learner.credit for name in ranking.names},
            self.exponents,
            {name: list(fitted.reported(name, units)) for name in ranking.names},
        )

    def recorded_in(self, group: Group) -> Group:
        """The group and its members, each with what the comparison found of it."""
        best = {each.labels: self._of_subject(n) for n, each in enumerate(self.fits)}
        members = [replace(each, best=best.get(each.labels, each.best)) for each in group.members]
        return Group(replace(group.evidence, best=self._of_group(members)), members)

    def _of_subject(self, n: int) -> BestLearner:
        best = BestLearner(tuple(self.ranking.names) if self.ranking else ())
        if not self.track[n]:
            return best
        best = self.ranking.of_subject(n) if self.ranking else best
        return self._with_support(best, np.log(self._of_ours.shares.probabilities[:, n] + 1e-300))

    def _of_group(self, members: Sequence[Evidence]) -> BestLearner:
        best = self.ranking.of_group() if self.ranking else BestLearner()
        if best.names:
            best = replace(
                best, exponent=self.exponents[best.names[0]], explained=self._explained()
            )
        elif any(each.steps and each.steps.other_units for each in members):
            best = replace(best, kind="")  # They were not compared, so nothing is said of them.
        if not self._of_ours.best:
            return best
        logs = self._of_ours.log_evidence[:, self.counted]
        return self._with_support(best, support(logs) if len(self.subjects) > 1 else logs[:, 0])

    def _with_support(self, best: BestLearner, logs: np.ndarray) -> BestLearner:
        by_name = dict(zip(self._of_ours.names, logs.tolist(), strict=True))
        return replace(best, support=by_name, exponents=self.exponents)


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
    track = np.array([each.reaches(Valid.RATE) for each in members])
    pooling = group.evidence.pooling
    counted = np.isin(names_of(members), pooling.sound) if pooling else track
    return StepComparison(group.name, subjects, fits, wanted, seed, counted, track)
