"""Names as people type them: matching, sorting, and suggesting the one that was meant."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

_UNIT = re.compile(r"(.+?)\s*[(\[]([^()\[\]]*)[)\]]")


def split_unit(header: str) -> tuple[str, str]:
    """`Time (ms)` is the name `Time` with the unit `ms`."""
    found = _UNIT.fullmatch(header.strip())
    return (found[1], found[2].strip()) if found else (header.strip(), "")


def plain(name: str) -> str:
    """One spelling for `Stimulus File`, `stimulus-file` and `stimulus_file`."""
    return re.sub(r"[\s_-]+", "_", name.casefold()).strip("_#\ufeff")


@lru_cache(2**16)
def name_in(header: str) -> str:
    """One spelling for a header, with or without its unit."""
    return plain(split_unit(header)[0])


def words_in(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", split_unit(name)[0])
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def spelling(label: str) -> str:
    """One form for labels that a reader would take to be the same, such as `WT` and `wt.`."""
    letters = unicodedata.normalize("NFKC", label).casefold().strip(".")
    return re.sub(r"[\s_]+|(?<=[^\W\d])-", "", letters)


def word(label: str) -> str:
    """One spelling for `L` and `l.`, and for `1`, `1.0` and `true`."""
    spelled = unicodedata.normalize("NFKC", label).casefold()
    spelled = re.sub(r"(?<=\d)[.,]0$|(?<=\w)\.$", "", spelled)
    return {"true": "1", "false": "0"}.get(spelled, spelled)


def matches(name: str, headers: list[str]) -> list[int]:
    """Where `name` stands among headers. A plain match beats one that ignores the unit."""
    whole = [n for n, header in enumerate(headers) if plain(header) == plain(name)]
    return whole or [n for n, h in enumerate(headers) if name_in(h) == plain(name)]


def nearest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    spelled = {plain(option): option for option in known}
    close = difflib.get_close_matches(plain(name), spelled, n=1, cutoff=likeness)
    return spelled[close[0]] if close else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing."""
    close = nearest(name, known)
    return f" Did you mean `{close}`?" if close else ""


def listing(names: Iterable[str], most: int = 12) -> str:
    shown = [f"`{name[:60]}`" for name in names]
    more = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more if shown else "nothing"


def label(cell: Any) -> str:
    """A cell as text. Spreadsheets and data frames hold the label 1 as the number 1.0."""
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.decode(errors="replace").strip() if isinstance(cell, bytes) else str(cell).strip()


def coded_labels(cells: Any) -> tuple[np.ndarray, list[str]]:
    """Each cell's place among the distinct labels. The last is empty, for the missing cells' -1."""
    codes, distinct = pd.factorize(cells)
    return codes, [*map(label, distinct.tolist()), ""]


_NUMBERED: dict[str, int] = {"": 0}


def as_numbers(cells: Any) -> np.ndarray:
    """A number for each cell's text, so that it can be aligned like any signal."""
    codes, found = coded_labels(cells)
    return np.array([_NUMBERED.setdefault(each, len(_NUMBERED)) for each in found], float)[codes]


def as_texts(numbers: np.ndarray) -> list[str]:
    return np.array(list(_NUMBERED), object)[np.nan_to_num(numbers).astype(int)].tolist()
