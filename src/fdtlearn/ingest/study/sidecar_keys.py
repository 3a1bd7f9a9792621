"""The keys that a row's sidecars supply. One that is given wins, with a caution if it differs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fdtlearn.ingest.cautions import Cautions, ReadingCaution, overruled
from fdtlearn.ingest.formats.sidecars import Sidecar, bids_sidecar, phy_sidecar
from fdtlearn.ingest.study.schema import RecordingKeys, StudyFile
from fdtlearn.ingest.text.names import listing
from fdtlearn.ingest.text.values import SECONDS
from fdtlearn.labels import natural


@dataclass
class Supplied:
    keys: dict[str, Any] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    cautions: Cautions = field(default_factory=dict)
    noise: frozenset[str] = frozenset()
    rate: Sidecar | None = None  # Which gives a rate, where the response's own times were used

    def offer(self, key: str, given: Any, value: float | None, sidecar: Sidecar) -> None:
        if value is None:
            return
        if given is None:
            self.keys[key] = value
        elif isinstance(given, float):
            self.cautions |= overruled(key, given, value, sidecar.files[0].name)


def for_table(options: StudyFile, path: Path) -> Supplied:
    sidecar = bids_sidecar(path)
    supplied = Supplied(files=sidecar.files)
    if "time" not in (*options.columns, *sidecar.columns):
        supplied.offer("rate", options.rate, sidecar.rate, sidecar)
    return supplied


def for_row(row: RecordingKeys, files: Mapping[str, Path]) -> Supplied:
    sidecars = {role: bids_sidecar(files[role]) for role in ("stimulus", "response")}
    if row.response_type == "spike_times":
        sidecars["response"] = phy_sidecar(files["response"], files.get("subject_column"))
    shown, own = sidecars.values()
    supplied = Supplied(files=shown.files + own.files, noise=own.noise)
    for role, sidecar in sidecars.items():
        given = getattr(row, f"{role}_rate") or getattr(row, f"{role}_time")
        if role == "response" and row.response_type == "spike_times":
            given = given or (row.response_time_unit and 1 / SECONDS[row.response_time_unit])
        else:
            given = given or row.rate or row.time
        supplied.offer(f"{role}_rate", given, sidecar.rate, sidecar)
    is_stamped = row.response_time or (row.time and not row.response_rate)
    supplied.rate = own if is_stamped and row.response_type != "spike_times" else None
    if own.start and shown.start is None and row.stimulus_onset is None:
        supplied.cautions[ReadingCaution.SIDECAR_START] = (
            f"{own.files[0].name} starts the response at {own.start:g} s, but the stimulus has no "
            f"sidecar. If that began with the run, give `stimulus_onset: {-own.start:g}`."
        )
    elif own.start is not None and shown.start is not None and own.files and not is_stamped:
        # The response's clock starts at 0, as it does for `start`, `stop` and `exclude`.
        supplied.offer("stimulus_onset", row.stimulus_onset, (shown.start - own.start) or None, own)
    if own.noise:
        supplied.cautions[ReadingCaution.NOISE_CLUSTERS] = (
            f"{own.files[-1].name} marks {listing(sorted(own.noise, key=natural))} as noise, so "
            "they were left out."
        )
    return supplied
