"""A plan's files as a rig plays them, and as its responses come back."""

import numpy as np
import pandas as pd
import pytest
from support.lab_files import read

from fdtlearn import InputError
from fdtlearn.experiments.planning.design import PlannedDesign
from fdtlearn.experiments.planning.plan_folder import write_plan
from fdtlearn.experiments.planning.rig import Rig
from fdtlearn.experiments.simulate.stimuli import crossed

FLY = Rig(0.4, 6, 1600, 500, firing_rate=50, log=True, waveform="fresh", lead_in=4, unit="deg/s")


def test_one_file_of_spikes_and_pulses_is_read_as_a_file_for_each_trial(tmp_path):
    rig, rng = FLY.within(1500), np.random.default_rng(0)
    write_plan(tmp_path, PlannedDesign(rig, tuple(crossed("ou", [1], [2, 8])), (2, 1), 400), 1, 0)
    sheet, whole = pd.read_csv(tmp_path / "samples.tsv", sep="\t"), []
    for row in sheet.itertuples():
        played = pd.read_csv(tmp_path / row.waveform_file)
        assert played["waveform (deg/s)"].abs().max() <= 1500.001 and played["sync"].sum() == 10
        spikes = np.sort(rng.uniform(0, 16, 800))
        pd.Series(spikes, name="response").to_csv(tmp_path / row.response_file, index=False)
        whole += list(spikes + 20 * row.order)
    (apart,) = read(tmp_path)

    def together(pulses):
        table = pd.DataFrame(
            {"response": whole, "sync": pd.Series(pulses, dtype=float)}, range(len(whole))
        )
        table.to_csv(tmp_path / "responses/s01.csv", index=False)
        return read(tmp_path)[0]

    keys = tmp_path / "study.yaml"
    keys.write_text(keys.read_text().replace("samples: samples.tsv", "samples: sessions.tsv"))
    for one, other in zip(apart.conditions, together([20, 40, 60]).conditions, strict=True):
        np.testing.assert_allclose(one.trials[0].response, other.trials[0].response)
        assert np.isnan(one.trials[0].response).sum() == 100
    with pytest.raises(InputError, match="has 2 pulses, for 3 trials"):
        together([40, 60])
