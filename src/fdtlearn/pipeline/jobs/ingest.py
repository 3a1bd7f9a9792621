"""The ingest job: every subject's traces into the store, and an index with their design."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from fdtlearn.errors import InputError
from fdtlearn.files import read_json, write_json
from fdtlearn.fit.design.settling import Survey
from fdtlearn.ingest.assemble.opening import open_study
from fdtlearn.ingest.assemble.subjects import read_subjects
from fdtlearn.labels import label_order
from fdtlearn.pipeline.store.manifest import hash_inputs
from fdtlearn.pipeline.store.schedule import Schedule
from fdtlearn.pipeline.store.traces import save_subject
from fdtlearn.pool.effect_design import cells_of, require_supported


def ingest_study(manifest: Path, traces: Path, index: Path) -> None:
    request = read_json(manifest)
    path = Path(request["study"])
    study = open_study(path, request["provenance"]["overrides"])
    study.options.carry_columns(request["provenance"]["learner_columns"])
    survey, saving, cells = Survey(), list[Future](), []
    with ThreadPoolExecutor(1) as writer:  # One subject is hashed and written as the next is read.
        for subject in read_subjects(study):
            survey.add(subject)
            cells += cells_of(subject)
            if saving:
                saving[-1].result()
            saving.append(writer.submit(save_subject, subject, traces))
    require_supported(study.options.effects, cells)
    pairs = zip(map(Future.result, saving), survey.settled(), strict=True)
    entries = [entry._replace(**settled._asdict()) for entry, settled in pairs]
    is_this_job = index.parent.name == Schedule(traces, request).ingest
    if not is_this_job or hash_inputs(study, path) != request["provenance"]["inputs"]:
        raise InputError(
            f"{path} changed while it was being read. Repeat the command once nothing is "
            "writing to its files."
        )
    entries.sort(key=lambda entry: label_order(entry.group, entry.subject))
    write_json(entries, index)
    print(f"Read {len(entries)} subjects, {sum(entry.samples for entry in entries)} samples")
