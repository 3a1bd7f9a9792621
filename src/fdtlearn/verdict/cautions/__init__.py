"""Every caution. Those from reading the files are in `ingest`, and come with the evidence."""

from fdtlearn.verdict.cautions import groups, reading, steps, traces
from fdtlearn.verdict.check import Caution, declared_in

CAUTIONS: tuple[Caution, ...] = declared_in(reading, traces, steps, groups)
