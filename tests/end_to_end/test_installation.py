"""The package as it is installed, away from the checkout."""

import shutil
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from ruamel.yaml import YAML
from support.runs import CHECKOUT, execute, private, tables

import fdtlearn

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


@pytest.fixture
def sources(tmp_path):
    """A wheel and a git URL of the working tree."""
    repository = tmp_path / "repository"
    listed = execute("git", "ls-files", "-coz", "--exclude-standard", cwd=CHECKOUT).stdout
    for name in filter(lambda name: (CHECKOUT / name).is_file(), listed.split("\0")):
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, repository / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        execute("git", *step, cwd=repository)
    execute(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, repository)
    return {"wheel": next(tmp_path.glob("*.whl")), "git": f"git+{repository.as_uri()}"}


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.slow
def test_a_read_only_install_runs_and_compiles_once(sources, clean, tmp_path):
    for name, source in sources.items():
        execute(*PIP, "install", *OFFLINE, "--no-compile", "--target", tmp_path / name, source)
    site, cache = tmp_path / "git", tmp_path / "cache"
    assert contents(site / "fdtlearn") == contents(tmp_path / "wheel/fdtlearn")

    read_only = [*private("--mount"), "bash", "-ec", 'mount -o bind,ro "$0" "$0"; "$@"', site]
    variables = {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": ""}

    def compiled_after_run(out):
        command = [site / "bin/fdtlearn", "run", clean.table, "--out", out, "--tables-only"]
        execute(*read_only, *command, "--cores", 1, cwd=tmp_path, **variables)
        return {path: path.stat().st_mtime_ns for path in cache.rglob("*.nb[ic]")}

    compiled = compiled_after_run("first")
    assert compiled
    assert compiled_after_run("second") == compiled
    assert tables(tmp_path / "first") == tables(tmp_path / "second") == clean.tables
    log = (tmp_path / "first/logs/fdtlearn-snakemake.log").read_text(encoding="utf-8")
    assert str(site / "fdtlearn/_workflow") in log


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git", "micromamba"])
def test_a_new_environment_runs_the_main_job(source, sources, tmp_path):
    tools = tmp_path / "environment/bin"
    if source != "micromamba":
        execute(sys.executable, "-m", "venv", tools.parent)
        execute(tools / "pip", "install", sources[source])
    elif shutil.which("micromamba"):
        file = tmp_path / "repository/environment.yml"
        execute("micromamba", "create", "--yes", "--prefix", tools.parent, "--file", file)
        execute(tools / "pip", "install", "--no-deps", sources["wheel"])
    else:
        pytest.skip("micromamba is not on PATH.")
    for arguments in (["example", "demo", "demo"], ["run", "demo"]):
        execute(tools / "fdtlearn", *arguments, cwd=tmp_path, PATH="/usr/bin:/bin")
    assert (tmp_path / "results/demo/report.html").exists()
    assert {"fixed-rate", "qft"} < set(
        fdtlearn.read_results(tmp_path / "results/demo").summary.verdict
    )
    for arguments in (["example", "yourself", "me"], ["task", "me"]):
        execute(tools / "fdtlearn", *arguments, cwd=tmp_path, PATH="/usr/bin:/bin")
    assert "Follow the disc" in (tmp_path / "me/task.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_lowest_versions_run_the_main_job(sources, clean, tmp_path):
    tools = tmp_path / "environment/bin"
    execute(sys.executable, "-m", "venv", tools.parent)
    lowest = [line.replace(">=", "==") for line in PROJECT["dependencies"]]
    execute(tools / "pip", "install", "--prefer-binary", *lowest, sources["wheel"])
    execute(tools / "python", "-c", "import neo, pynwb")
    execute(tools / "fdtlearn", "run", clean.table, "--out", "out", cwd=tmp_path, PYTHONPATH="")
    found = fdtlearn.read_results(tmp_path / "out").summary
    assert list(found.verdict) == list(fdtlearn.read_results(clean.out).summary.verdict)
    assert (tmp_path / "out/report.html").exists()
    execute(tools / "fdtlearn", "simulate", "--task", "estimate", "--out", "steps", cwd=tmp_path)
    execute(tools / "fdtlearn", "run", "steps", "--tables-only", cwd=tmp_path, PYTHONPATH="")
    assert fdtlearn.read_results(tmp_path / "results/steps").summary.gain.between(0, 1).all()
    assert "--cores" in execute(tools / "fdtlearn", "run", "--help").stdout
    for arguments, message in [([], "Missing argument 'PATH'"), (["--cores", "x"], "'--cores': ")]:
        assert message in execute(tools / "fdtlearn", "run", *arguments, status=2).stderr


def test_the_conda_environment_asks_for_what_the_package_does():
    *conda, last = YAML().load(CHECKOUT / "environment.yml")["dependencies"]
    asked = {Requirement(line.replace("-base", "")) for line in [*conda, *last["pip"]]}
    needed = [*PROJECT["dependencies"], "pip", f"python{PROJECT['requires-python']}"]
    assert asked == set(map(Requirement, needed))


def test_the_constraints_pin_every_dependency_and_name_no_address():
    text = (CHECKOUT / "constraints.txt").read_text()
    assert "/" not in text
    pins = {
        pin.name: next(iter(pin.specifier)).version for pin in map(Requirement, text.splitlines())
    }
    extras = [line for extra in PROJECT["optional-dependencies"].values() for line in extra]
    for needed in map(Requirement, [*PROJECT["dependencies"], *extras]):
        assert pins[needed.name.replace(".", "-")] in needed.specifier
