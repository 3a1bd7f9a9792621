"""The jobs of `fdtlearn reproduce`: one for each part, and one that publishes them all."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fdtlearn.errors import InputError
from fdtlearn.files import read_json, write_json, write_tsv
from fdtlearn.pipeline.store.digests import code_fingerprint, digest, versions
from fdtlearn.pipeline.store.layout import FORMAT_VERSION, PROVENANCE, REPORT, STORE
from fdtlearn.pipeline.store.publishing import copy_out, refuse_foreign_files
from fdtlearn.pipeline.store.seals import discard
from fdtlearn.pipeline.tables import TABLES
from fdtlearn.reproduce.parts import PARTS, check

if TYPE_CHECKING:
    from fdtlearn.reproduce.claims import Findings

CLAIMS = "reproduction.tsv"


def describe_reproduction(parts: Sequence[str] = (), seed: int = 0) -> dict[str, Any]:
    """The provenance of a reproduction of `parts`, by default all."""
    for name in parts:
        if name not in PARTS:
            raise InputError(f"There is no part {name!r}. Choose from {', '.join(PARTS)}.")
    return {
        "format_version": FORMAT_VERSION,
        "name": "reproduction",
        "versions": versions(),
        "code": code_fingerprint(),
        "seed": seed,
        "parts": [name for name in PARTS if name in parts or not parts],
        "tables_only": False,
    }


def refuse_folder_in_use(out: Path) -> None:
    if (out / TABLES["summary"].file).exists():
        raise InputError(f"{out} holds the results of a study. Choose another folder with --out.")
    refuse_foreign_files(out, [CLAIMS, REPORT, PROVENANCE])


def findings_file(out: Path, provenance: dict[str, Any], part: str) -> Path:
    """A part is kept for as long as the code and the seed stay the same."""
    method = digest(provenance["code"], provenance["seed"])
    return out / STORE / "reproduce" / f"{method}-{part}" / "findings.json"


def check_part(part: str, seed: int, path: Path) -> None:
    found = check(part, seed)
    curves = {name: table.to_dict("list") for name, table in found.curves.items()}
    write_json({"claims": list(map(asdict, found.claims)), "curves": curves}, path)


def load_findings(out: Path, provenance: dict[str, Any]) -> dict[str, "Findings"]:
    import pandas as pd

    from fdtlearn.reproduce.claims import Claim, Findings

    stored = {part: read_json(findings_file(out, provenance, part)) for part in provenance["parts"]}
    return {
        part: Findings(
            [Claim(**claim) for claim in each["claims"]],
            {name: pd.DataFrame(columns) for name, columns in each["curves"].items()},
        )
        for part, each in stored.items()
    }


def write_claims(findings: dict[str, "Findings"], folder: Path) -> None:
    import pandas as pd

    rows = [
        asdict(claim) | {"holds": claim.holds, "part": part}
        for part, found in findings.items()
        for claim in found.claims
    ]
    columns = "claim expected measured holds low high part source".split()
    write_tsv(pd.DataFrame(rows, columns=columns), folder / CLAIMS)


def publish_reproduction(folder: Path, out: Path, provenance: dict[str, Any]) -> None:
    """Copy the files in `folder` to `out`, and drop the parts of other versions and seeds."""
    files = {
        path.relative_to(folder).as_posix(): path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
    write_json(copy_out(files, out, provenance), out / PROVENANCE)
    current = {findings_file(out, provenance, part).parent for part in PARTS}
    for other in set((out / STORE / "reproduce").iterdir()) - current:
        discard(other)
