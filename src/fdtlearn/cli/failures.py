"""Why a run stopped: which job, on which subjects, the cause, and its log."""

import errno
import os
import re
import signal
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fdtlearn.errors import InputError, RunFailed
from fdtlearn.files import read_json, write_json
from fdtlearn.labels import printable
from fdtlearn.pipeline.store.digests import digest
from fdtlearn.pipeline.store.schedule import Schedule
from fdtlearn.workers import cause_of_death

_SIGNALLED = 128  # A shell's exit status for a signal is this plus its number.
NO_ROOM = "There is no room left on the disk. Free some space and repeat the command."
NO_ROOM_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NO_ROOM_STATUS = errno.ENOSPC  # Of a job that had no room even to record why it failed

_MOST_SUBJECTS_NAMED = 8
_MOST_LINES_QUOTED = 4
_SLURM_CAUSES = {
    "OUT_OF_MEMORY": "Slurm ended it for lack of memory; raise its mem_mb with --set-resources",
    "TIMEOUT": "Slurm ended it for lack of time; raise its runtime with --set-resources",
}


def record_of(log: str) -> Path:
    """Relative to Snakemake's working directory. A cluster job has no other way back."""
    return Path(f".snakemake/fdtlearn-failures/{digest(log)}.json")


def record_failure(log: str, error: Exception) -> None:
    bad_input = isinstance(error, InputError)
    notes = "".join(f", {note}" for note in getattr(error, "__notes__", ()))
    kind = "" if isinstance(error, RunFailed) else f"{type(error).__name__}: "
    first_line = f"{kind}{error}".splitlines()[0].removesuffix(": ")
    message = str(error) if bad_input else first_line + notes
    write_json({"bad_input": bad_input, "message": message}, record_of(log))


@dataclass
class Symptoms:
    """What Snakemake's output reveals of its last failure, read line by line."""

    has_no_room: bool = False
    rule: str = ""
    log: str = ""
    cause: str = ""
    complaint: list[str] = field(default_factory=list)  # Snakemake's own

    def read(self, line: str) -> None:
        self.has_no_room |= any(os.strerror(code) in line for code in NO_ROOM_ERRORS)
        if failed := re.match(r"Error in rule (\w+):", line):
            self.rule, self.log = failed[1], ""
        elif self.rule and not self.log and (named := re.match(r"\s+log: ([^\s,]+)", line)):
            self.log = named[1]
        elif ended := re.search(r"died with <Signals\.\w+: (\d+)>|exit status (\d+)", line):
            self.cause = _cause(-int(ended[1]) if ended[1] else int(ended[2]))
        elif state := re.search(r"SLURM status is: '(\w+)'", line):
            self.cause = _SLURM_CAUSES.get(state[1], f"Slurm gives its state as {state[1]}")
        elif self.complaint or re.match(r"\w+(Error|Exception)\b", line):
            self.complaint = [*self.complaint, line.strip()][:_MOST_LINES_QUOTED]


def failure(symptoms: Symptoms, status: int, out: Path, snakemake_log: Path) -> Exception:
    """The error to show for a Snakemake that ended with `status`."""
    if symptoms.has_no_room:
        return RunFailed(f"{NO_ROOM} The log is {snakemake_log}")
    if not symptoms.rule or status < 0:
        said = " ".join(symptoms.complaint) if status > 0 else ""
        cause = printable(said.strip().rstrip(".")) or _cause(status)
        return RunFailed(f"Snakemake itself failed: {cause}. The log is {snakemake_log}")
    cause = symptoms.cause or " ".join(symptoms.complaint) or "it left no message"
    with suppress(OSError):
        record = read_json(out / record_of(symptoms.log))
        if record["bad_input"]:
            return InputError(record["message"])
        cause = record["message"]
    if any(os.strerror(code) in cause for code in NO_ROOM_ERRORS):
        return RunFailed(f"{NO_ROOM} The log is {snakemake_log}")
    own_log = out / symptoms.log
    log = own_log if own_log.is_file() and own_log.stat().st_size else snakemake_log
    subjects = _subjects(out, symptoms.rule, own_log.stem)
    return RunFailed(
        printable(f"The {symptoms.rule} job{subjects} failed: {cause.rstrip('.')}.")
        + f" The log is {log}"
    )


def _cause(status: int) -> str:
    if status == NO_ROOM_STATUS:
        return os.strerror(errno.ENOSPC)
    number = -status if status < 0 else status - _SIGNALLED
    is_signal = number in signal.valid_signals()
    return cause_of_death(number) if is_signal else f"it ended with status {status}"


def _subjects(out: Path, rule: str, job: str) -> str:
    try:
        names = Schedule(out).subjects_of(rule, job)
    except (OSError, KeyError):  # Nothing was read yet, or the run is not a study's.
        return ""
    more = len(names) - _MOST_SUBJECTS_NAMED
    listed = ", ".join(names[:_MOST_SUBJECTS_NAMED]) + (f" and {more} more" if more > 0 else "")
    return f" for {listed}" if names else ""
