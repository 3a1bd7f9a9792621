# Configuration, and the functions that tell each rule its inputs.

import os
from copy import copy
from functools import cache
from pathlib import Path

from snakemake.utils import validate

from fdtlearn.cli.launch import take_over_scripts
from fdtlearn.cli.study_inputs import LEVELS, level_inputs
from fdtlearn.files import read_json
from fdtlearn.pipeline.store import layout
from fdtlearn.pipeline.store.digests import DIGEST_PATTERN, code_fingerprint, digest
from fdtlearn.pipeline.store.schedule import STAGE_FILES, Schedule, StoredSubject, stage_files
from fdtlearn.pipeline.store.publishing import request
from fdtlearn.pipeline.store.seals import discard_damaged

ENVIRONMENT = "../../environment.yml"
CODE = code_fingerprint()

# `fdtlearn` starts Snakemake in the results folder, so no user's path reaches a file pattern.
LAUNCHED = "FDTLEARN_LAUNCHED" in os.environ
MANIFEST = read_json(layout.MANIFEST) if LAUNCHED else {}

validate(config, "../schemas/config.schema.yaml")


def in_module(path):
    """With a module's `prefix`, which Snakemake must then not add a second time."""
    return Path(PREFIXED(str(path)))


# Python needs the paths as they are on disk, so the prefix is applied here, and not to each rule.
MODIFIER = workflow.modifier.path_modifier
PREFIXED = copy(MODIFIER).replace_prefix
MODIFIER.skip_properties = {"input", "output", "log"}
EXAMPLE = in_module("data/demo")
STUDY = in_module(config["study"]) if "study" in config else EXAMPLE
OUT = Path(".") if LAUNCHED else in_module(config.get("out", f"results/{STUDY.stem}"))
TABLES_ONLY = MANIFEST.get("provenance", config).get("tables_only", False)


take_over_scripts()


def has_rule(file):
    return any(each.is_producer(file) for each in workflow.rules)


def level_marker(level):
    return OUT / layout.STORE / "study-files" / level


@cache
def files_at(level):
    """The study's files that are known once the level before is up to date."""
    for earlier in LEVELS[: LEVELS.index(level)]:
        await_level(earlier)
    return level_inputs(STUDY, level, has_rule)


def await_level(level):
    files, marker = files_at(level), level_marker(level)
    if not any(map(has_rule, files)):
        return
    if not all(map(os.path.exists, files)):
        marker.unlink(missing_ok=True)  # A rule must write the file again.
    elif not marker.exists():  # Snakemake would not remake it, nor look at the study.
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    checkpoints.study_files.get(level=level)


def study_inputs(wildcards):
    """`fdtlearn run` has hashed them already, and a cluster's job is told what to do."""
    if LAUNCHED or not workflow.is_main_process:
        return []
    await_level(LEVELS[-1])
    return ancient([file for level in LEVELS for file in files_at(level)])


@cache
def plan():
    if not workflow.is_main_process:
        return Schedule(OUT)
    if not LAUNCHED:
        from fdtlearn.cli.preparing import Request, prepare_direct_run

        await_level(LEVELS[-1])
        is_dry = workflow.execution_settings is None or workflow.dryrun
        given = config.get("learner_files", [])
        files = [*map(in_module, [given] if isinstance(given, str) else given)]
        asked = Request(STUDY, OUT, "out" in config, TABLES_ONLY, (), {}, files, is_dry, "out=")
        prepare_direct_run(asked)
    current = Schedule(OUT)
    request(OUT, current.provenance)
    return current


def files_of(stage, *names):
    return [file for name in names for file in stage_files(OUT, stage, name).values()]


def store_file(name):
    """A file that exists once the plan is made."""
    return lambda wildcards: plan() and str(OUT / name)


def settings(wildcards):
    return plan().provenance["settings"]


def traces_folder(wildcards):
    return plan().traces


def batch(wildcards):
    return plan().batches[wildcards.digest]


def all_batches(wildcards):
    files = [stage_files(OUT, "estimate", name) for name in plan().batches]
    return {key: [each[key] for each in files] for key in STAGE_FILES["estimate"]}


def reference_traces(wildcards):
    entries = plan().references[wildcards.digest]["entries"]
    return ancient(plan().trace_files([StoredSubject(*entry) for entry in entries]))


def slowest_first(wildcards):
    # Started last, the QFT learner would leave the other cores idle.
    return int(plan().references[wildcards.digest]["learner"] == "qft")


def log_of(stage):
    return str(OUT / layout.LOGS / stage / "{digest}.log")


def cores_for_a_job():
    # On a cluster, a job that asks for more cores than a node has waits for ever.
    local = workflow.is_main_process and not workflow.non_local_exec
    return workflow.cores if local else 1


def batch_threads(wildcards):
    return plan().batch_threads(wildcards.digest, cores_for_a_job())


def batch_memory_mb(wildcards, threads, attempt):
    largest = max(entry.samples for entry in batch(wildcards))
    return attempt * threads * (1000 + largest // 2500)


def input_mb():
    folder = plan().study if plan().study.is_dir() else plan().study.parent
    sizes = [(folder / name).stat().st_size for name in plan().provenance["inputs"]]
    return max(sizes) // 2**20


def finished_stages(wildcards):
    """Ingest reveals the batches, and pooling reveals the protocols that need references."""
    checkpoints.ingest.get(digest=plan().ingest)
    if not TABLES_ONLY:
        checkpoints.pool.get(digest=plan().pool)
    return [file for stage, names in plan().jobs().items() for file in files_of(stage, *names)]


discard_damaged_once = cache(discard_damaged)


def reproduced_parts(wildcards):
    reproducing.refuse_folder_in_use(REPRODUCTION_OUT)
    if workflow.is_main_process:
        discard_damaged_once(REPRODUCTION_OUT)
    return expand(rules.reproduce_part.output, part=REPRODUCTION["parts"])
