"""How often a study with no effect shows one.

Each null study has three groups, a covariate and blocks, as nuisance_cases.py makes its people.
"""

import argparse

import _shared  # noqa: F401
import numpy as np
import pandas as pd
from _figures import record_share
from _parallel import on_all_cores
from generators import nuisance_cases as cases

import fdtlearn

FIRST_SEED, EACH_GROUP = 7000, 6
TESTED = ("effects", "contrasts", "condition_contrasts", "covariates")


def null_study(seed: int) -> tuple[bool, bool, bool, list[str]]:
    rng = np.random.default_rng(seed)

    def person(group: str, trait: float) -> tuple[pd.DataFrame, dict]:
        gain = cases.about(rng, 0.4)
        if seed % 2:
            return cases.chooser(rng, cases.valuing(gain), lambda _: cases.reversing(rng, 120)), {}
        return cases.slider(rng, cases.delta(gain), lambda _: cases.drifting(rng, 50)), {}

    table, _, settings = cases.study(rng, person, EACH_GROUP, ("a", "b", "c"), True)
    results = fdtlearn.analyse(table, **settings)
    rows = pd.concat(getattr(results, name) for name in TESTED)
    rows = rows[rows["quantity"] != "delta_rms"]  # The error truly grows with the drive.
    clear = rows[rows["p_adjusted"] < 0.05].astype(object).fillna("")
    which = (clear["parameter"] + clear["quantity"] + " " + clear["term"]).tolist()
    return (rows["p"] < 0.05).any(), (clear["term"] != "").any(), len(clear) > 0, which


def main(studies: int) -> None:
    found = list(on_all_cores(null_study, range(FIRST_SEED, FIRST_SEED + studies)))
    before, in_effects, anywhere, which = zip(*found, strict=True)
    print(pd.Series(which).explode().value_counts().to_string())
    record_share("Null studies with an interval that excludes zero", before)
    record_share("With a clear row in effects.tsv", in_effects, at_most=8)
    record_share("With a clear row in any table", anywhere, at_most=8)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    main(**vars(parser.parse_args()))
