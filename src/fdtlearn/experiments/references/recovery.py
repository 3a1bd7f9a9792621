"""Which learners a study's own design can tell apart: twins of each, compared as subjects are."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from fdtlearn.experiments.references.twins import designs_in
from fdtlearn.experiments.simulate.step_twins import twin_of
from fdtlearn.fit.steps.learners import fit_in_turn, session_for
from fdtlearn.models.answers.model import model_for
from fdtlearn.models.answers.session import answers_of
from fdtlearn.models.learners import LEARNERS
from fdtlearn.pool.ranking import Ranking
from fdtlearn.pool.step_learners import HierarchicalFit
from fdtlearn.traces import Subject, generator_for

RECOVERY = "recovery"
_STEPS, _FEWEST_TWINS, _MOST_TWINS = 6000, 4, 16  # For each learner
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
    few = {key: twins[key][:_MOST_TWINS] for key in ("subjects", "parameters", "designs")}
    return twins | few | {"learners": [RECOVERY], "own": parameters, "label": comparison.group}


def recover(task: dict[str, Any], subjects: Sequence[Subject], seed: int) -> list[dict[str, Any]]:
    """Rows of recovery.tsv. A twin is found to be the learner with the most evidence."""
    answers, designs, rows = answers_of(subjects[0]), designs_in(task), []
    sessions = list(map(session_for, subjects, designs))
    count = int(np.clip(_STEPS // len(sessions[0].answers), _FEWEST_TWINS, _MOST_TWINS))
    rules = [LEARNERS[name] for name in task["own"]]
    for rule in rules:
        rng, found = generator_for(seed, RECOVERY, rule.name), Counter[str]()
        for number in range(count):
            n, sets = number % len(subjects), task["own"][rule.name]
            model = model_for(rule, subjects[n])
            habits = {name: task["parameters"][n][name] for name in model.names[: model.nuisances]}
            twin = twin_of(subjects[n], sessions[n], model, habits | sets[number % len(sets)], rng)
            fits = fit_in_turn(rules, answers, session_for(twin, designs[n]))
            found[max(fits, key=lambda name: fits[name].log_evidence)] += 1
        labels = {"group": task["label"], "learner": rule.name, "n_twins": count}
        rows += [labels | {"found": each.name, "share": found[each.name] / count} for each in rules]
    return rows
