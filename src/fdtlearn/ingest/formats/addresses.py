"""Find signals by the names that users write: `eye`, `data{3}.eye(:,2)`, `dff[:,0]`, `units/*`.

Round and curly brackets count from 1 as in MATLAB, and square ones from 0 as in Python.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fdtlearn.errors import InputError
from fdtlearn.ingest.formats.table import reading
from fdtlearn.ingest.formats.tree import Signal, Source, Unreadable, held
from fdtlearn.ingest.text.names import listing, matches, plain, split_unit, suggestion

_INDEX = re.compile(r"\s*([(\[{])([\d\s,:*]+)[)\]}]")


@dataclass(frozen=True)
class Leaf:
    """A signal, its full name, and the signals that lie beside it."""

    signal: Signal
    name: str
    neighbours: dict[str, Any]


def find(source: Source, address: str) -> list[Leaf]:
    """The signals at an address without `*`: several if it is a cell array, in MATLAB's order."""
    try:
        with reading(source.path, source.kind):
            return list(_walk(source.root, address, "", source.root))
    except _NotFoundError as fault:
        raise InputError(f"in {source.path}, {fault}") from None


def fan_out(source: Source, address: str) -> dict[str, str]:
    """For each match of the `*` in an address, its label and its own address."""
    if address.count("*") > 1:
        raise InputError(f"`{address}` has more than one `*`. Only one can stand for subjects.")
    try:
        find(source, address)
    except _FansOutError as fan:
        before = address[: len(address) - len(fan.rest)]
        return {label: before + rest for label, rest in fan.rests.items()}
    return {"": address}  # the star is part of a name


def neighbour(leaf: Leaf, name: str) -> Leaf | None:
    """The signal of that name which lies beside another."""
    keys = _matching(name, leaf.neighbours)
    node = leaf.neighbours[keys[0]] if len(keys) == 1 else None
    return Leaf(node, keys[0], leaf.neighbours) if isinstance(node, Signal) else None


class _NotFoundError(InputError):
    pass


class _NoSuchKeyError(_NotFoundError):
    pass


class _FansOutError(InputError):
    """The walk met a `*` at the start of `rest`; `rests` are what may replace that."""

    def __init__(self, rest: str, rests: dict[str, str]) -> None:
        super().__init__(f"`*` stands for subjects, so `{rest}` needs one in `response` too.")
        self.rest, self.rests = rest, rests


def _walk(node: Any, rest: str, name: str, parent: dict[str, Any]) -> Iterator[Leaf]:
    if isinstance(node, Unreadable):
        raise _NotFoundError(f"`{name}` {node.why}")
    if isinstance(node, dict):
        key, rest = _take_key(node, rest, name)
        yield from _walk(node[key], rest, f"{name}.{key}" if name else key, node)
    elif found := _INDEX.match(rest):
        part, rest, name = _indexed(node, found, name), rest[found.end() :], name + found[0]
        # What follows curly brackets applies to each cell that they chose.
        is_cells = found[1] == "{" and ":" in found[2] and isinstance(part, np.ndarray)
        yield from (_walk_cells if is_cells else _walk)(part, rest, name, parent)
    elif isinstance(node, np.ndarray):
        yield from _walk_cells(node, rest, name, parent)
    elif rest:
        raise _NotFoundError(
            f"`{name}` is an array, so `{rest}` cannot follow it. An index looks like `(:,1)`, "
            "counting from 1, or `[:,0]`, counting from 0."
        )
    else:
        yield Leaf(node, name, parent)


def _walk_cells(cells: np.ndarray, rest: str, name: str, parent: dict[str, Any]) -> Iterator[Leaf]:
    """A cell that lacks a field of the others holds an empty signal: no such event happened."""
    leaves: list[Leaf] = []
    lacking = []
    for number, cell in enumerate(cells.ravel(order="F"), 1):
        try:
            leaves += _walk(cell, rest, f"{name}{{{number}}}", parent)
        except _NoSuchKeyError as fault:
            lacking.append(fault)
            leaves.append(Leaf(held(np.zeros(0)), f"{name}{{{number}}}{rest}", {}))
    if lacking and len(lacking) == cells.size:
        raise lacking[0]
    yield from leaves


def _matching(wanted: str, node: dict[str, Any]) -> list[str]:
    """Keys equal to `wanted`, or else so but for case, spaces, a unit or leading folders."""
    if wanted in node:
        return [wanted]
    keys, bare = list(node), plain(wanted).replace("_", "")
    return (
        [keys[n] for n in matches(wanted, keys)]
        or [key for key in keys if f"/{plain(key).replace('_', '')}".endswith(f"/{bare}")]
        or [wanted] * (wanted in getattr(node, "numbered", ()))
    )


def _take_key(node: dict[str, Any], rest: str, name: str) -> tuple[str, str]:
    """The key with which `rest` starts. Keys may hold dots and brackets, so the longest wins."""
    if name and (first := _INDEX.match(rest)) and first[2].strip() in ("1", ":"):
        rest = rest[first.end() :]  # a lone struct is also a struct array of one
    rest = rest.removeprefix(".").removeprefix("/") if name else rest.lstrip("/")
    ends = [len(rest), *reversed([at.start() for at in re.finditer(r"[./(\[{]", rest)])]
    for end in filter(None, ends):
        wanted = rest[:end]
        if "*" in wanted and wanted not in node:
            if rests := _wildcard(wanted, node, rest[end:]):
                raise _FansOutError(rest, rests)
            continue
        keys = _matching(wanted, node)
        if len(keys) > 1:
            raise _NotFoundError(f"`{wanted}` could be any of {listing(keys)}. Write one in full.")
        if keys:
            return keys[0], rest[end:]
    within = f"`{name}`" if name else "the file"
    if not rest:
        raise _NotFoundError(f"{within} holds {listing(node)}. Name one, as in `{name}.NAME`.")
    short = [key.rsplit("/", 1)[-1] for key in node]
    hint = suggestion(re.split(r"[.(\[{]", rest)[0], short)
    if any("MATLAB" in getattr(child, "why", "") for child in node.values()):
        hint += " A MATLAB `table` or `string` may not show here: save it as plain arrays."
    raise _NoSuchKeyError(f"there is no `{rest}`: {within} holds {listing(short)}.{hint}")


def _wildcard(wanted: str, node: dict[str, Any], after: str) -> dict[str, str]:
    before, _, behind = wanted.partition("*")
    pattern = re.compile(f"(.*/)?{re.escape(before)}[^/]*{re.escape(behind)}", re.IGNORECASE)
    keys = [key for key in node if pattern.fullmatch(key)]
    labels = [split_unit(key.rsplit("/", 1)[-1])[0] for key in keys]
    is_distinct = len(set(labels)) == len(labels)
    return {n if is_distinct else key: key + after for n, key in zip(labels, keys, strict=True)}


def _indexed(node: Any, found: re.Match[str], name: str) -> Any:
    parts, base = [part.strip() for part in found[2].split(",")], int(found[1] != "[")
    shape = tuple(node.shape)
    if len(parts) == 1 and len(shape) > 1:
        if isinstance(node, np.ndarray) and (base or node.size == max(shape)):
            node, shape = node.ravel(order="F"), (node.size,)
        elif math.prod(shape) == max(shape) and (base or shape[0] > 1):
            parts = [parts[0] if size == max(shape) else str(base) for size in shape]
    if len(parts) > len(shape) or (base and len(parts) < len(shape)):
        raise _NotFoundError(
            f"`{name}` is {' × '.join(map(str, shape))}, so it takes {len(shape)} indices, not "
            f"`{found[0]}`. Write `:` for a whole axis."
        )
    if "*" in parts:
        count = shape[parts.index("*")]
        numbers = range(base, base + count)
        width = len(str(base + count - 1))
        rests = {f"{n:0{width}}": found.string.replace("*", str(n), 1) for n in numbers}
        raise _FansOutError(found.string, rests)
    index = tuple(_axis(part, size, base, name) for part, size in zip(parts, shape, strict=False))
    return node[index] if isinstance(node, np.ndarray) else node.select(index)


def _axis(part: str, size: int, base: int, name: str) -> int | slice:
    span = re.fullmatch(r"(\d*)\s*:\s*(\d*)", part)
    if span:
        first, last = int(span[1] or base) - base, int(span[2] or size)
        if 0 <= first < last <= size or part == ":":
            return slice(first, last)
    elif part.isdigit() and 0 <= int(part) - base < size:
        return int(part) - base
    raise _NotFoundError(
        f"`{name}` has no index `{part}`: that axis runs from {base} to {base + size - 1}. Round "
        "and curly brackets count from 1, and square ones from 0."
    )
