"""A group's comparison, and what it does to the verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fdtlearn.experiments.references import adequacy, long_runs
from fdtlearn.experiments.simulate.step_twins import twin_of
from fdtlearn.fit.evidence import Estimate
from fdtlearn.fit.steps.learners import distinct_learners, scored_session
from fdtlearn.models.answers.model import model_for
from fdtlearn.models.answers.session import Session, answers_of
from fdtlearn.models.learners.learner_model import UNIT, LearnerModel
from fdtlearn.pipeline.learners import words
from fdtlearn.pipeline.learners.choosing import Wanted
from fdtlearn.pipeline.learners.fits import SubjectFits
from fdtlearn.pool.comparison import Comparison
from fdtlearn.pool.group import Group
from fdtlearn.pool.ranking import Ranking
from fdtlearn.stats.shares import support
from fdtlearn.traces import Subject, generator_for
from fdtlearn.verdict.guard import OwnExponent, guarded, with_poor_twins

_MOST_SIMULATED = 60  # Subjects whose twins stand for a group


@dataclass(frozen=True, eq=False)
class GroupLearners:
    """`library` compares all of ours, for the guard, and `compared` those that were asked for."""

    name: str
    subjects: Sequence[Subject]
    fits: Sequence[SubjectFits]
    wanted: Wanted
    seed: int
    subjects_track: Sequence[bool] | bool = True
    group_tracks: bool = True

    @property
    def ranking(self) -> Ranking | None:
        return self.compared.ranking if self.compared else None

    def _comparison(self, rules: Sequence[LearnerModel]) -> Comparison:
        models = [model_for(rule, self.subjects[0]) for rule in rules]
        names, fits = [each.name for each in self.subjects], [each.fits for each in self.fits]
        return Comparison(
            self.name, names, models, fits, self.seed, self.subjects_track, self.group_tracks
        )

    @cached_property
    def library(self) -> Comparison:
        return self._comparison(
            distinct_learners(answers_of(self.subjects[0]), self.fits[0].circumstance)
        )

    @cached_property
    def compared(self) -> Comparison | None:
        ours = [model.learner for model in self.library.models]
        rules = self.wanted.among(ours, answers_of(self.subjects[0]))
        return self.library if rules == ours else self._comparison(rules) if rules else None

    @cached_property
    def sessions(self) -> list[Session]:
        return [
            scored_session(s, f.circumstance) for s, f in zip(self.subjects, self.fits, strict=True)
        ]

    @cached_property
    def exponents(self) -> dict[str, OwnExponent]:
        """Of the learners that were asked for."""
        if self.compared is self.library:
            return self._library_exponents
        return self._exponents(self.compared) if self.compared else {}

    @cached_property
    def _library_exponents(self) -> dict[str, OwnExponent]:
        return self._exponents(self.library)

    def _simulated(self, comparison: Comparison) -> list[int]:
        counted = np.flatnonzero(comparison.counted)
        return counted[:: -(-len(counted) // _MOST_SIMULATED) or 1].tolist()

    def _exponents(self, comparison: Comparison) -> dict[str, OwnExponent]:
        rng, found = generator_for(self.seed, "long runs"), {}
        widest = max(range(len(self.fits)), key=lambda n: len(self.subjects[n].conditions))
        its = self.fits[widest].circumstance
        has_drives = its.has_drives and len(self.subjects[widest].conditions) > 1
        run = long_runs.long_run(self.subjects[widest], its.settings, has_drives, rng)
        own = {
            n: long_runs.own_run(self.subjects[n], self.fits[n].circumstance.settings)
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
            found[model.learner.name] = OwnExponent(model.learner, long, here)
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

    def applied_to(self, group: Group) -> Group:
        places = {each.labels: n for n, each in enumerate(self.fits)}
        changed = {
            each.labels: self._member(each, places[each.labels]) if each.labels in places else each
            for each in group.members
        }
        estimate, library = group.estimate, self.library
        if library.best:
            logs = support(library.log_evidence[:, library.counted])
            if len(self.subjects) == 1:
                logs = library.log_evidence[:, 0]
            estimate = guarded(
                estimate, dict(zip(library.names, logs, strict=True)), self._library_exponents
            )
        pooled = [changed[each.labels] for each in group.pooled]
        return replace(
            group, estimate=self._described(estimate), members=list(changed.values()), pooled=pooled
        )

    def _member(self, member: Estimate, n: int) -> Estimate:
        library, compared = self.library, self.compared
        if library.learns[n]:
            logs = np.log(library.shares.probabilities[:, n] + 1e-300)
            member = guarded(
                member, dict(zip(library.names, logs, strict=True)), self._library_exponents
            )
        best = compared.ranking.best_for(n) if compared and compared.learns[n] else ()
        return replace(member, best_learners=best, learner_finding=words.of_subject(best))

    def _described(self, estimate: Estimate) -> Estimate:
        compared = self.compared
        if not compared:
            return estimate
        if not compared.best:
            return replace(estimate, learner_finding="No learner fits better than guessing.")
        names = tuple(compared.names[index] for index in compared.best.learners)
        estimate = replace(
            estimate,
            best_learners=names,
            learner_finding=words.of_group(compared.ranking, self.exponents[names[0]].in_words),
        )
        if misses := [point for point in self.views if point.misses]:
            worst = max(misses, key=lambda point: abs(point.subjects - point.twins))
            estimate = with_poor_twins(
                estimate, adequacy.WORDS[worst.view], worst.subjects, worst.twins
            )
        return estimate
