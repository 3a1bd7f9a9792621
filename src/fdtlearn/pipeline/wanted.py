"""Which learners a study asks for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fdtlearn.errors import InputError
from fdtlearn.ingest.study.schema import StudyFile
from fdtlearn.ingest.text.names import listing, plain, suggestion
from fdtlearn.learners.learner_files import rules_in
from fdtlearn.learners.own_models import OwnModel, as_learner_model
from fdtlearn.learners.step_rule import StepRule
from fdtlearn.models.answers import choices, reports
from fdtlearn.models.learners import LEARNERS, plainest
from fdtlearn.models.learners.learner_model import Answers, LearnerModel
from fdtlearn.pipeline.store.digests import file_hash

OF_TRACES = tuple(name for name, each in LEARNERS.items() if each.of_traces)
_WHAT = {
    None: "traces",
    "reports": "reports",
    "shown": "choices with a shown outcome",
    "bandit": "a bandit",
}


@dataclass(frozen=True)
class Wanted:
    """`names` is None for all that apply. `own` are the user's, and `effects` is a formula."""

    names: Sequence[str] | None = None
    own: Sequence[OwnModel] = ()
    effects: str | None = None

    @classmethod
    def of(cls, study: StudyFile, rules: Iterable[StepRule] = ()) -> "Wanted":
        """Checked against the study, which is told of the columns that the learners need."""
        wanted = cls(study.learners, list(map(as_learner_model, rules)), study.effects)
        wanted._require_new_names(study.regressors)
        study.carry_columns(name for each in wanted.own for name in each.rule.columns)
        return wanted

    def __post_init__(self) -> None:
        every = list(dict.fromkeys([*LEARNERS, *(each.name for each in self.own)]))
        for name in set(self._ours or ()).difference(LEARNERS):
            raise InputError(
                f"`learners` names `{name}`, but the learners are {', '.join(every)}. Give a list "
                f"of those, or `none`; yours need --learner-file.{suggestion(name, every)}"
            )
        if len({rule.name for rule in self.own}) < len(self.own):
            raise InputError("Two of your learners have one name. Give each a name of its own.")

    @property
    def _ours(self) -> list[str] | None:
        own = {plain(each.name) for each in self.own}
        return None if self.names is None else [n for n in self.names if plain(n) not in own]

    def _require_new_names(self, regressors: Iterable[str]) -> None:
        """A weight is listed among the parameters, by its regressor's name."""
        owners = [rule.parameters for rule in (*LEARNERS.values(), *self.own)]
        taken = {p.name for each in (*owners, choices.PARAMETERS, reports.PARAMETERS) for p in each}
        for name in taken.intersection(regressors):
            raise InputError(
                f"`regressors` names `{name}`, which is a learner's parameter too. Give it another "
                f"name, such as `{name}_offered`."
            )

    def require_suited(self, answers: Answers | None) -> None:
        """`answers` is None for a study of traces."""
        suited = [name for name, rule in LEARNERS.items() if answers in rule.answers] or OF_TRACES
        unsuited = [name for name in self._ours or () if name not in suited]
        if unsuited := unsuited + [rule.name for rule in self.own if answers is None]:
            raise InputError(
                f"`learners` names {listing(unsuited)}, which cannot do {_WHAT[answers]}. Those "
                f"that can are {', '.join(suited)}."
            )

    def among(self, distinct: Sequence[LearnerModel], answers: Answers) -> list[LearnerModel]:
        """One that is the same model as a simpler one on this design goes by that one's name."""
        present, simplest = {rule.name for rule in distinct}, plainest(answers).name
        asked = present if self._ours is None else self._ours
        names = {name if name in present else simplest for name in asked}
        return [*(rule for rule in distinct if rule.name in names), *self.own]


def own_learners(files: Mapping[str, str]) -> list[OwnModel]:
    """Of a run's learner files, each of which is given with its hash."""
    for path in (path for path, content in files.items() if file_hash(Path(path)) != content):
        raise InputError(f"{path} changed during the run. Repeat the command.")
    return [as_learner_model(rule) for path in files for rule in rules_in(path)]
