"""Moving finished results into the user's folder, and stale ones out of it.

Only files that a provenance lists are ever moved, and nothing outside the store is deleted.
"""

import os
import re
import shutil
from pathlib import Path
from typing import Any

from fdtlearn.errors import InputError
from fdtlearn.files import PARTIAL_PREFIX, atomic_path, read_json, write_json
from fdtlearn.pipeline.store.digests import DIGEST_PATTERN, file_hash
from fdtlearn.pipeline.store.layout import LOGS, PROVENANCE, REPORT, REQUESTED, STORE, WITHDRAWN
from fdtlearn.pipeline.store.schedule import STAGE_FILES, Schedule, files_of
from fdtlearn.pipeline.store.seals import discard

# The provenance again, written before the files that it lists, for when a run is killed midway.
_LEDGER = f"{STORE}/published.json"
PREVIOUS = f"{STORE}/previous"


def is_current(out: Path, provenance: dict[str, Any]) -> bool:
    """Whether `out` holds exactly these results, untouched. A report also serves --tables-only."""
    published = _read_provenance(out / PROVENANCE)
    outputs = published.pop("outputs", {})
    published.pop("study", None)
    return published in (provenance, provenance | {"tables_only": False}) and all(
        (out / name).is_file() and file_hash(out / name) == outputs[name] for name in outputs
    )


def held_provenance(out: Path) -> dict[str, Any]:
    """That of the results which a run in `out` would replace, be they in view or withdrawn."""
    return _our_provenance(out) or _read_provenance(out / PREVIOUS / PROVENANCE)


def record_place(out: Path, place: str) -> None:
    """Keep current results with their study after a move, and restore a deleted ledger."""
    provenance = _read_provenance(out / PROVENANCE) | {"study": place}
    for name in (_LEDGER, PROVENANCE):
        if _read_provenance(out / name) != provenance:
            write_json(provenance, out / name)


def request(out: Path, provenance: dict[str, Any]) -> None:
    """Date the request, so that Snakemake finds whatever was made from other results outdated."""
    current = is_current(out, provenance)
    if current and (out / REQUESTED).exists() and (out / WITHDRAWN).exists():
        return
    when = (0, 0) if current else None
    for name in (REQUESTED, WITHDRAWN) if current or not _our_provenance(out) else (REQUESTED,):
        # Snakemake ignores a newer file whose content is the same.
        (out / name).write_text(os.urandom(8).hex())
        os.utime(out / name, when)


def refuse_foreign_files(out: Path, names: list[str]) -> None:
    ours = set(_our_provenance(out).get("outputs", ()))
    if _read_provenance(out / PROVENANCE):
        ours.add(PROVENANCE)
    taken = [name for name in names if name not in ours and (out / name).exists()]
    if taken:
        raise InputError(
            f"{out / taken[0]} was not written by fdtlearn, and the results would replace it. "
            "Move it, or choose another folder with --out."
        )


def withdraw(out: Path) -> None:
    """Move the published results to the store, so that they cannot pass for current ones."""
    provenance = _our_provenance(out)
    if not provenance:
        return
    previous = out / PREVIOUS
    discard(previous / PROVENANCE)
    previous.mkdir(parents=True, exist_ok=True)
    # Renames only, which also work on a full disk.
    if _read_provenance(out / PROVENANCE):
        (out / PROVENANCE).replace(out / _LEDGER)
    for name, written in sorted(provenance["outputs"].items(), key=lambda item: item[0] != REPORT):
        path = out / name
        if not path.is_file():
            continue
        if (found := file_hash(path)) == written:
            (previous / name).parent.mkdir(parents=True, exist_ok=True)
            path.replace(previous / name)
        else:
            path.replace(path.with_suffix(f".edited-{found[:8]}{path.suffix}"))
        if path.parent != out and not any(path.parent.iterdir()):
            path.parent.rmdir()
    (out / _LEDGER).replace(previous / PROVENANCE)


def publish(plan: Schedule) -> None:
    """Copy the results out of the store, provenance last, and drop what is no longer needed."""
    out, files = plan.out, plan.tables()
    if not plan.provenance["tables_only"]:
        folder = plan.folder("report", plan.report)
        files |= {name: folder / name for name in read_json(folder / "files.json")}
    provenance = copy_out(files, out, plan.provenance | {"study": plan.place})
    _prune(plan)
    write_json(provenance, out / PROVENANCE)


def save_files(made: Path, out: Path, provenance: dict[str, Any]) -> None:
    """Publish all that is in `made`, as results that no workflow made."""
    if "study" in _our_provenance(out):
        raise InputError(f"{out} holds the results of `fdtlearn run`. Save to another folder.")
    files = {p.relative_to(made).as_posix(): p for p in made.rglob("*") if p.is_file()}
    provenance = {key: value for key, value in provenance.items() if key != "study"}
    write_json(copy_out(files, out, provenance), out / PROVENANCE)
    discard(out / PREVIOUS)


def copy_out(files: dict[str, Path], out: Path, provenance: dict[str, Any]) -> dict[str, Any]:
    """Put `files` in place of the published ones. Returns the provenance to write last."""
    withdraw(out)
    refuse_foreign_files(out, [*files, PROVENANCE])
    provenance = provenance | {"outputs": {name: file_hash(files[name]) for name in files}}
    write_json(provenance, out / _LEDGER)
    # The report goes last, so that it never stands without its tables and figures.
    for name in sorted(files, key=lambda name: name == REPORT):
        with atomic_path(out / name) as partial:
            shutil.copyfile(files[name], partial)
    return provenance


def _prune(plan: Schedule) -> None:
    """Leave no trace of earlier runs, nor of writes that were cut short."""
    store, jobs = plan.out / STORE, plan.jobs()
    discard(plan.out / PREVIOUS)
    # Made now, because a full disk may have no room for a folder when it is needed.
    (plan.out / PREVIOUS).mkdir()
    for stage in STAGE_FILES:
        for path in [*store.glob(f"{stage}/*"), *plan.out.glob(f"{LOGS}/{stage}/*.log")]:
            if re.fullmatch(DIGEST_PATTERN, path.stem) and path.stem not in jobs.get(stage, ()):
                discard(path)
    traces = files_of(plan.entries)
    for path in plan.traces.glob("*"):
        if path.name not in traces:
            path.unlink()
    for folders in ("", "figures/", f"{STORE}/**/"):
        for path in plan.out.glob(f"{folders}{PARTIAL_PREFIX}*"):
            path.unlink()


def _our_provenance(out: Path) -> dict[str, Any]:
    return _read_provenance(out / PROVENANCE) or _read_provenance(out / _LEDGER)


def _read_provenance(path: Path) -> dict[str, Any]:
    """Empty if the file is absent, or some other program's."""
    try:
        provenance = read_json(path)
        names = [Path(name) for name in provenance["outputs"].keys()]  # noqa: SIM118
        inside = not any(name.is_absolute() or ".." in name.parts for name in names)
        return provenance if inside and "fdtlearn" in provenance["versions"] else {}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}
