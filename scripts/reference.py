from pathlib import Path

from fdtlearn.cli.job import run_job
from fdtlearn.pipeline.store.schedule import Schedule

if __name__ == "__main__":
    run_job(
        snakemake,
        "fdtlearn.pipeline.jobs.reference:simulate_reference",
        Schedule(snakemake.params.out).references[snakemake.wildcards.digest],
        snakemake.params.traces,
        snakemake.params.settings,
        Path(snakemake.output.reading),
    )
