import numpy as np
import pandas as pd
import pytest
from support.lab_files import contents, read, refusal
from support.public_studies import analyse_folder
from support.runs import execute
from typer.testing import CliRunner

import fdtlearn
from fdtlearn.cli.app import app
from fdtlearn.errors import InputError
from fdtlearn.experiments.planning.design import counterbalanced
from fdtlearn.experiments.planning.pilot import rig_from_pilot
from fdtlearn.experiments.planning.plan_folder import read_plan, write_plan
from fdtlearn.experiments.planning.rig import Rig
from fdtlearn.experiments.planning.search import Search

TRACE = "--response-time 0.2 --range 10 30 --frame-rate 50 --noise 1"
SHORT = "--size 1 --timescale 2 --duration 8 --repeats 2"


def command(line, out):
    done = CliRunner().invoke(app, [*line.split(), "--out", str(out)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return out


def test_a_budget_that_is_too_small_gets_a_plan_that_says_so(tmp_path):
    options = TRACE.replace("--noise 1", "--noise 3")
    plan = command(f"plan {options} --minutes 6 --simulations 4 --cores 1", tmp_path / "plan")
    said = " ".join((plan / "plan.txt").read_text(encoding="utf-8").split())
    chances = pd.read_csv(plan / "chances.tsv", sep="\t")
    assert "No design reaches 90% in 6 minutes" in said
    assert chances.query("planned")["chance"].min() < 0.9
    assert chances["minutes"].max() > 6

    design, _ = read_plan(plan)
    assert sum(design.repeats) * design.duration <= 6 * 60
    shown = pd.concat(map(pd.read_csv, plan.glob("stimuli/*.csv")))["stimulus"]
    assert shown.between(10, 30).all()
    refusal(plan, "responses", "does not exist")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"plan {TRACE} --minutes 0.01", "The shortest takes"),
        (f"plan {TRACE} --minutes 1e9", "at most"),
        (f"plan {TRACE} --minutes 5 --firing-rate 20", "exactly one"),
        (f"plan {TRACE} --minutes 5 --frame-rate 2", "--frame-rate of 10"),
        ("plan --minutes 5 --noise 1", "--response-time"),
        ("simulate --learner kalman --nu 3", "only to --learner langevin"),
        ("simulate --duration 1e9", "20"),
        ("simulate --plan nowhere", "plan.json"),
    ],
)
def test_an_impossible_request_is_explained_and_writes_nothing(line, expected, tmp_path):
    with pytest.raises(InputError, match=expected):
        command(line, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("seed", range(10))
def test_each_condition_is_centred_in_the_session_to_half_a_trial(seed):
    repeats = tuple(2 * np.random.default_rng(seed).integers(1, 8, size=4))
    order = np.array(counterbalanced(repeats, seed))
    assert tuple(np.bincount(order)) == repeats
    places = [np.flatnonzero(order == index).mean() for index in range(4)]
    assert places == pytest.approx([(len(order) - 1) / 2] * 4, abs=0.5)


@pytest.mark.parametrize(
    "options",
    [
        "--learner finite-set --drive step --readout choices",
        "--learner parametric --drive sine --readout spikes",
        "--learner nested --drive ramp",
        "--learner qft --drive ou --readout spikes",
        "--learner kalman --drive brownian --readout choices",
        "--learner delta-rule --drive square",
    ],
)
def test_a_simulated_study_follows_its_target_and_its_seed(options, tmp_path):
    first, same, other = (
        read(command(f"simulate {options} {SHORT} --seed {seed}", tmp_path / name))
        for name, seed in zip("abc", (1, 1, 2), strict=True)
    )
    np.testing.assert_equal(contents(first), contents(same))
    trial, another = (study[0].conditions[0].trials[0] for study in (first, other))
    assert not np.array_equal(trial.response, another.response)
    assert np.corrcoef(trial.stimulus, trial.response)[0, 1] > 2 / np.sqrt(len(trial.response))


@pytest.mark.parametrize(
    "recorded", [{"firing_rate": 80}, {"choices": True}, {"noise": 0.1, "log": True}]
)
def test_a_planned_recording_reads_back_as_planned(recorded, tmp_path):
    design = Search(Rig(0.2, 10, 30, 50, **recorded), 0.9).best(6)
    write_plan(tmp_path / "plan", design, 1, seed=0)
    (subject,) = read(command(f"simulate --plan {tmp_path / 'plan'}", tmp_path / "recorded"))
    found = {each.name: each for each in subject.conditions}
    for target in read_plan(tmp_path / "plan")[1]:
        shown = design.rig.shown(target.values)
        assert len(found[target.name].trials) == target.repeats
        assert found[target.name].trials[0].stimulus == pytest.approx(
            np.log(shown) if design.rig.log else shown
        )


def test_a_pilot_gives_back_what_was_simulated(tmp_path):
    line = "simulate --response-time 0.3 --delay 0.09 --noise 0.2 --step 0.03 --duration 60"
    results = fdtlearn.analyse(pd.read_csv(command(line, tmp_path / "a") / "recordings.csv"))
    rig = rig_from_pilot(results.summary, results.conditions, results.trajectories, {})
    found = rig.response_time, rig.delay, rig.noise, rig.frame_rate
    assert found == pytest.approx((0.3, 0.09, 0.2, 1 / 0.03), rel=0.15)

    slow = results.conditions.assign(group="drug", learning_rate=lambda t: t["learning_rate"] / 20)
    summary = pd.concat([results.summary, results.summary.assign(group="drug")])
    with pytest.raises(InputError, match="--pilot-group"):
        rig_from_pilot(summary, pd.concat([results.conditions, slow]), results.trajectories, {})


@pytest.mark.slow
def test_a_planned_task_gives_each_person_fresh_stimuli_and_their_true_class(tmp_path):
    line = "plan --task estimate --simulations 4 --subjects 30 --cores 1"
    plan = command(line, tmp_path / "plan")
    recorded = command(f"simulate --plan {plan} --nu 2", tmp_path / "recorded")
    trials = [c.trials[0] for subject in read(recorded) for c in subject.conditions]
    assert len({trial.stimulus.tobytes() for trial in trials}) == len(trials) == 30 * 4
    assert analyse_folder(recorded).groups["verdict"].item() == "parametric-or-nested"


@pytest.mark.slow
def test_a_fresh_plan_repeats_no_trace_and_records_the_order(tmp_path):
    line = f"plan {TRACE} --minutes 8 --longest-trial 40 --simulations 4 --cores 1 --fresh"
    recorded = command(f"simulate --plan {command(line, tmp_path / 'plan')}", tmp_path / "recorded")
    trials = [trial for condition in read(recorded)[0].conditions for trial in condition.trials]
    assert len({trial.stimulus.tobytes() for trial in trials}) == len(trials) > 8
    assert sorted(trial.order for trial in trials) == list(range(1, len(trials) + 1))


def test_simulated_cells_fire_to_a_waveform_that_is_written_beside_its_spread(tmp_path):
    short = ("--duration", 20, "--repeats", 2, "--size", 0.4, "--size", 1, "--firing-rate", 200)
    execute("fdtlearn", "simulate", "--out", tmp_path / "s", "--waveform", "frozen", *short)
    assert len(list(tmp_path.glob("s/stimuli/*-waveform-*"))) == 4
    assert analyse_folder(tmp_path / "s").summary["noise_removed"].item() > 0.7


def test_a_plan_can_aim_to_tell_two_learners_apart(tmp_path):
    pair = ("--tell-apart", "delta-rule", "two-rates", "--simulations", 6, "--cores", 1)
    done = execute("fdtlearn", "plan", "--task", "estimate", "--out", tmp_path / "p", *pair)
    assert "chance of the right learner" in done.stdout and "if it is two-rates" in done.stdout


def test_a_plan_for_switching_is_simulated_and_read_as_its_learner(tmp_path):
    rig = "--response-time 0.2 --range 10 100 --log --frame-rate 50 --firing-rate 100"
    options = f"--drive switching --minutes 8 {rig} --simulations 4 --out plan".split()
    said = execute("fdtlearn", "plan", *options, cwd=tmp_path).stdout
    assert "periods of 4, 10, 20, 40 s" in said and "if it is fractional, and 0% wrong" in said
    execute(
        "fdtlearn",
        "simulate",
        "--plan",
        "plan",
        "--learner",
        "rescaling",
        "--out",
        "cell",
        cwd=tmp_path,
    )
    assert analyse_folder(tmp_path / "cell").groups["best_learner"].item() == "rescaling"
