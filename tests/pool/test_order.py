"""Practice that goes with the drive must not pass for a learner that retunes."""

import numpy as np
import pandas as pd
import pytest

import fdtlearn

DRIVES = np.array([0.01, 0.04, 0.16, 0.64])


def practising(subjects, length, first_rate, noise, order_of, step):
    """Linear filters whose rate grows tenfold over the recording, whatever the drive."""
    rng, parts, time = np.random.default_rng(0), [], np.arange(length)
    for subject in range(subjects):
        for place, drive in enumerate(order_of(subject)):
            target = np.sqrt(drive) * rng.normal(size=length).cumsum()
            shown = target + rng.normal(size=length) * (step == 1)
            rates = first_rate * 10 ** ((place + time / length) / len(DRIVES))
            estimate = np.full(length, target[0])
            for n in time[1:]:
                gain = -np.expm1(-rates[n])
                estimate[n] = estimate[n - 1] + gain * (shown[n - 1] - estimate[n - 1])
            response = estimate + noise * np.sqrt(drive) * rng.normal(size=length)
            labels = {"subject": subject, "condition": drive, "order": place + 1}
            signals = {"stimulus": target, "response": response, "observed": shown}
            parts.append(pd.DataFrame(labels | signals | {"time": time * step}))
    return pd.concat(parts)


def test_subjects_too_weak_for_the_check_do_not_carry_their_group_past_it():
    table = practising(10, 1000, 0.03, 8, lambda _: DRIVES, 0.01).drop(columns="observed")
    results = fdtlearn.analyse(table, readout="none")
    assert (results.summary["reason"] == "imprecise").sum() >= 5
    assert results.groups["reason"].item() == "order-decides"
    assert not results.summary["excludes"].str.contains("fixed-rate").any()


@pytest.mark.parametrize("is_balanced", [False, True])
def test_people_who_all_meet_the_drives_in_order_get_no_class(is_balanced):
    table = practising(12, 100, 0.1, 0.3, lambda n: np.roll(DRIVES, n * is_balanced), 1)
    results = fdtlearn.analyse(table, response_type="estimate")
    (group,) = results.groups.to_dict("records")
    if is_balanced:
        assert group["nu_low"] < 1 < group["nu_high"] and "order-effect" in group["cautions"]
    else:
        assert group["reason"] == "order-decides" and not group["mechanism"]
        assert set(results.summary["verdict"]) == {"undetermined"}
