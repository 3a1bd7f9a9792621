from pathlib import Path

from fdtlearn.cli.job import paths, run_job
from fdtlearn.pipeline.store.schedule import Schedule

if __name__ == "__main__":
    run_job(
        snakemake,
        "fdtlearn.pipeline.jobs.reference:compare_protocols",
        list(Schedule(snakemake.params.out).references.values()),
        [*map(Path, snakemake.input.readings)],
        Path(snakemake.input.estimates),
        paths(snakemake.output),
    )
