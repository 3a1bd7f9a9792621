"""What qualifies the verdicts: failed checks, cautions and dropped data."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import pandas as pd

from fdtlearn.pipeline.results import Results
from fdtlearn.report.reading.cases import Row
from fdtlearn.verdict.judgement import CARRIED

_UNEXPLAINED = "missing in the file"

# The cautions that should most change a reader's mind, the gravest first, each in a few words
GRAVE = {
    "no-learner-fits": "every learner that was tried misses something in the data",
    "copied-response": "a recording seems to count twice",
    "one-animal": "all subjects are of one animal, so the interval holds for that animal alone",
    "may-be-mixed": "the subjects may not all be of one class",
    "order-confounded": "practice or fatigue could pass for an effect of the stimulus",
    "not-settled": "the subjects were still adjusting when their blocks ended",
    "leave-one-out": "the class rests on one condition",
    "two-levels": "ν rests on two conditions alone, and a third would test it",
}
# Those that say what was already allowed for. Any other lies between.
SLIGHT = set(
    """left-alone one-axis no-scaling-estimate fast-target estimates-differ felt-drive type-assumed
    mean-response miss-codes stimulus-codes low-likelihood noise-clusters key-without-effect
    blank-rewards steps-recounted unused-column uneven-clock""".split()
)


def gravity(code: str) -> int:
    """Lower is graver."""
    return list(GRAVE).index(code) if code in GRAVE else len(GRAVE) + (code in SLIGHT)


@dataclass(frozen=True)
class Dropped:
    """Response samples left out of the fits. `causes` and `worst` are rows, largest first."""

    total: int
    samples: int
    causes: list[Row]
    worst: list[Row]


def raised(checks: pd.DataFrame) -> pd.DataFrame:
    """The checks that failed, and the cautions, which have a row only when raised."""
    return checks[checks["failed"].isin([True]) | (checks["role"] == "caution")]


def tallied(checks: pd.DataFrame) -> list[Row]:
    """For each code that subjects raised, commonest first: the first one's row, and a `count`.

    A subject counts once, in however many groups it raised the code.
    """
    rows = raised(checks[checks["subject"] != ""]).drop_duplicates(["subject", "check"])
    rows = rows.assign(count=rows.groupby("check")["check"].transform("size"))
    first = rows.drop_duplicates("check").sort_values("count", ascending=False, kind="stable")
    return first.to_dict("records")


def group_cautions(results: Results, group: Row) -> list[Row]:
    """The cautions on a group's verdict. One that comes from its subjects has their `count`."""
    checks = results.checks
    cautions = checks[(checks["group"] == group["group"]) & (checks["role"] == "caution")]
    own = cautions[cautions["subject"] == ""].assign(count=0).to_dict("records")
    inherited = {row["check"]: row for row in tallied(cautions)}
    if group["pooling"] == "mean-response":
        rows = own
    elif group["n_subjects"] == 1:
        rows = cautions.assign(count=0).to_dict("records")
    else:
        rows = [inherited.get(row["check"], row) if _only_counts(row) else row for row in own]
    return sorted(rows, key=lambda row: gravity(row["check"]))


def own_cautions(checks: list[Row]) -> list[Row]:
    return [row for row in checks if row["role"] == "caution" and not _only_counts(row)]


def _only_counts(row: Row) -> bool:
    """A group's row for a caution that its subjects share; theirs explains it."""
    return bool(row["message"].endswith(CARRIED))


def notes_by_subject(checks: pd.DataFrame) -> dict[tuple[str, str], list[Row]]:
    notes = defaultdict(list)
    for row in raised(checks).to_dict("records"):
        notes[row["subject"], row["group"]].append(row)
    return dict(notes)


def dropped_data(conditions: pd.DataFrame) -> Dropped:
    samples: Counter[str] = Counter()
    subjects = defaultdict(set)
    sizes, shares = conditions["n_samples"].fillna(0), conditions["masked_fraction"].fillna(0)
    rows = zip(conditions["subject"], conditions["masked"], (sizes * shares).round(), strict=True)
    for subject, masked, lost in rows:
        parts = (part.rpartition(":") for part in masked.split(";") if part)
        counts = {cause: int(count) for cause, _, count in parts}
        counts[_UNEXPLAINED] = counts.get(_UNEXPLAINED, 0) + max(
            int(lost) - sum(counts.values()), 0
        )
        for cause in filter(counts.get, counts):
            samples[cause] += counts[cause]
            subjects[cause].add(subject)
    causes = [
        {"cause": cause, "samples": count, "subjects": len(subjects[cause])}
        for cause, count in samples.most_common()
    ]
    worst = conditions[shares > 0].nlargest(3, "masked_fraction").to_dict("records")
    return Dropped(int(sizes.sum()), samples.total(), causes, worst)
