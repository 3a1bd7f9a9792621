"""One stray value, one odd subject. A case returns True when all is well.

    python -m generators.stray_values PATH/TO/fdtlearn [CASE ...]

Standard library only. Each case makes its own study in a temporary folder.
"""

import csv
import itertools
import math
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


def reporters(n, kalman=False, steps=60, seed=0):
    """People who predict a drifting target: Kalman filters, or delta rules with gains near
    0.55."""
    rng, rows = random.Random(seed), []
    for s in range(n):
        own = rng.gauss(0, 0.5)
        for c, drive in enumerate((0.1, 0.5, 3.0)):
            gain = 1 / (1 + math.exp(-0.2 - 0.8 * own))
            if kalman:
                gain = 2 / (1 + math.sqrt(1 + 4 / (math.exp(own) * drive)))
            target = x = 0.0
            for t in range(steps):
                target += rng.gauss(0, drive**0.5)
                seen = target + rng.gauss(0, 1)
                rows.append(
                    {
                        "subject": f"s{s:02d}",
                        "condition": f"c{c}",
                        "time": t,
                        "stimulus": target,
                        "observed": seen,
                        "response": x + rng.gauss(0, 0.2),
                    }
                )
                x += gain * (seen - x) + rng.gauss(0, 0.2)
    return rows


def gamblers(n, steps=80, seed=0):
    """Two-armed bandit, played by the `forgetting` learner."""
    rng, rows = random.Random(seed), []
    for s in range(n):
        gain = 1 / (1 + math.exp(0.4 + rng.gauss(0, 0.4)))
        for c, length in enumerate((15, 50)):
            values, chance, last = [0.5, 0.5], 0.8, None
            for t in range(steps):
                if rng.random() < 1 / length:
                    chance = round(1 - chance, 1)
                odds = 5 * (values[1] - values[0]) + 0.4 * ((last == 1) - (last == 0))
                last = int(rng.random() < 1 / (1 + math.exp(-odds)))
                reward = int(rng.random() < (chance if last else 1 - chance))
                values[last] += gain * (reward - values[last])
                values[1 - last] *= 0.7
                rows.append(
                    {
                        "subject": f"s{s:02d}",
                        "condition": f"c{c}",
                        "time": t,
                        "stimulus": chance,
                        "response": last,
                        "reward": reward,
                    }
                )
    return rows


class Lab:
    def __init__(self, command, root):
        self.command, self.root, self.out = str(command), root, root / "out"

    def run(self, rows, keys, full=False):
        with (self.root / "t.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        (self.root / "study.yaml").write_text(f"table: t.csv\n{keys}\n", encoding="utf-8")
        command = [self.command, "run", "study.yaml", "--out", "out", "--cores", "1"]
        return subprocess.run(
            command + ["--tables-only"] * (not full),
            cwd=self.root,
            text=True,
            capture_output=True,
            timeout=900,
        )

    def table(self, name):
        with (self.out / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, delimiter="\t"))


@contextmanager
def lab_for(command):
    with tempfile.TemporaryDirectory() as folder:
        yield Lab(Path(shutil.which(str(command)) or command).absolute(), Path(folder))


def seen(*what):
    print("    saw:", *what, file=sys.stderr)


REPORTS, CHOICES = "response_type: estimate", "response_type: choices"

# Eight `forgetting` learners, 2 blocks of 100 steps.
# A digit is 4·(chance is 0.8) + 2·choice + reward.
STORED = (
    "22321100441011010444477777664777677676677777767677"
    "22111144454444477776677767677777747666722221111101"
    "47766677777777777776777777676777777762222222111110"
    "11010111111144454544447777677777647767777776677677"
    "77222232211111111110111011456445444555447777776777"
    "72232222021101111414444777777676777677676677622222"
    "44554544445447722111111000111444477767676677767777"
    "77777767777677776777777777767766767777777677233222"
    "77777333212110111101111111100147766542214447662211"
    "10101101101154101111110111011111444444776777777772"
    "67776777777677777322222322321022111110110111014454"
    "77777767776777777677777777677777677677777777777733"
    "73244477667762323222472322044777777777777777777777"
    "77666447732222111101011111011101144444776777774777"
    "77777777777777777777766777777767777677777777676777"
    "77757776776677777766767767476776776767776777766777"
    "76767744420233210112322121011101013111147677677777"
    "74772244776767777777677777764111011111114451454544"
    "57774764774677776776467767777777767767776677762322"
    "12210110132327777474777777776777777767764457775777"
    "77677777677777772232777777677767777677677767677776"
    "76677767767777777777767777764777222232214444776777"
    "76767676674777777777776666476722322232223201111101"
    "11111111144745464477777776667777676767777776777777"
    "10044323233232237677777777722322232221020111111154"
    "21101011111111101111111511011111111011010010124445"
    "76767776754677777677767777647677776777777777777777"
    "76777767467677677777777767777767777767777777767776"
    "43222111101110014476466777777767767677222223273221"
    "10101111111011100011111110101444444476622210111111"
    "77232222221114445544545554477677777677777777766677"
    "77777777777777667777777776777777677767777777677777"
)


def stray_outcome_stays_with_its_subject(command):
    """One outcome in 4,320 is mistyped, in group b. Both groups are Kalman filters."""
    rows = [r | {"group": "ab"[r["subject"] >= "s12"]} for r in reporters(24, kalman=True)]
    rows[18 * 180 + 30]["observed"] = 250
    with lab_for(command) as lab:
        done = lab.run(rows, REPORTS)
        if done.returncode:
            return done.returncode == 2 and "250" in done.stderr
        found = [(g["verdict"], g["best_learner"]) for g in lab.table("groups")]
        seen(found)
        return found == [("parametric-or-nested", "kalman")] * 2


def group_of_one_gives_no_false_contrasts(command):
    """24 people from one population: a group of 8, and 16 groups of one. About 1 may differ."""
    rows = [r | {"group": "a" if r["subject"] < "s08" else r["subject"]} for r in reporters(24)]
    with lab_for(command) as lab:
        if lab.run(rows, REPORTS).returncode:
            return False
        gains = [c for c in lab.table("contrasts") if c["quantity"] == "gain" and c["low"]]
        clear = sum(float(c["low"]) > 0 or float(c["high"]) < 0 for c in gains)
        seen(clear, "of", len(gains), "intervals exclude 0")
        return clear <= 3


def missing_code_in_covariate_is_noticed(command):
    """An age of -999 must be refused, left out or named, as it is in a response."""
    rows = reporters(8, steps=40)
    for r in rows:
        r["age"] = -999 if r["subject"] == "s03" else 20 + 3 * int(r["subject"][1:])
    with lab_for(command) as lab:
        done = lab.run(rows, REPORTS + "\ncovariates: [age]")
        if done.returncode:
            return done.returncode == 2 and "999" in done.stderr
        (row,) = (c for c in lab.table("covariates") if c["quantity"] == "gain")
        seen("n_missing", row["n_missing"])
        told = done.stdout + done.stderr + " ".join(c["message"] for c in lab.table("checks"))
        return row["n_missing"] == "1" or bool(re.search(r"[-−]999\b", told))


def stray_reward_is_noticed(command):
    """One reward of 99 among 0s and 1s. Without it, s03 is `imprecise` and `forgetting`."""
    rows = gamblers(8, steps=150)
    rows[3 * 300 + 30]["reward"] = 99
    with lab_for(command) as lab:
        done = lab.run(rows, CHOICES)
        if done.returncode:
            return done.returncode == 2 and "99" in done.stderr
        row = lab.table("summary")[3]
        seen(row["reason"], row["cautions"], row["beta"])
        return row["reason"] == "imprecise" or "reward" in row["explanation"] + row["cautions"]


def future_time_stamps_do_not_matter(command):
    """The results were copied from a machine whose clock is an hour ahead. Add a subject."""
    rows = gamblers(3)
    with lab_for(command) as lab:
        if lab.run(rows[:320], CHOICES).returncode:
            return False
        for path in lab.out.rglob("*"):
            os.utime(path, (time.time() + 3600,) * 2)
        done = lab.run(rows, CHOICES)
        seen("exit", done.returncode, "clock skew" in done.stderr and "clock skew")
        return done.returncode == 0 and len(lab.table("summary")) == 3


def seed_does_not_decide_a_caution(command):
    """`no-learner-fits`, on data made by one of the learners that it names."""
    rows = [
        {
            "subject": f"s{n // 200:02d}",
            "condition": f"c{n // 100 % 2}",
            "time": n % 100,
            "stimulus": 0.8 if d & 4 else 0.2,
            "response": d >> 1 & 1,
            "reward": d & 1,
        }
        for n, d in enumerate(map(int, STORED))
    ]
    found = []
    with lab_for(command) as lab:
        for seed in (0, 1):
            if lab.run(rows, CHOICES + f"\nsettings: {{seed: {seed}}}").returncode:
                return False
            found.append(lab.table("groups")[0]["cautions"])
    seen(found)
    return found[0] == found[1]


def chance_in_percent_changes_nothing(command):
    """80 and 20 in place of 0.8 and 0.2: the same evidence for `kalman`, or a refusal."""
    rows, found = gamblers(3, steps=120), []
    with lab_for(command) as lab:
        for scale in (1, 100):
            done = lab.run([r | {"stimulus": r["stimulus"] * scale} for r in rows], CHOICES)
            if done.returncode:
                return scale == 100 and done.returncode == 2
            (row,) = (r for r in lab.table("learners") if r["learner"] == "kalman")
            found.append(float(row["log_evidence"]))
    seen(found)
    return abs(found[0] - found[1]) < 1


def one_copier_does_not_move_the_group(command):
    """One of 7 repeats the last outcome. The group's gain should lie among its subjects'."""
    rows = reporters(7)
    for before, row in itertools.pairwise(rows):
        if row["subject"] == "s06":
            row["response"] = before["observed"] if row["time"] else 0.0
    with lab_for(command) as lab:
        if lab.run(rows, REPORTS).returncode:
            return False
        gains = [float(r["gain"]) for r in lab.table("summary") if r["gain"]]
        group = float(lab.table("groups")[0]["gain"])
        seen("group", round(group, 2), "subjects", [round(g, 2) for g in gains])
        return group <= sum(gains) / len(gains) + 0.05


def choosing_learners_refits_nothing(command):
    """docs/learners.md: "changing the key refits nothing". Keep the logs of those fits in
    logs/learners."""
    rows = gamblers(3)
    with lab_for(command) as lab:

        def logs():
            return {p: p.stat().st_mtime_ns for p in lab.out.glob("logs/learners/*.log")}

        if lab.run(rows, CHOICES).returncode:
            return False
        before = logs()
        done = lab.run(rows, CHOICES + "\nlearners: [delta-rule, forgetting]")
        seen(done.stderr.splitlines())
        return done.returncode == 0 and bool(before) and logs() == before


def no_inf_in_a_sentence(command):
    """docs/results.md: such a ν reads "above …" or "too large to measure"."""
    with lab_for(command) as lab:
        if lab.run(gamblers(8), CHOICES).returncode:
            return False
        said = [r["message"] for r in lab.table("checks")]
        said += [r["explanation"] for r in lab.table("summary")]
        bad = [s for s in said if re.search(r"\b(inf|nan)\b", s)]
        seen(bad[:1])
        return not bad


def backticks_in_a_group_stay_text(command):
    """The report's headline turns a group's `…` into code, and drops the marks."""
    rows = [
        r | {"group": "a `zq` b" if r["subject"] < "s02" else "c"} for r in gamblers(4, steps=60)
    ]
    with lab_for(command) as lab:
        if lab.run(rows, CHOICES, full=True).returncode:
            return False
        return "<code>zq</code>" not in (lab.out / "report.html").read_text(encoding="utf-8")


CASES = [
    stray_outcome_stays_with_its_subject,
    group_of_one_gives_no_false_contrasts,
    future_time_stamps_do_not_matter,
    missing_code_in_covariate_is_noticed,
    stray_reward_is_noticed,
    seed_does_not_decide_a_caution,
    one_copier_does_not_move_the_group,
    chance_in_percent_changes_nothing,
    no_inf_in_a_sentence,
    choosing_learners_refits_nothing,
    backticks_in_a_group_stay_text,
]


def main():
    command, *only = sys.argv[1:] or ["fdtlearn"]
    if command.startswith("-") or set(only) - {case.__name__ for case in CASES}:
        sys.exit(__doc__ + "\nCases: " + ", ".join(case.__name__ for case in CASES))
    failed = 0
    for case in CASES:
        if not only or case.__name__ in only:
            behaves = case(command)
            failed += not behaves
            print("ok   " if behaves else "FAULT", case.__name__, flush=True)
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
