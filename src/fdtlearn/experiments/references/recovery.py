"""What a study's own design can recover: which learner a twin follows, and its parameters."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from fdtlearn.experiments.references.twins import designs_in
from fdtlearn.experiments.simulate.step_twins import twin_of
from fdtlearn.fit.steps.learners import fit_in_turn, session_for, told_to
from fdtlearn.models.answers.model import model_for
from fdtlearn.models.learners import LEARNERS
from fdtlearn.models.learners.learner_model import LearnerModel
from fdtlearn.pool.ranking import Ranking
from fdtlearn.pool.step_learners import HierarchicalFit
from fdtlearn.traces import Subject, generator_for

RECOVERY = "recovery"
_STEPS, _FEWEST_TWINS, _MOST_TWINS = 6000, 4, 16  # For each learner
_FOR_PARAMETERS = 24  # Twins of the best learner
_FAVOURS = 0.8


def recovery_task(
    comparison: HierarchicalFit, ranking: Ranking, twins: dict[str, Any]
) -> dict[str, Any]:
    """A learner fitted to those who do not follow it shrinks to a delta rule.

    So its twins take their parameters from the subjects who favour it, or else typical ones.
    """
    parameters = {}
    for name, chances in zip(ranking.names, ranking.shares.probabilities, strict=True):
        model, favour = comparison.models[name], comparison.counted & (chances > _FAVOURS)
        sources = comparison.populations[name].means[favour][:_MOST_TWINS]
        own = [list(model.named(each).items())[model.nuisances :] for each in sources]
        parameters[model.learner.name] = list(map(dict, own)) or [{}]
    few = {key: twins[key][:_FOR_PARAMETERS] for key in ("subjects", "parameters", "designs")}
    best = ranking.of_group().names[:1]
    counted = np.flatnonzero(comparison.counted)[:_FOR_PARAMETERS]
    fitted = {name: [comparison.parameters(name, n) for n in counted] for name in best}
    asked = {"learners": [RECOVERY], "own": parameters, "best": fitted, "label": comparison.group}
    return twins | few | asked


def recover(
    task: dict[str, Any], subjects: Sequence[Subject], seed: int, own: Sequence[LearnerModel] = ()
) -> dict[str, list[dict[str, Any]]]:
    """The rows of both tables. A twin is found to be the learner with the most evidence."""
    designs, known = designs_in(task), LEARNERS | {each.name: each for each in own}
    sessions, rules = list(map(session_for, subjects, designs)), [known[n] for n in task["own"]]
    count = int(np.clip(_STEPS // len(sessions[0].answers), _FEWEST_TWINS, _MOST_TWINS))
    rows: dict[str, list[dict[str, Any]]] = {RECOVERY: [], "parameter_recovery": []}

    def fitted(rule: LearnerModel, number: int, values: dict, by: list[LearnerModel]) -> dict:
        n, rng = number % len(subjects), generator_for(seed, RECOVERY, rule.name, str(number))
        session = told_to(rule, subjects[n], sessions[n])
        twin = twin_of(subjects[n], session, model_for(rule, subjects[n]), values, rng)
        return fit_in_turn(by, twin, designs[n])

    for rule in rules if len(rules) > 1 else ():
        found, sets = Counter[str](), task["own"][rule.name]
        model = model_for(rule, subjects[0])
        for number in range(count):
            given = task["parameters"][number % len(subjects)]
            habits = {name: given[name] for name in model.names[: model.nuisances]}
            fits = fitted(rule, number, habits | sets[number % len(sets)], rules)
            found[max(fits, key=lambda name: fits[name].log_evidence)] += 1
        labels = {"group": task["label"], "learner": rule.name, "n_twins": count}
        rows[RECOVERY] += [
            labels | {"found": e.name, "share": found[e.name] / count} for e in rules
        ]
    for name, sets in task["best"].items():
        model = model_for(known[name], subjects[0])
        for number in range(_FOR_PARAMETERS):
            truth = sets[number % len(sets)]
            values = model.named(
                np.array(fitted(model.learner, number, truth, [model.learner])[name].peak)
            )
            labels = {"group": task["label"], "learner": name, "twin": number + 1}
            rows["parameter_recovery"] += [
                labels | {"parameter": each, "true": truth[each], "found": values[each]}
                for each in model.names[model.nuisances :]
            ]
    return rows
