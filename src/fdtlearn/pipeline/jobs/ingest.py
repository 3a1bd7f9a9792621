"""The ingest job: every subject's traces into the store, and an index of them."""

from fdtlearn.errors import InputError
from fdtlearn.files import write_json
from fdtlearn.ingest.assemble.opening import load_study
from fdtlearn.ingest.assemble.subjects import read_subjects
from fdtlearn.labels import label_order
from fdtlearn.pipeline.store.manifest import hash_inputs
from fdtlearn.pipeline.store.schedule import Schedule
from fdtlearn.pipeline.store.traces import save_subject


def ingest_study(plan: Schedule, name: str) -> None:
    study = load_study(plan.study)
    entries = [save_subject(subject, plan.traces) for subject in read_subjects(study)]
    if name != plan.ingest or hash_inputs(study, plan.study) != plan.provenance["inputs"]:
        raise InputError(
            f"{plan.study} changed while it was being read. Repeat the command once nothing is "
            "writing to its files."
        )
    entries.sort(key=lambda entry: label_order(entry.group, entry.subject))
    write_json(entries, plan.folder("ingest", name) / "index.json")
    print(f"Read {len(entries)} subjects, {sum(entry.samples for entry in entries)} samples")
