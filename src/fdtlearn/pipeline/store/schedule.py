"""The jobs of a run, each named by a digest of all that its result depends on.

A job whose folder is complete never needs redoing, and one that changed has a new name.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from fdtlearn.files import read_json
from fdtlearn.pipeline.store.digests import digest
from fdtlearn.pipeline.store.layout import MANIFEST, STORE
from fdtlearn.pipeline.tables import TABLES, made_by

# Starting a job costs as much as fitting a few subjects, which sets the size of a batch.
BATCH_SUBJECTS = 128
BATCH_SAMPLES = 12_000_000

# What each stage writes in its folder, by the name of the rule's output. Ingest comes first: its
# index vouches for the traces.
STAGE_FILES = {
    "ingest": {"listing": "index.json"},
    "estimate": {
        "estimates": "estimates.json",
        **{t.name: f"{t.name}.parquet" for t in made_by("fit")},
    },
    "learners": {"fits": "fits.json"},
    "pool": {
        **{each.name: each.file for each in made_by("fit", "pool")},
        "estimates": "estimates.json",
        "reference_jobs": "references.json",
    },
    "reference": {"reading": "run.json"},
    # The summary gains the nearest reference.
    "compare": {each.name: each.file for each in (*made_by("references"), TABLES["summary"])},
    "figures": {"listing": "figures.json"},
    "report": {"listing": "files.json"},
}


class StoredSubject(NamedTuple):
    """One subject in one group, and the names of its two files in the store's traces/.

    Those of `traces.Settled` follow. `columns` names a third file, if a user's learner needs any.
    """

    subject: str
    group: str
    samples: int
    stimuli: str
    responses: str
    task: str = ""
    kinds: dict[str, str] | None = None
    misreading: str = ""
    strays: dict[str, str] | None = None
    columns: str = ""


def split_batches(entries: list[StoredSubject], depth: int = 0) -> Iterator[list[StoredSubject]]:
    """Halve by the next bit of each name's hash, so that a new subject changes only its batch."""
    small = len(entries) <= BATCH_SUBJECTS and sum(e.samples for e in entries) <= BATCH_SAMPLES
    if small or len({entry.subject for entry in entries}) == 1:
        yield from [entries] if entries else []
        return
    for bit in (0, 1):
        half = [entry for entry in entries if int(digest(entry.subject), 16) >> depth & 1 == bit]
        yield from split_batches(half, depth + 1)


def stage_files(out: Path, stage: str, name: str = "{digest}") -> dict[str, str]:
    return {key: str(out / STORE / stage / name / file) for key, file in STAGE_FILES[stage].items()}


def files_of(entries: Iterable[StoredSubject]) -> set[str]:
    return {
        file
        for entry in entries
        for file in (entry.stimuli, entry.responses, entry.columns)
        if file
    }


def read_index(path: Path) -> list[StoredSubject]:
    return [StoredSubject(*row) for row in read_json(path)]


class Schedule:
    """Job names for the manifest in `out`. Later stages are known once earlier ones finish."""

    def __init__(self, out: Path, manifest: dict[str, Any] | None = None) -> None:
        manifest = manifest or read_json(out / MANIFEST)
        self.out = out
        self.study = Path(manifest["study"])
        self.place: str = manifest["place"]
        self.provenance: dict[str, Any] = manifest["provenance"]
        self.learner_files: dict[str, str] = manifest.get("learner_files", {})
        self.traces = out / STORE / "traces"
        self._method = [self.provenance["code"], self.provenance["settings"]]

    def folder(self, stage: str, name: str) -> Path:
        return self.out / STORE / stage / name

    @cached_property
    def ingest(self) -> str:
        keys = ("code", "name", "inputs", "overrides", "learner_columns")
        return digest([self.provenance.get(key) for key in keys])

    @cached_property
    def entries(self) -> list[StoredSubject]:
        return read_index(self.folder("ingest", self.ingest) / "index.json")

    @property
    def ingested(self) -> bool:
        return (self.folder("ingest", self.ingest) / "index.json").exists()

    @cached_property
    def batches(self) -> dict[str, list[StoredSubject]]:
        entries = [each._replace(columns="") for each in self.entries]
        return {digest(self._method, batch): batch for batch in split_batches(entries)}

    def trace_files(self, entries: list[StoredSubject]) -> list[str]:
        return [str(self.traces / file) for file in sorted(files_of(entries))]

    @cached_property
    def _unfitted(self) -> list[str]:
        """The batches left to fit, largest first, as of the first time of asking."""
        files = {name: stage_files(self.out, "estimate", name).values() for name in self.batches}
        left = [name for name in files if not all(Path(file).exists() for file in files[name])]
        return sorted(left, key=lambda name: -sum(entry.samples for entry in self.batches[name]))

    def batch_threads(self, name: str, cores: int) -> int:
        """One core each, but the batches of a last, unfilled round share out the idle cores."""
        last_round = self._unfitted[len(self._unfitted) // cores * cores :]
        return min(cores // len(last_round), len(self.batches[name])) if name in last_round else 1

    @cached_property
    def learners(self) -> dict[str, dict[str, str]]:
        """In steps, one job for our learners, and one for each of the user's files."""
        if not any(entry.task in ("reports", "choices") for entry in self.entries):
            return {}
        batches, columns = list(self.batches), [each.columns for each in self.entries]
        own = self.learner_files.items()
        return {digest(batches): {}} | {digest(batches, columns, h): {path: h} for path, h in own}

    @cached_property
    def pool(self) -> str:
        asked = [self.provenance.get(key) for key in ("learners", "effects")]
        return digest(list(self.batches), list(self.learners), asked)

    @cached_property
    def references(self) -> dict[str, dict[str, Any]]:
        """Each `protocol`, `learner`, `task` and `entries` to simulate, by its job's name."""
        jobs = read_json(self.folder("pool", self.pool) / "references.json")
        return {
            digest(self._method, job["learner"], job["task"], job["entries"]): job for job in jobs
        }

    @cached_property
    def report(self) -> str:
        return digest(self.pool, self.provenance)

    def subjects_of(self, stage: str, name: str) -> list[str]:
        """Who a job works on. None is named for a job on the whole study."""
        entries = self.batches[name] if stage == "estimate" else []
        if stage == "reference":
            entries = [StoredSubject(*entry) for entry in self.references[name]["entries"]]
        return list(dict.fromkeys(entry.subject for entry in entries))

    def jobs(self) -> dict[str, list[str]]:
        """The name of every job, by stage."""
        jobs = {"ingest": [self.ingest], "estimate": list(self.batches)}
        jobs |= {"learners": list(self.learners), "pool": [self.pool]}
        if self.provenance["tables_only"]:
            return jobs
        jobs |= {"reference": list(self.references), "compare": [self.pool]}
        return jobs | {"figures": [self.report], "report": [self.report]}

    def tables(self, compared: bool = True) -> dict[str, Path]:
        """Where each finished table lies in the store, by its name in the results folder."""
        stages = (
            ["pool", "compare"] if compared and not self.provenance["tables_only"] else ["pool"]
        )
        files = [
            Path(file)
            for stage in stages
            for file in stage_files(self.out, stage, self.pool).values()
        ]
        return {file.name: file for file in files if file.suffix != ".json"}
