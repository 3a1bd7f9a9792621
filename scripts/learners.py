from pathlib import Path

from fdtlearn.cli.job import run_job
from fdtlearn.pipeline.store.schedule import Schedule

if __name__ == "__main__":
    run_job(
        snakemake,
        "fdtlearn.pipeline.jobs.learners:fit_study",
        Path(snakemake.input.listing),
        [*map(Path, snakemake.input.estimates)],
        snakemake.params.traces,
        Schedule(snakemake.params.out).learners[snakemake.wildcards.digest],
        Path(snakemake.output.fits),
        snakemake.threads,
    )
