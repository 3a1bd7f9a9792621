"""Which learners a study asks for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fdtlearn.errors import InputError
from fdtlearn.ingest.text.names import listing, suggestion
from fdtlearn.models.answers import choices, reports
from fdtlearn.models.learners import LEARNERS, plainest
from fdtlearn.models.learners.learner_model import Answers, LearnerModel

OF_TRACES = tuple(name for name, each in LEARNERS.items() if each.of_traces)
_EVERY = tuple(LEARNERS)
_WHAT = {
    None: "traces",
    "reports": "reports",
    "shown": "choices with a shown outcome",
    "bandit": "a bandit",
}


@dataclass(frozen=True)
class Wanted:
    """`names` is None for all that apply. `own` are the user's."""

    names: Sequence[str] | None = None
    own: Sequence[LearnerModel] = ()

    def __post_init__(self) -> None:
        for name in (name for name in self.names or () if name not in _EVERY):
            raise InputError(
                f"`learners` names `{name}`, but the learners are {', '.join(_EVERY)}. Give a "
                f"list of those, or `none`.{suggestion(name, _EVERY)}"
            )
        if len({rule.name for rule in self.own}) < len(self.own):
            raise InputError("Two of your learners have one name. Give each a name of its own.")

    def require_new_names(self, regressors: Iterable[str]) -> None:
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
        unsuited = [name for name in self.names or () if name not in suited]
        if unsuited := unsuited + [rule.name for rule in self.own if answers is None]:
            raise InputError(
                f"`learners` names {listing(unsuited)}, which cannot do {_WHAT[answers]}. Those "
                f"that can are {', '.join(suited)}."
            )

    def among(self, distinct: Sequence[LearnerModel], answers: Answers) -> list[LearnerModel]:
        """One that is the same model as a simpler one on this design goes by that one's name."""
        present, simplest = (
            {rule.name for rule in distinct},
            plainest(answers).name,
        )
        names = (
            present if self.names is None else {n if n in present else simplest for n in self.names}
        )
        return [*(rule for rule in distinct if rule.name in names), *self.own]
