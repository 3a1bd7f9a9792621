"""A fault of the machine, or of the store, is never a verdict, and says what it is."""

import shutil
import sys
from pathlib import Path

import pytest
from support.runs import CHECKOUT, execute, finished_rules, tables

# Loaded by every Python that has its folder on the path. It breaks the fit of one subject.
SABOTAGE = """
import ctypes, importlib.abc, importlib.util, os, sys

class Breaking(importlib.abc.MetaPathFinder):
    def find_spec(self, name, path, target=None):
        if name != "fdtlearn.estimating":
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        load = spec.loader.exec_module

        def exec_module(module):
            load(module)
            fit = module._measured

            def broken(subject, *others):
                if subject.name == "NA":
                    exec(os.environ["FAULT"])
                return fit(subject, *others)

            module._measured = broken

        spec.loader.exec_module = exec_module
        return spec

sys.meta_path.insert(0, Breaking())
"""
CRASH = "ctypes.string_at(0)"


def run(table, out, *options, **keywords):
    return execute("fdtlearn", "run", table, "--out", out, "--tables-only", *options, **keywords)


def rules_run(out):
    return finished_rules((out / "logs/fdtlearn-snakemake.log").read_text(encoding="utf-8"))


def unfit(out):
    shutil.rmtree(out / ".fdtlearn/estimate")
    (out / "provenance.json").unlink()


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("fault", "cores", "no_fork", "cause"),
    [
        (CRASH, 1, "", "SIGSEGV"),
        slow(CRASH, 1, "1", "SIGSEGV"),
        slow(CRASH, 2, "", "SIGSEGV"),
        slow(CRASH, 2, "1", "SIGSEGV"),
        slow("os.kill(os.getpid(), 9)", 1, "", "memory"),
        ("raise EOFError('Ran out of input')", 2, "", "EOFError: Ran out of input"),
        slow("raise MemoryError", 1, "1", "MemoryError"),
    ],
)
def test_a_fault_stops_the_run_and_is_named(fault, cores, no_fork, cause, clean, copied, tmp_path):
    table, out = copied
    unfit(out)
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    variables = {"PYTHONPATH": str(tmp_path), "FAULT": fault, "FDTLEARN_NO_FORK": no_fork}
    said = run(table, out, "--cores", cores, status=1, **variables).stderr
    message = said[said.index("The estimate job for ") :]
    assert "NA" in message and cause in message and "Traceback" not in said
    assert ("memory" in message) == (cause == "memory")
    log = message.partition("The log is ")[2].splitlines()[0]
    assert "NA in all" in Path(log).read_text(encoding="utf-8")
    assert not (out / "summary.tsv").exists()
    run(table, out)
    assert tables(out) == clean.tables


def test_a_store_that_was_edited_or_cut_short_is_redone(clean, copied):
    table, out = copied
    for path in filter(Path.is_file, out.rglob("*")):
        if b"fixed-rate" in (content := path.read_bytes()):
            path.write_bytes(content.replace(b"fixed-rate", b"wrong-word"))
    trace = max(out.glob(".fdtlearn/traces/*"), key=lambda path: path.stat().st_size)
    trace.write_bytes(trace.read_bytes()[:1000])
    run(table, out)
    assert {name: tables(out)[name] for name in clean.tables} == clean.tables
    assert {"ingest", "pool"} <= set(rules_run(out))


def test_compiled_code_that_was_cut_short_is_rebuilt(clean, copied, tmp_path):
    table, out = copied
    unfit(out)
    # numba names a cache's folder after its source's, so it is asked where they go.
    cache = tmp_path / "numba"
    where = (
        "import sys; from numba.core.caching import UserProvidedCacheLocator as Place\n"
        "for file in sys.argv[1:]: print(Place.get_suitable_cache_subpath(file))"
    )
    cached = sorted(CHECKOUT.glob("src/fdtlearn/**/__pycache__/*.nb[ci]"))
    sources = [path.parents[1] / "module.py" for path in cached]
    folders = execute(sys.executable, "-c", where, *sources).stdout.split()
    copies = [cache / folder / path.name for folder, path in zip(folders, cached, strict=True)]
    for path, copy in zip(cached, copies, strict=True):
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    damaged = list(cache.glob("*/products.*.nbc"))
    for path in damaged:
        path.write_bytes(path.read_bytes()[:100])
    run(table, out, NUMBA_CACHE_DIR=str(cache))
    assert tables(out) == clean.tables
    assert any(path.stat().st_size > 100 for path in damaged)
