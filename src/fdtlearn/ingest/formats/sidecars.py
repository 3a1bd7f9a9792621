"""Files beside the data that say what it means: BIDS's, phy's and suite2p's. None is ever run."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fdtlearn.ingest.formats.table import reading

_CONTINUOUS = re.compile(r"(.*_)?(physio|stim)\.tsv(\.gz)?")
_PHY_GROUPS = ("cluster_group.tsv", "cluster_groups.csv", "cluster_info.tsv")
_SUITE2P = ("F.npy", "Fneu.npy", "spks.npy", "F_chan2.npy")
_FOLDERS = 4  # From a recording up to its data set: modality, session, subject


@dataclass(frozen=True)
class Sidecar:
    """`start` is the time of the first sample in its run, and `noise` are clusters."""

    files: list[Path] = field(default_factory=list)
    rate: float | None = None
    start: float | None = None
    columns: list[str] = field(default_factory=list)
    noise: frozenset[str] = frozenset()


def bids_sidecar(path: Path) -> Sidecar:
    """A sidecar applies to the files at or below its folder that have all the parts of its name."""
    if not (found := _CONTINUOUS.fullmatch(path.name)):
        return Sidecar(start=0.0 if path.name.endswith("_events.tsv") else None)
    parts, files = set(path.name.split(".tsv")[0].split("_")), []
    for folder in path.absolute().parents[:_FOLDERS]:
        own = (f for f in folder.glob(f"*{found[2]}.json") if set(f.stem.split("_")) <= parts)
        files += sorted(own, key=lambda file: -len(file.name))
        if (folder / "dataset_description.json").exists():
            break
    rate, start, columns, keys = None, None, list[str](), dict[str, Any]()
    for file in reversed(files):
        with reading(file, "a BIDS sidecar"):
            keys |= json.loads(file.read_bytes())
            rate, start = keys.get("SamplingFrequency"), keys.get("StartTime")
            if rate is not None and not float(rate) > 0:
                raise ValueError(f"its SamplingFrequency is {rate}")
            rate, start = rate and float(rate), None if start is None else float(start)
            units = {name: keys.get(name, {}).get("Units") for name in keys.get("Columns", ())}
            columns = [f"{name} ({unit})" if unit else str(name) for name, unit in units.items()]
    return Sidecar(files, rate, start, columns)


def phy_sidecar(times: Path, clusters: Path | None) -> Sidecar:
    """Only whole numbers count samples, and only curated clusters have groups."""
    files, rate, noise = [], None, frozenset[str]()
    if times.name == "spike_times.npy" and (params := times.with_name("params.py")).is_file():
        with reading(times, "NumPy"):
            counts_samples = np.load(times, mmap_mode="r", allow_pickle=False).dtype.kind in "iu"
        with reading(params, "phy's parameters"):
            found = re.search(rb"(?m)^sample_rate *= *(\d[\d._]*(?:e\+?\d+)?)", params.read_bytes())
            files, rate = [params], float(found[1]) if found and counts_samples else None
    is_phy = clusters and clusters.name == "spike_clusters.npy"
    lists = (clusters.with_name(name) for name in _PHY_GROUPS if clusters and is_phy)
    if groups := next(filter(Path.is_file, lists), None):
        with reading(groups, "phy's groups"):
            table = pd.read_csv(groups, sep=None, engine="python", dtype=str, keep_default_na=False)
            is_noise = table.get("group", table.iloc[:, -1]).str.strip().str.lower() == "noise"
            files, noise = [*files, groups], frozenset(table.iloc[:, 0][is_noise].str.strip())
    return Sidecar(files, rate, noise=noise)


def suite2p_verdicts(traces: Path) -> Path | None:
    """The file that says which of the regions in one of suite2p's are cells."""
    verdicts = traces.with_name("iscell.npy")
    return verdicts if traces.name in _SUITE2P and verdicts.is_file() else None
