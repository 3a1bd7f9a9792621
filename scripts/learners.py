from pathlib import Path

from fdtlearn.cli.job import run_job
from fdtlearn.pipeline.store.schedule import Schedule

if __name__ == "__main__":
    plan = Schedule(snakemake.params.out)
    run_job(
        snakemake,
        "fdtlearn.pipeline.jobs.learners:fit_study",
        plan.folder("ingest", plan.ingest) / "index.json",
        [*map(Path, snakemake.input.estimates)],
        snakemake.params.traces,
        plan.learners[snakemake.wildcards.digest],
        Path(snakemake.output.fits),
        snakemake.threads,
    )
