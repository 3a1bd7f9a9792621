from pathlib import Path

from fdtlearn.cli.job import run_job
from fdtlearn.pipeline.store.schedule import Schedule

if __name__ == "__main__":
    run_job(
        snakemake,
        "fdtlearn.report.job:draw_report",
        [*map(Path, snakemake.input.tables)],
        Path(snakemake.input.drawn),
        Schedule(snakemake.params.out).provenance,
        Path(snakemake.output.listing),
        snakemake.threads,
    )
