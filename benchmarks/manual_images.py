"""Redraw the manual's figures, from the studies that its pages make."""

from pathlib import Path
from tempfile import TemporaryDirectory

from _figures import DOCS
from _runs import COMMAND, cost
from PIL import Image

PEOPLE = "simulate --task estimate --learner delta-rule --learner kalman --subjects 12 --out"
# Each study's command, and the figure behind each image
STUDIES = {
    "cells": ("example fly", ["exponents", "scaling", "subject-nu2-trajectories"]),
    "people": (PEOPLE, ["gains"]),
    "switching": ("example switching", ["cycles"]),
}
WIDTH = 1300

if __name__ == "__main__":
    for name, (command, figures) in STUDIES.items():
        with TemporaryDirectory() as folder:
            study, out = Path(folder, name), Path(folder, "out")
            cost(COMMAND, *command.split(), study)
            cost(COMMAND, "run", study, "--out", out, *["--detail", "nu2"] * (name == "cells"))
            for figure in figures:
                image = Image.open(out / f"figures/{figure}.png")
                image.thumbnail((WIDTH, 2 * WIDTH))
                image.quantize(128).save(DOCS / f"images/{name}-{figure.split('-')[-1]}.png")
