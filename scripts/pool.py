from pathlib import Path

from fdtlearn.cli.job import paths, run_job
from fdtlearn.pipeline.store.schedule import STAGE_FILES

if __name__ == "__main__":
    run_job(
        snakemake,
        "fdtlearn.pipeline.jobs.pool:pool_batches",
        Path(snakemake.input.listing),
        {name: [*map(Path, snakemake.input[name])] for name in STAGE_FILES["estimate"]},
        [*map(Path, snakemake.input.fits)],
        snakemake.params.out,
        paths(snakemake.output),
        snakemake.threads,
    )
