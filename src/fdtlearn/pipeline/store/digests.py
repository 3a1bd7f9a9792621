"""Hashes of content, which decide what a rerun must redo. Time stamps play no part."""

import hashlib
import json
import platform
from functools import cache
from importlib import metadata
from pathlib import Path

import fdtlearn

DIGEST_PATTERN = "[0-9a-f]{20}"

# The libraries whose version can change a number or a figure.
_LIBRARIES = (
    "numpy scipy pandas statsmodels numba pyarrow matplotlib pynwb neo h5py openpyxl snakemake"
).split()


def digest(*values: object) -> str:
    """A short name for JSON-able values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:20]


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def versions() -> dict[str, str]:
    own = {"fdtlearn": fdtlearn.__version__, "python": platform.python_version()}
    return own | {name: metadata.version(name) for name in _LIBRARIES}


@cache
def code_fingerprint() -> str:
    """Changes with any edit to the package, and with the version of anything that it uses."""
    package = Path(fdtlearn.__file__).parent
    files = {
        path.relative_to(package).as_posix(): file_hash(path)
        for suffix in ("py", "html", "css", "js")
        for path in package.rglob(f"*.{suffix}")
    }
    return digest(files, versions())
