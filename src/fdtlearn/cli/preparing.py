"""What happens before any job runs, whether `fdtlearn run` or Snakemake itself was called."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from fdtlearn.cli.locking import locked
from fdtlearn.errors import InputError
from fdtlearn.files import read_json, write_json
from fdtlearn.pipeline.store.layout import MANIFEST, PROVENANCE, promised_files
from fdtlearn.pipeline.store.publishing import PREVIOUS, refuse_foreign_files, withdraw

_held_until_exit = ExitStack()


def checked_manifest(
    study: Path,
    out: Path,
    tables_only: bool,
    detail: Sequence[str] = (),
    executing: bool = True,
    overrides: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Validate the study. If it is at fault, old results must not stay and pass for its own."""
    if not study.exists():
        raise InputError(f"{study} does not exist. Give a table, or a folder with a study.yaml.")
    try:
        from fdtlearn.pipeline.store.manifest import build_manifest

        return build_manifest(study, out, tables_only, detail, overrides or {})
    except Exception:
        if executing and (out / PROVENANCE).exists():
            with suppress(InputError), locked(out):
                withdraw(out)
        raise


def other_study_in(out: Path, study: Path) -> Path | None:
    """The study whose results `out` holds, if it still exists and is not this one."""
    try:
        earlier = Path(read_json(out / MANIFEST)["study"])
    except (OSError, ValueError, KeyError):
        return None
    one, other = (p.parent if p.suffix in (".yaml", ".yml") else p for p in (earlier, study))
    is_other = one.exists() and other.exists() and not one.samefile(other)
    return earlier if is_other and (out / PROVENANCE).exists() else None


def input_stamps(manifest: dict[str, Any]) -> dict[str, tuple[int, int] | None]:
    """Each input's size and date, to see whether it changes during a run."""
    study = Path(manifest["study"])
    folder = study if study.is_dir() else study.parent
    found = {name: folder / name for name in manifest["provenance"]["inputs"]}
    stats = {name: path.stat() if path.exists() else None for name, path in found.items()}
    return {name: each and (each.st_size, each.st_mtime_ns) for name, each in stats.items()}


@contextmanager
def pointing_to_withdrawn(out: Path) -> Iterator[None]:
    """If the block fails, say where the results that were in `out` have gone."""
    had_results = (out / PROVENANCE).exists()
    try:
        yield
    except Exception as error:
        if had_results and (out / PREVIOUS / PROVENANCE).exists():
            error.add_note(f"The earlier results are now in {out / PREVIOUS}")
        raise


def prepare_direct_run(study: Path, out: Path, tables_only: bool, executing: bool) -> None:
    """Write the manifest, and lock `out` until Snakemake exits. A dry run withdraws nothing."""
    manifest = checked_manifest(study, out, tables_only, executing=executing)
    _held_until_exit.enter_context(locked(out))
    refuse_foreign_files(out, promised_files(tables_only))
    write_json(manifest, out / MANIFEST)
