"""The one function that judges, for a subject or a group, of traces or in steps."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fdtlearn.fit.evidence import Evidence
from fdtlearn.fit.usable import Valid
from fdtlearn.verdict.cautions import CAUTIONS
from fdtlearn.verdict.check import Check, Judgement, Outcome, of_steps, raised, untested
from fdtlearn.verdict.checks import SEQUENCE

CARRIED = "carry this caution."  # Ends a group's message that only counts its subjects
_OF_THE_LAW = {each.code for each in CAUTIONS if each.of_law}


def judge(evidence: Evidence, members: Sequence[Judgement] = ()) -> Judgement:
    """It reads numbers and fits nothing. A group is given its subjects' judgements."""
    case = _checked(Judgement(evidence, (), members))
    cautions = [*_own_cautions(case), *_inherited_cautions(case)]
    return Judgement(replace(evidence, usable=case.usable), [*case.outcomes, *cautions], members)


def screened(evidence: Evidence) -> Evidence:
    """A subject's evidence, marked with which numbers pass their checks, and with no verdict."""
    return replace(evidence, usable=_checked(Judgement(evidence)).usable)


def _checked(case: Judgement) -> Judgement:
    checks = [each for each in SEQUENCE if each.applies(case.evidence)]
    outcomes: dict[int, Outcome] = {}
    ended_by = ""
    for place, check in sorted(enumerate(checks), key=lambda pair: pair[1].weighs_others):
        is_moot = ended_by and not check.weighs_others
        found = untested(f"It means nothing once `{ended_by}` has failed.") if is_moot else None
        if found := found or check.test(case):
            outcomes[place] = _as_from(check, found)
            case = Judgement(case.evidence, [outcomes[n] for n in sorted(outcomes)], case.members)
            ended_by = outcomes[place].code if found.failed and check.ends else ended_by
    return case


def _as_from(check: Check, found: Outcome) -> Outcome:
    leaves = (found.leaves or check.leaves) if found.failed else None
    return replace(found, code=found.code or check.code, leaves=leaves)


def _own_cautions(case: Judgement) -> Iterator[Outcome]:
    evidence = case.evidence
    for code, message in evidence.reading.cautions.items():
        yield replace(raised(message), code=code)
    has_no_law = case.usable.level < Valid.RATE or case.fails("learner-disagrees")
    for each in CAUTIONS:
        if not (each.of_law and has_no_law and of_steps(evidence)) and each.applies(evidence):
            yield from (replace(found, code=each.code) for found in each.test(case))


def _inherited_cautions(case: Judgement) -> Iterator[Outcome]:
    """Those that at least half of the subjects carry. A mean response has raised its own."""
    if not case.evidence.pooling or case.evidence.model == "mean-response":
        return
    subjects = case.pooled or case.members
    own = _OF_THE_LAW if of_steps(case.evidence) else ()
    for code, count in Counter(code for each in subjects for code in each.cautions).items():
        if count >= math.ceil(len(subjects) / 2) and code not in own:
            yield replace(
                raised(f"{count} of {len(subjects)} subjects {CARRIED}", count), code=code
            )
