"""Slips that show only between recordings: one label in two spellings, and a copied recording."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from fdtlearn.ingest.cautions import Cautions, ReadingCaution, as_text
from fdtlearn.ingest.text.names import spelling
from fdtlearn.traces import Subject

_FEWEST_CHANGES = 40  # Fewer can agree by chance, or because two people both did as they were told.


def cross_checked(subjects: Iterable[Subject], cautions: Cautions) -> Iterator[Subject]:
    """The later of two such subjects gets the caution. Each also gets the study's `cautions`."""
    spellings: dict[tuple[str, str], str] = {}
    owners: dict[bytes, tuple[str, str]] = {}
    for subject in subjects:
        found = dict(cautions)
        labels = [("subject", subject.name), ("group", subject.group), ("animal", subject.animal)]
        for what, name in [*labels, *(("condition", each.name) for each in subject.conditions)]:
            if name and (first := spellings.setdefault((what, spelling(name)), name)) != name:
                found[ReadingCaution.SIMILAR_LABELS] = (
                    f"The {what}s `{first}` and `{name}` differ only in spelling, and were kept "
                    f"apart. If they are one {what}, spell them alike."
                )
        own = subject.name, subject.group
        digests = list(_digests(subject))
        if len(set(digests)) < len(digests):
            found[ReadingCaution.COPIED_RESPONSE] = (
                "Two trials have the very same response, and both count. If one was stored twice, "
                "remove it."
            )
        for digest in digests:
            if (owner := owners.setdefault(digest, own)) != own:
                found[ReadingCaution.COPIED_RESPONSE] = (
                    f"`{own[0]}` in `{own[1]}` has the very same response as `{owner[0]}` in "
                    f"`{owner[1]}`, and both count. If a file was copied by mistake, remove one."
                )
        yield replace(subject, cautions={**as_text(found), **subject.cautions})


def _digests(subject: Subject) -> Iterator[bytes]:
    for trial in (trial for condition in subject.conditions for trial in condition.trials):
        start = np.nan_to_num(trial.response[:5000])
        if np.count_nonzero(np.diff(start)) >= _FEWEST_CHANGES:
            yield hashlib.sha256(start.data).digest()[:12]
