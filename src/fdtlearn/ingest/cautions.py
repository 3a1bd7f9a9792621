"""The codes of the cautions that reading a study's files can raise."""

import math
from enum import StrEnum


class ReadingCaution(StrEnum):
    """Each is a key of `Subject.cautions`. Its sentence is written where it is raised."""

    BLANK_REWARDS = "blank-rewards"
    COPIED_RESPONSE = "copied-response"
    ENVELOPE = "envelope"
    KEY_WITHOUT_EFFECT = "key-without-effect"
    LENGTHS_DIFFER = "lengths-differ"
    LOW_LIKELIHOOD = "low-likelihood"
    MISS_CODES = "miss-codes"
    NO_OUTCOMES = "no-outcomes"
    NOISE_CLUSTERS = "noise-clusters"
    ORDER_IGNORED = "order-ignored"
    OTHER_CHOICES = "other-choices"
    PARTIAL_OVERLAP = "partial-overlap"
    REPEATED_STAMPS = "repeated-stamps"
    REWARDS_WITHOUT_CHOICE = "rewards-without-choice"
    SEVERAL_RESULTS = "several-results"
    SHORT_ROWS = "short-rows"
    SIDECAR_DISAGREES = "sidecar-disagrees"
    SIDECAR_START = "sidecar-start"
    SILENT_TRIALS = "silent-trials"
    SIMILAR_LABELS = "similar-labels"
    SKIPPED_ROWS = "skipped-rows"
    SPIKES_ELSEWHERE = "spikes-elsewhere"
    STEPS_RECOUNTED = "steps-recounted"
    STIMULUS_CODES = "stimulus-codes"
    STIMULUS_GAPS = "stimulus-gaps"
    UNEVEN_CLOCK = "uneven-clock"
    UNEVEN_DRIVE = "uneven-drive"
    UNEVEN_STAMPS = "uneven-stamps"
    UNUSABLE_TRIALS = "unusable-trials"
    UNUSED_COLUMN = "unused-column"
    WAVEFORM_EXPLAINS_NOTHING = "waveform-explains-nothing"
    WHITE_STIMULUS = "white-stimulus"
    WIDE_SERIES = "wide-series"


Cautions = dict[ReadingCaution, str]


def overruled(key: str, given: float, own: float | None, file: str) -> Cautions:
    """A caution, if a key's value is used where a file has another."""
    if own is None or math.isclose(
        given, own, rel_tol=0.01 if "rate" in key else 1e-3, abs_tol=1e-3
    ):
        return {}
    caution = f"By the study's keys, `{key}` is {given:g}, and that was used. But {file} implies "
    return {ReadingCaution.SIDECAR_DISAGREES: f"{caution}{own:g}. If it is right, correct the key."}


def as_text(cautions: Cautions) -> dict[str, str]:
    """As a `Subject` holds them, since later stages know nothing of reading."""
    return {code.value: sentence for code, sentence in cautions.items()}
