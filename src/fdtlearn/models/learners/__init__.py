"""The field's learners. Each file here holds one as `LEARNER`, and is named after it.

`LEARNERS` imports them on first use, so that the command line can list `NAMES` at once.
"""

from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fdtlearn.models.learners.learner_model import Answers
    from fdtlearn.models.learners.learner_model import LearnerModel as LearnerModel

    LEARNERS: dict[str, LearnerModel]
    ADAPTING: dict[str, LearnerModel]  # Those of them that adapt

# Tables list these first, and then any other by name.
_FIRST = (
    "delta-rule retuned power-law kalman two-rates two-state pearce-hall volatile-kalman hgf "
    "change-point forgetting counterfactual win-and-loss win-stay hidden-state adapting "
    "rescaling fractional"
).split()
_FOUND = {each.name.replace("_", "-") for each in iter_modules(__path__)} - {"learner-model"}
NAMES = (*(name for name in _FIRST if name in _FOUND), *sorted(_FOUND.difference(_FIRST)))


def _learner(name: str) -> "LearnerModel":
    learner: LearnerModel = import_module(f"{__name__}.{name.replace('-', '_')}").LEARNER
    if learner.name != name:
        raise ImportError(f"The file of `{name}` holds `{learner.name}`. Give both one name.")
    return learner


def plainest(answers: "Answers | None") -> "LearnerModel":
    """The learner with one fixed gain. `answers` is None for a trace."""
    return _learner("forgetting" if answers == "bandit" else "delta-rule")


def __getattr__(name: str) -> Any:
    if name in ("LEARNERS", "ADAPTING"):
        found = {each: _learner(each) for each in NAMES}
        globals().update(LEARNERS=found, ADAPTING={n: e for n, e in found.items() if e.adapts})
        return globals()[name]
    if name == "LearnerModel":
        return import_module(f"{__name__}.learner_model").LearnerModel
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
