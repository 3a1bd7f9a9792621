"""Analyse each public study, and write the figure and the table of docs/public-data.md."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import NamedTuple

import _plain_checks
import _shared  # noqa: F401
import pandas as pd
from _figures import DOCS, quote
from _parallel import on_all_cores
from _retuning_figure import draw_retuning
from support.public_studies import analyse_folder, write_public_study
from support.recordings import SHARED

from fdtlearn.fit.law.classes import RISING_ORDER
from fdtlearn.report.prose.learners import adapts


class Study(NamedTuple):
    species: str
    credit: str
    repository: str
    design: str
    licence: str = "no licence stated"


STUDIES = {
    "bucket": Study(
        "People",
        "Piray and Daw (2024)",
        "payampiray/stovol-learning",
        "223 people predict a drifting target: 2 drives × 2 levels of noise, 50 steps each",
        "GPL-3.0",
    ),
    "helicopter": Study(
        "People",
        "Bruckner, Nassar, Li and Eppinger (2020)",
        "rasmusbruckner/adaptivelearning_analysis",
        "129 people, in age groups 1 (children) to 4 (older adults), predict a mean that jumps: "
        "1 drive, and 200 steps each with outcomes of sd 10 and 25",
        "MIT",
    ),
    "beads": Study(
        "People",
        "Tavoni, Doi, Pizzica, Balasubramanian and Gold (2022)",
        "gaiat/Modeling-Human-Inference",
        "44 people guess the next bead: 4 drives, 300 choices each",
        "GPL-3.0",
    ),
    "mice": Study(
        "Mice",
        "C. Beron",
        "celiaberon/mouse_bandit",
        "8 mice on a bandit: 8 drives, 81,586 choices",
    ),
    "reversals": Study(
        "People",
        "Findling, Romand-Monnier, Skvortsova and Koechlin",
        "csmfindling/Volnoise",
        "25 people on a bandit: 3 hazards, 25,717 choices",
    ),
    "magnitudes": Study(
        "People",
        "Blain and Rutledge (2020)",
        "BastienBlain/MSWB_LearningNotReward",
        "75 people weigh chances against points: a stable and a volatile block of 80 choices",
    ),
    "four-arms": Study(
        "People",
        "Speekenbrink and Konstantinidis (2015)",
        "speekenbrink-lab/data",
        "80 people in 4 groups choose among 4 decks 200 times; the true means were not logged",
    ),
    "sliders": Study(
        "People",
        "Foucault and Meyniel (2024)",
        "TheComputationalBrain/adaptive_prob_learning",
        "20 people report a probability after each outcome: 1 hazard",
        "CC BY 4.0",
    ),
    "cursor": Study(
        "People",
        "Matić (2022)",
        "adam-matic/visuomotor-phase-locked-loop",
        "A hand follows a random target in x and y: 2 speeds, 60 s each",
        "MIT",
    ),
    "ellipses": Study(
        "People",
        "Matić (2022)",
        "adam-matic/visuomotor-phase-locked-loop",
        "2 hands follow an ellipse at 9 speeds; x and y apart",
        "MIT",
    ),
    "fish": Study(
        "Fish",
        "Yang, Yeh and others (2024)",
        "LIMBSlab/yangyeh_illumination_2024",
        "An electric fish follows its refuge at light level 9: 1 drive, 15 trials of 20 s",
    ),
    "pursuit": Study(
        "People",
        "T. Frohlich's teaching lab",
        "froth30/omlab",
        "An eye follows 4 ramps and 4 sines",
        "MIT",
    ),
    "moth": Study(
        "Moths",
        "Barta and others (2022)",
        "Tom83B/moth-duration-encoding",
        "6 olfactory neurons answer 9 puffs of pheromone",
    ),
    "bipolar": Study(
        "Mice",
        "Franke and others (2017)",
        "berenslab/bc_network",
        "14 types of retinal bipolar cell answer a chirp of light",
    ),
    "purkinje": Study(
        "Monkeys",
        "Payne, Raymond and Goldman",
        "hpay/VOR-model-Payne",
        "Purkinje cells' mean rate while the head turns at 4 frequencies",
        "MIT",
    ),
}
ADAPTING = {"moth": {"": ""}, "bipolar": {"OFF types ": "BC[1-4]", "ON types ": "BC[^1-4]"}}


def answer(label: str, row: pd.Series) -> str:
    def interval(name: str) -> str:
        return "{:.2f} ({:.2f}–{:.2f})".format(*row[[name, f"{name}_low", f"{name}_high"]])

    parts = [f"no class, `{row.reason}`" if row.verdict == "undetermined" else f"**{row.verdict}**"]
    if row.verdict != "undetermined" or row.excludes:
        parts += [f"ν = {interval('nu')}"] * pd.notna(row.nu)
    if row.verdict == "undetermined" and row.excludes:
        parts.append(f"not {row.excludes.replace(';', ' or ')}")
    if row.m_low > RISING_ORDER and row.finding:
        parts.append(f"the gain rises with the error, m = {interval('m')}")
    if row.finding.startswith("The gain is"):
        parts.append("t" + row.finding.split(". ")[0][1:])
    elif pd.isna(row.nu) and pd.notna(row.gain):
        parts.append(f"gain {interval('gain')}")
    if row.best_learner:
        joint = " and " if "a mixture" in row.learner_finding else " or "
        parts.append("best learner: " + joint.join(f"`{n}`" for n in row.best_learner.split(";")))
    if pd.notna(row.get("explained")):
        parts.append(f"`explained` {row.explained:.0%}")
    if row.cautions:
        parts.append(f"cautions: {row.cautions.replace(';', ', ')}")
    return f"*{label}*: " * (label != "all") + "; ".join(parts)


def adaptation(results: SimpleNamespace, kinds: dict[str, str]) -> str:
    parts = [f"; {sum(map(adapts, results.summary.to_dict('records')))} of the cells adapt"]
    for kind, pattern in kinds.items():
        own = results.adaptation[results.adaptation["subject"].str.match(pattern)]
        strength, time = (own[name].agg(["min", "max"]) for name in ("strength", "time_constant"))
        parts.append(
            "{}by {:.2f} to {:.2f}, with time constants of {:.2f} to {:.2f} s".format(
                kind, *strength, *time
            )
        )
    return ", ".join(parts)


def weight_of_points(results: SimpleNamespace) -> str:
    best = results.groups["best_learner"].iloc[0].split(";")[0]
    means = results.parameters.query("subject == '' and parameter == 'points'")
    return "".join(
        f"; a point adds {each.value:.3f} ({each.low:.3f}–{each.high:.3f}) to the log odds"
        for each in means[means["learner"] == best].itertuples()
    )


def table_row(name: str, results: SimpleNamespace) -> str:
    rows, study = results.groups.set_index("group"), STUDIES[name]
    if (rows["n_subjects"] > 1).all() and not rows["n_pooled"].any() and name not in ADAPTING:
        rows = results.summary.set_index("subject")
    answers = "<br>".join(answer(str(label), row) for label, row in rows.iterrows())
    answers += adaptation(results, ADAPTING[name]) if name in ADAPTING else ""
    answers += weight_of_points(results)
    source = f"**{name}**: [{study.credit}](https://github.com/{study.repository}), {study.licence}"
    check = getattr(_plain_checks, name.replace("-", "_"))()
    return f"| {source} | {study.design} | {answers} | {check} |"


def tables_of(folder: Path) -> SimpleNamespace:
    """Those that the page needs, which a worker can send back."""
    results = analyse_folder(folder)
    names = ("groups", "summary", "parameters", "adaptation")
    return SimpleNamespace(**{name: getattr(results, name) for name in names})


def write_page(found: Mapping[str, SimpleNamespace]) -> None:
    head = ["| Study | Design | Our answer | Independent check |", "|---|---|---|---|"]
    quote(DOCS / "public-data.md", [*head, *(table_row(*each) for each in found.items())])
    groups = pd.concat(
        results.groups.assign(study=name, species=STUDIES[name].species)
        for name, results in found.items()
    )
    draw_retuning(groups.dropna(subset="nu"), DOCS / "images/public-retuning.png")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        paths = [write_public_study(name, SHARED, folder) for name in STUDIES]
        write_page(dict(zip(STUDIES, on_all_cores(tables_of, paths), strict=True)))
