"""Ready studies of public recordings, fetched at a pinned commit and checked by their hashes."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from fdtlearn.errors import InputError
from fdtlearn.files import atomic_path
from fdtlearn.ingest.study.study_file import write_study
from fdtlearn.ingest.text.names import listing

HOST = "https://raw.githubusercontent.com"
_HASHES = Path(__file__).with_name("example_files.txt")


@dataclass(frozen=True)
class _Example:
    location: str  # repository, commit and folder
    options: dict[str, Any]
    rows: list[dict[str, str]]  # or else one for each file


_BUCKET = _Example(
    "payampiray/stovol-learning/71121dc4ca34aee35c619a6e9cb380a18d0411e3/experiment1",
    {
        "title": "People placing a bucket under a hidden bird",
        "credit": "Piray and Daw (2024), experiment 1, github.com/payampiray/stovol-learning",
        "licence": "GPL-3.0",
        "file": "data.mat",
        "response_type": "estimate",
        "time_unit": "step",
    },
    [
        {
            "group": f"noise{scatter}",
            "condition": f"omega{diffusion}",
            "stimulus": f"meta_data.bird(:,{block})",
            "observed": f"meta_data.bag(:,{block})",
            "response": f"data{{*}}.bucket(:,{block})",
        }
        for block, (diffusion, scatter) in enumerate([(4, 16), (49, 16), (4, 64), (49, 64)], 1)
    ],
)
_PURSUIT = _Example(
    "froth30/omlab/292924668d79ae60a2399041df0a20cf8560e8d7/src/mat files",
    {
        "title": "Human smooth pursuit",
        "credit": "T. Frohlich's teaching lab, github.com/froth30/omlab",
        "licence": "MIT",
        "stimulus_unit": "deg",
        "response_unit": "deg",
        "subject": "left eye",
        "time": "t",
        "stimulus": "st",
        "response": "lh",
        "valid_range": [-25, 25],
        "margin": 0.2,
    },
    [
        {"group": f"{kind}s", "kind": kind, "condition": name, "file": f"BME101316_{number}.mat"}
        for number, (kind, name) in enumerate(
            [("ramp", f"{speed} deg/s") for speed in (5, 10, 20, 40)]
            + [("sine", f"{frequency} Hz") for frequency in (0.05, 0.1, 0.5, 1)],
            1,
        )
    ],
)
_PURKINJE = _Example(
    "hpay/VOR-model-Payne/0568091742e8ef24ebabdcc6a9259ed2d2f86ea8/data/JR_DATA_100HzEyeFilter",
    {
        "title": "Purkinje cells during head rotation in the dark",
        "credit": "Payne, Raymond and Goldman, github.com/hpay/VOR-model-Payne",
        "licence": "MIT",
        "subject": "Purkinje cells",
        "time": "time",
        "stimulus": "allcellsipsi",
        "response": "allcellsipsi",
    },
    [
        {
            "condition": f"{frequency} Hz",
            "stimulus_file": f"{frequency.replace('.', '')}Hz_dark_head.mat",
            "response_file": f"{frequency.replace('.', '')}Hz_dark_PC.mat",
        }
        for frequency in ("0.5", "2", "5", "10")
    ],
)
_HELICOPTER = _Example(
    "rasmusbruckner/adaptivelearning_analysis/559f9f1217438f2b3682c9542e3caae6b2de081a"
    "/al_data/first_experiment",
    {
        "title": "People predicting a mean that jumps",
        "credit": "Bruckner, Nassar, Li and Eppinger (2020), first experiment, "
        "github.com/rasmusbruckner/adaptivelearning_analysis",
        "licence": "MIT",
        "response_type": "estimate",
        "time_unit": "step",
        "stimulus": "mu_t",
        "observed": "x_t",
        "response": "b_t",
        "subject_column": "subj_num",
        "group_column": "age_group",
        "condition_column": "sigma",
    },
    [],
)
PUBLIC_EXAMPLES = {
    "helicopter": _HELICOPTER,
    "bucket": _BUCKET,
    "pursuit": _PURSUIT,
    "purkinje": _PURKINJE,
}


def write_public_example(name: str, folder: Path, source: Path | None = None) -> Path:
    """Write a study with its recordings, copied from the folder `source` or else downloaded."""
    example = PUBLIC_EXAMPLES[name]
    lines = (line.split() for line in _HASHES.read_text("utf-8").splitlines())
    hashes = {file: digest for owner, file, digest in lines if owner == name}
    # All files are in hand before any is written, so that a failure leaves nothing behind.
    location = example.location
    files = _local(hashes, location, source) if source else _download(hashes, location)
    for file, path in files.items():
        with atomic_path(folder / file) as partial:
            shutil.copyfile(path, partial)
    write_study(folder, example.options, pd.DataFrame(example.rows or {"file": list(files)}))
    return folder


def _local(hashes: dict[str, str], location: str, source: Path) -> dict[str, Path]:
    import pooch

    folder = location.split("/", 3)[-1]
    # A clone of the authors' repository, any folder on the way down it, or the bare files
    found = {file: _first_file(source, f"{folder}/{_published_path(file)}") for file in hashes}
    files = {file: path for file, path in found.items() if path}
    if missing := [file for file in hashes if file not in files]:
        raise InputError(
            f"{source} lacks {listing(missing)}. Give a clone of the authors' repository, or the "
            "folder that holds the data set's files."
        )
    if changed := [f for f, digest in hashes.items() if pooch.file_hash(files[f]) != digest]:
        raise InputError(
            f"In {source}, {listing(changed)} is not the published file: its SHA-256 differs. "
            "Fetch it again, or describe your own files with `fdtlearn init`."
        )
    return files


def _first_file(source: Path, path_in_repository: str) -> Path | None:
    parts = path_in_repository.split("/")
    endings = (source.joinpath(*parts[start:]) for start in range(len(parts)))
    return next(filter(Path.is_file, endings), None)


def _published_path(file: str) -> str:
    """Files that are named after a person lie in a folder of that person's."""
    person = re.match(r"sub-(\d+)_", file)
    return f"sub_{person[1]}/behav/{file}" if person else file


def _download(hashes: dict[str, str], location: str) -> dict[str, Path]:
    import pooch

    address = f"{HOST}/{quote(location)}/"
    urls = {file: address + _published_path(file) for file in hashes}
    cache = pooch.create(
        pooch.os_cache("fdtlearn"), address, registry=hashes, urls=urls, env="FDTLEARN_CACHE"
    )
    try:
        return {file: Path(cache.fetch(file)) for file in hashes}
    except (OSError, ValueError) as fault:  # a wrong hash is a ValueError
        raise InputError(
            f"The recordings could not be fetched from {address} ({str(fault)[:200]}). Try again, "
            f"or download {listing(hashes)} yourself and give their folder with --from."
        ) from None
