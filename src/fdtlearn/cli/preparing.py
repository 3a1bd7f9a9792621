"""What happens before any job runs, whether `fdtlearn run` or Snakemake itself was called."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fdtlearn.cli.locking import locked
from fdtlearn.errors import InputError
from fdtlearn.files import write_json
from fdtlearn.labels import printable
from fdtlearn.pipeline.store.layout import MANIFEST, PROVENANCE, promised_files
from fdtlearn.pipeline.store.ownership import has_same_files, other_owner
from fdtlearn.pipeline.store.publishing import (
    PREVIOUS,
    held_provenance,
    is_current,
    record_place,
    refuse_foreign_files,
    withdraw,
)
from fdtlearn.pipeline.store.seals import discard_damaged

_held_until_exit = ExitStack()


@dataclass(frozen=True)
class Request:
    """`is_chosen` says that the user named `out`, and `out_option` is how one is named."""

    study: Path
    out: Path
    is_chosen: bool
    tables_only: bool
    detail: Sequence[str] = ()
    overrides: Mapping[str, str] = field(default_factory=dict)
    learner_files: Sequence[Path] = ()
    is_dry: bool = False
    out_option: str = "--out "


@contextmanager
def prepared(request: Request) -> Iterator[dict[str, Any]]:
    """Validate the study, lock its results folder, and yield the manifest."""
    study, out = request.study, request.out
    if not study.exists():
        raise InputError(f"{study} does not exist. Give a table, or a folder with a study.yaml.")
    _owner_to_replace(request)
    with _pointing_to_withdrawn(out):
        manifest = _checked_manifest(request)
        with locked(out):
            # Asked again, since another run may have finished meanwhile.
            owner = _owner_to_replace(request)
            refuse_foreign_files(out, promised_files(request.tables_only))
            if owner:
                print(f"Replacing the results of {owner} in {out}.", file=sys.stderr)
            if not request.is_dry and is_current(out, manifest["provenance"]):
                record_place(out, manifest["place"])
            yield manifest


def prepare_direct_run(request: Request) -> None:
    """Write the manifest, and lock the results until Snakemake exits."""
    manifest = _held_until_exit.enter_context(prepared(request))
    discard_damaged(request.out)
    write_json(manifest, request.out / MANIFEST)


def input_stamps(manifest: dict[str, Any]) -> dict[str, tuple[int, int] | None]:
    """Each input's size and date, to see whether it changes during a run."""
    study = Path(manifest["study"])
    folder = study if study.is_dir() else study.parent
    found = {name: folder / name for name in manifest["provenance"]["inputs"]}
    stats = {name: path.stat() if path.exists() else None for name, path in found.items()}
    return {name: each and (each.st_size, each.st_mtime_ns) for name, each in stats.items()}


def _owner_to_replace(request: Request) -> str | None:
    """The other study whose results the folder holds. Only a folder named by the user may."""
    out, option = request.out, request.out_option
    owner = other_owner(held_provenance(out), out, request.study)
    if owner and not request.is_chosen:
        raise InputError(
            f"{out} holds the results of {printable(owner)}. Choose another folder with "
            f"`{option}FOLDER`, or replace them with `{option}{out}`."
        )
    return owner and printable(owner)


def _checked_manifest(request: Request) -> dict[str, Any]:
    """If the study's own files are at fault, its old results must not stay and pass for current."""
    from fdtlearn.pipeline.store.manifest import build_manifest, check_overrides, read_through

    study, out, overrides = request.study, request.out, request.overrides
    check_overrides(overrides)
    for each in request.learner_files:  # A fault in one is none of the study's.
        from fdtlearn.learners.learner_files import rules_in

        rules_in(each)
    held = held_provenance(out)
    only_options_changed = held.get("overrides", {}) != overrides and has_same_files(held, study)
    try:
        manifest = build_manifest(
            study, out, request.tables_only, request.detail, overrides, request.learner_files
        )
        if only_options_changed:
            read_through(study, overrides)
        return manifest
    except Exception:
        is_stale = held and not only_options_changed and not other_owner(held, out, study)
        if is_stale and not request.is_dry:
            with suppress(InputError), locked(out):
                withdraw(out)
        raise


@contextmanager
def _pointing_to_withdrawn(out: Path) -> Iterator[None]:
    """If the block fails, say where the results that were in `out` have gone."""
    had_results = (out / PROVENANCE).exists()
    try:
        yield
    except Exception as error:
        if had_results and (out / PREVIOUS / PROVENANCE).exists():
            error.add_note(f"The earlier results are now in {out / PREVIOUS}")
        raise
